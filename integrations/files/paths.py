import re

from core import limits
from core.errors import Invalid

ROOT = "/memories"

_UNSAFE = re.compile(r"\\|%[0-9a-fA-F]{2}|[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def clean_path(path: str, field: str = "path") -> str:
    """The one spelling of a path, which is the root or lies under it."""
    if path != ROOT and not path.startswith(f"{ROOT}/"):
        raise Invalid(f"The path must be {ROOT} or start with {ROOT}/.", field=field)
    if len(path) > limits.MEMORY_PATH_CHARACTERS:
        raise Invalid(f"At most {limits.MEMORY_PATH_CHARACTERS} characters.", field=field)
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or _UNSAFE.search(path):
        raise Invalid(
            "A path cannot hold `..`, backslashes, percent-encoding or control characters.",
            field=field,
        )
    return "/" + "/".join(parts)


def parents(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(2, len(parts))]
