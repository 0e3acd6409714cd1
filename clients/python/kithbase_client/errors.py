import httpx

from kithbase_client.types import Job


class KithbaseError(Exception):
    """The base of everything that this client raises about a request."""


class UnreachableError(KithbaseError):
    """No answer came, even after retries. A write may or may not have happened."""


class JobFailedError(KithbaseError):
    def __init__(self, job: Job) -> None:
        super().__init__(f"Job {job['id']} failed: {job['error']}")
        self.job = job


class JobTimeoutError(KithbaseError):
    def __init__(self, job: Job) -> None:
        super().__init__(f"Job {job['id']} is still {job['status']}. Is a worker running?")
        self.job = job


class ApiError(KithbaseError):
    """The server refused. `fields` gives the cause for each field that it names."""

    def __init__(self, response: httpx.Response) -> None:
        # A proxy's error page is not a problem document.
        is_problem = response.headers.get("content-type", "").startswith("application/problem+json")
        problem = response.json() if is_problem else {}
        self.status: int = response.status_code
        self.code: str = problem.get("code", "")
        self.detail: str = problem.get(
            "detail", f"The answer was {self.status} {response.reason_phrase}, not from the API."
        )
        self.fields: dict[str, str] = {e["field"]: e["detail"] for e in problem.get("errors", ())}
        self.retry_after = retry_after(response)
        super().__init__(self.detail)


class InvalidRequestError(ApiError):
    pass


class AuthenticationError(ApiError):
    pass


class ForbiddenError(ApiError):
    pass


class NotFoundError(ApiError):
    pass


class ConflictError(ApiError):
    pass


class RateLimitError(ApiError):
    pass


class ServerError(ApiError):
    pass


_BY_STATUS: dict[int, type[ApiError]] = {
    400: InvalidRequestError,
    401: AuthenticationError,
    403: ForbiddenError,
    404: NotFoundError,
    409: ConflictError,
    410: NotFoundError,
    413: InvalidRequestError,
    429: RateLimitError,
}


def error_for(response: httpx.Response) -> ApiError:
    fallback = ServerError if response.is_server_error else ApiError
    return _BY_STATUS.get(response.status_code, fallback)(response)


def retry_after(response: httpx.Response) -> float | None:
    seconds = response.headers.get("retry-after", "")
    return float(seconds) if seconds.isdecimal() else None
