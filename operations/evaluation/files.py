import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from rest_framework.serializers import Serializer

from core.api.parsers import check_storable
from core.api.problems import explain, field_problems
from core.errors import Invalid


def read_records(path: Path, *required: str) -> list[dict[str, Any]]:
    """The objects of a JSON Lines file, plain or gzipped, each with the required fields."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    records = []
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                if line.strip():
                    records.append(_record(line, required, f"{path}, line {number}"))
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise Invalid(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    if not records:
        raise Invalid(f"{path} holds no records.")
    return records


def validated(serializer: type[Serializer], body: dict[str, Any], place: str) -> dict[str, Any]:
    """A record read as the API would read it, or the API's own objection and where it is."""
    form = serializer(data=body)
    if not form.is_valid():
        field, cause = next(field_problems(form.errors))
        raise Invalid(f"{place}: {field}: {cause}")
    return form.validated_data


def _record(line: str, required: tuple[str, ...], place: str) -> dict[str, Any]:
    if line.strip() == "{" or line.lstrip().startswith("["):
        raise Invalid(f"{place}: expected JSON Lines, with one whole object on each line.")
    try:
        record = json.loads(line, parse_float=_number)
        check_storable(record)
    except Invalid as error:
        raise Invalid(f"{place}: {explain(error)}") from None
    except json.JSONDecodeError as error:
        raise Invalid(f"{place}: not one JSON object ({error.msg}).") from None
    if not isinstance(record, dict):
        raise Invalid(f"{place}: expected a JSON object.")
    if absent := [name for name in required if name not in record]:
        raise Invalid(f"{place}: lacks {', '.join(absent)}.")
    return record


def _number(text: str) -> float:
    """Data frames write the id 1 as 1.0."""
    value = float(text)
    return int(value) if value.is_integer() else value
