import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from knowledge.readers.types import Reading, UnreadableFile

MAX_FRONT_MATTER_CHARACTERS = 64_000

_FRONT_MATTER = re.compile(
    r"\ufeff?\s*---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*\r?$\n?",
    re.DOTALL | re.MULTILINE,
)
_OPENS_WITH_A_FIELD = re.compile(r"""(?:\s|#[^\n]*\n)*+["']?[\w-]+["']?[ \t]*:""")
_PHRASE = re.compile(r"\w+ \w+ \w+|[\u3040-\u9fff]{6}")
_FIRST_HEADING = re.compile(r"\s*# +(\S[^\r\n]*)")


class _FrontMatterLoader(yaml.SafeLoader):
    """Keeps `no` (Norwegian), dates and `007` as they were written, and refuses aliases."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):  # A few lines of aliases can expand to gigabytes.
            raise UnreadableFile("The front matter uses a YAML alias (*). Write the value out.")
        return super().compose_node(parent, index)

    def construct_plain_value(self, node: Any) -> Any:
        written = self.construct_scalar(node)
        if re.fullmatch(r"true|false|-?(0|[1-9]\d{0,17})(\.\d+)?", written.lower()):
            return json.loads(written.lower())
        return written


for _tag in ("bool", "int", "float", "timestamp", "binary"):
    _FrontMatterLoader.add_constructor(
        f"tag:yaml.org,2002:{_tag}", _FrontMatterLoader.construct_plain_value
    )


def read(text: str) -> Reading:
    match = _FRONT_MATTER.match(text)
    # Two horizontal rules with prose between them are not front matter.
    if match and _OPENS_WITH_A_FIELD.match(match[1]):
        fields, body_start = _fields(match[1]), match.end()
        prose = tuple(_prose_fields(match[1], match.start(1)))
    else:
        fields, body_start, prose = {}, 0, ()
    heading = _FIRST_HEADING.match(text, body_start)
    return Reading(
        text,
        body_start=body_start,
        prose_fields=prose,
        title=str(fields.pop("title", None) or (heading[1].rstrip("# ") if heading else "")),
        language=str(fields.get("language") or fields.get("lang") or ""),
        metadata=fields,
    )


def _prose_fields(source: str, offset: int) -> Iterator[tuple[str, int, int]]:
    """Site generators keep part of a page in front matter, as values of several lines."""
    mapping: Any = yaml.compose(source, _FrontMatterLoader)
    for name, value in mapping.value:
        start, end = value.start_mark.index, value.end_mark.index
        written = source[start:end].strip()
        if "\n" in written and _PHRASE.search(written) and name.value != "title":
            yield str(name.value).replace("_", " "), offset + start, offset + end


def _fields(source: str) -> dict[str, Any]:
    if len(source) > MAX_FRONT_MATTER_CHARACTERS:
        raise UnreadableFile(
            f"The front matter is longer than {MAX_FRONT_MATTER_CHARACTERS:,} characters."
        )
    try:
        fields = json.dumps(yaml.load(source, _FrontMatterLoader), ensure_ascii=False)
        fields.encode()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 2 if error.problem_mark else 2
        raise UnreadableFile(
            f"The front matter is not valid YAML at line {line}: {error.problem}."
        ) from None
    except (yaml.YAMLError, RecursionError, TypeError, ValueError):
        raise UnreadableFile("The front matter holds a value that cannot be stored.") from None
    if "\\u0000" in fields or not fields.startswith("{"):
        raise UnreadableFile("The front matter must be lines of `name: value`, without NUL.")
    return json.loads(fields)
