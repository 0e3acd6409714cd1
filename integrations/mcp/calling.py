"""What surrounds every tool call: the key, the database connection and the wording of errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from rest_framework.exceptions import ValidationError
from rest_framework.serializers import Serializer

from compliance.ledger.guard import ensure_ledger_applied
from core.actors import Actor
from core.api.problems import explain
from core.errors import KithbaseError
from core.keys import authenticate

ACTOR = "kithbase.actor"
KEY_VARIABLE = "KITHBASE_API_KEY"


@contextmanager
def calling(context: Context) -> Iterator[Actor]:
    """Over HTTP the request has been authenticated. Over stdio each call checks the key afresh."""
    request = context.request_context.request
    try:
        ensure_ledger_applied()
        yield request.scope[ACTOR] if request else authenticate(os.environ.get(KEY_VARIABLE, ""))
    except (KithbaseError, ValidationError) as error:
        raise ToolError(explain(error)) from None
    finally:
        # Tools run on a pool of threads, none of which may keep a connection.
        connection.close()


def validated(serializer: type[Serializer], **arguments: Any) -> dict[str, Any]:
    """Tools share the API's serializers, and so its limits."""
    form = serializer(data={name: value for name, value in arguments.items() if value is not None})
    form.is_valid(raise_exception=True)
    return form.validated_data
