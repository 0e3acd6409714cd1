"""Django reads no body that lacks a Content-Length, so chunked requests are given one."""

from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from core import limits

_CHUNK = 1024 * 1024


def with_length(application: WSGIApplication) -> WSGIApplication:
    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if "chunked" not in environ.get("HTTP_TRANSFER_ENCODING", "").lower():
            return application(environ, start_response)
        with SpooledTemporaryFile(_CHUNK) as body:
            # Reading stops just past the limit, and the view then refuses that length.
            while body.tell() <= limits.BODY_BYTES and (
                chunk := environ["wsgi.input"].read(_CHUNK)
            ):
                body.write(chunk)
            environ.update({"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body})
            body.seek(0)
            return application(environ, start_response)

    return measured
