"""A write with an Idempotency-Key commits together with its answer, so it happens once."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils.crypto import salted_hmac
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.actors import Actor
from core.attribution import attributing_answer
from core.database import lock_until_commit
from core.errors import Conflict, Invalid
from core.isolation import all_subjects_transaction
from core.models import StoredResponse

HEADER = "Idempotency-Key"


def once(actor: Actor, request: Request, write: Callable[[], Response]) -> Response:
    key = request.headers[HEADER]
    if not 0 < len(key) <= limits.NAME_CHARACTERS:
        raise Invalid(f"Give 1 to {limits.NAME_CHARACTERS} characters.", field=HEADER)
    key_digest, request_digest = _digest([str(actor.key_id), key]), _request_digest(request)
    with all_subjects_transaction(actor.tenant_id):
        lock_until_commit(key_digest)
        if stored := StoredResponse.objects.filter(key_digest=key_digest).first():
            if stored.request_digest != request_digest:
                raise Conflict("This key was used for a different request.", field=HEADER)
            return Response(stored.body, stored.status, headers={"Idempotent-Replayed": "true"})
        with attributing_answer() as about:
            response = write()
        StoredResponse.objects.create(
            tenant_id=actor.tenant_id,
            subject_id=about.subject_id,
            key_digest=key_digest,
            request_digest=request_digest,
            status=response.status_code,
            body=response.data,
        )
    return response


def _request_digest(request: Request) -> str:
    body = dict(request.data.lists()) if isinstance(request.data, QueryDict) else request.data
    return _digest([request.method, request.get_full_path(), body])


def _digest(value: Any) -> str:
    text = json.dumps(value, sort_keys=True, default=file_digest)
    return salted_hmac("idempotency", text, algorithm="sha256").hexdigest()


def file_digest(upload: UploadedFile) -> str:
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    upload.seek(0)
    return f"{upload.name}:{digest.hexdigest()}"
