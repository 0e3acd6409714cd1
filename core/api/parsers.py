import json
import math
import re
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser

from core import limits
from core.errors import Invalid

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_TOO_DEEP = f"JSON may nest at most {limits.JSON_DEPTH} levels."


class BoundedJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            data = json.load(stream)
        except RecursionError:
            raise Invalid(_TOO_DEEP) from None
        except ValueError as error:
            raise Invalid(f"The body is not valid JSON: {error}") from None
        if not isinstance(data, dict):
            raise Invalid("The body must be a JSON object.")
        check_storable(data)
        return data


def check_storable(value: Any, path: tuple[str, ...] = ()) -> None:
    """Refuse what JSON can carry but PostgreSQL cannot hold."""
    if isinstance(value, str):
        if found := _UNSTORABLE.search(value):
            what = "a NUL character" if found.group() == "\x00" else "half a surrogate pair"
            raise Invalid(f"The text holds {what}, which cannot be stored.", field=".".join(path))
    elif isinstance(value, float) and not math.isfinite(value):
        raise Invalid("A number must be finite.", field=".".join(path))
    elif isinstance(value, dict | list):
        if len(path) >= limits.JSON_DEPTH:
            raise Invalid(_TOO_DEEP, field=path[0])
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            check_storable(key, path)
            check_storable(item, (*path, str(key)))


class AlwaysJSON(DefaultContentNegotiation):
    """A download's Accept header names the file's type, but its errors are still JSON."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type
