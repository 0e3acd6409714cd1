"""The deployment under test, as an agent sees it."""

import json
import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen
from uuid import UUID

from django.conf import settings
from django.test import Client
from django.utils import timezone

from core.jobs.runner import run_next

_POLL_SECONDS = 0.05


class CheckFailed(Exception):
    pass


@dataclass(frozen=True)
class Deployment:
    tenant_id: UUID
    secret: str
    # With no address, requests and jobs run in this process, on the deployment's database.
    url: str
    timeout: float

    def call(self, method: str, path: str, **body: Any) -> Any:
        data = json.dumps(body).encode() if body else b""
        send = self._over_http if self.url else self._in_process
        status, answer = send(method, f"/api/v1{path}", data)
        if status >= 300:
            raise CheckFailed(
                f"{method} {path} answered {status}: {answer[:300].decode(errors='replace')}"
            )
        return json.loads(answer)

    def post(self, path: str, **body: Any) -> Any:
        return self.call("POST", path, **body)

    def say(self, subject: str, text: str, *, days_ago: int = 0) -> None:
        said_at = (timezone.now() - timedelta(days=days_ago)).isoformat()
        turn = {"role": "user", "content": text, "occurred_at": said_at}
        self.post("/messages", subject=subject, conversation=f"day {days_ago}", messages=[turn])
        self.settle()

    def publish(self, external_id: str, content: str) -> None:
        self.post("/documents", external_id=external_id, title=external_id, content=content)
        self.settle()

    def context(self, query: str, subject: str | None = None) -> Any:
        answer = self.post("/context", query=query, subject=subject, route="both")
        if answer["degraded"]:
            raise CheckFailed(f"Unavailable: {', '.join(answer['degraded'])}.")
        return answer

    def settle(self) -> None:
        deadline = time.monotonic() + self.timeout
        while self.call("GET", "/status")["pending"]:
            if time.monotonic() > deadline:
                raise CheckFailed(
                    f"Jobs are unfinished after {self.timeout:g} s. Is a worker running?"
                )
            if self.url or not run_next(tenant_id=self.tenant_id):
                time.sleep(_POLL_SECONDS)
        if failed := self.call("GET", "/jobs")["results"]:
            raise CheckFailed(f"The job {failed[0]['kind']} failed: {failed[0]['error']}")

    def _over_http(self, method: str, path: str, data: bytes) -> tuple[int, bytes]:
        request = Request(self.url.rstrip("/") + path, data or None, method=method)
        request.add_header("Content-Type", "application/json")
        request.add_unredirected_header("Authorization", f"Bearer {self.secret}")
        try:
            with urlopen(request, timeout=self.timeout) as response:
                return response.status, response.read()
        except HTTPError as error:
            return error.code, error.read()
        except OSError as error:
            raise CheckFailed(f"The server did not answer: {error}.") from None

    def _in_process(self, method: str, path: str, data: bytes) -> tuple[int, bytes]:
        host = next((h.lstrip(".") for h in settings.ALLOWED_HOSTS if h != "*"), "localhost")
        headers = {"Authorization": f"Bearer {self.secret}", "Host": host}
        client = Client(raise_request_exception=False, headers=headers)
        response = client.generic(method, path, data, "application/json", secure=True)
        return response.status_code, response.content
