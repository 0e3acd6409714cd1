"""What a service raises. The API turns it into a problem document, the console into a notice."""


class KithbaseError(Exception):
    status = 400
    code = "invalid"

    def __init__(self, detail: str, *, field: str = "") -> None:
        super().__init__(detail)
        self.detail = detail
        self.field = field


class Invalid(KithbaseError):
    pass


class Forbidden(KithbaseError):
    status = 403
    code = "forbidden"


class NotFound(KithbaseError):
    status = 404
    code = "not_found"


class Conflict(KithbaseError):
    status = 409
    code = "conflict"


class Gone(KithbaseError):
    status = 410
    code = "gone"


class TooLarge(KithbaseError):
    status = 413
    code = "too_large"


class Unavailable(KithbaseError):
    status = 503
    code = "unavailable"
