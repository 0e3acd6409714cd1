"""Reading a file's records, with errors that say where."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rest_framework.exceptions import ValidationError

from core import limits
from core.api.parsers import check_storable
from core.api.problems import explain
from core.errors import Invalid, KithbaseError, TooLarge


def read_text(path: Path) -> str:
    """A file is held in memory while it is checked, hence the limit."""
    try:
        if path.stat().st_size > limits.IMPORT_BYTES:
            raise TooLarge(
                f"{path} is larger than {limits.IMPORT_BYTES // 2**20} MiB. "
                "Split it between conversations or memories, and import each part."
            )
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_json(text: str, *, first_line: int = 1) -> Any:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"Line {first_line + error.lineno - 1}, column {error.colno}"
        raise Invalid(f"{place}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise Invalid(f"Line {first_line}: the JSON is too deep, or a number too long.") from None
    with located(f"Line {first_line}"):
        check_storable(value)
    return value


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say which record a refusal is about."""
    try:
        yield
    except (KithbaseError, ValidationError) as error:
        raise Invalid(f"{place}: {explain(error)}") from None
