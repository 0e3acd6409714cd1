"""What each part of a message's content says, and whether the speaker or a tool said it."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from core.errors import Invalid

_WORDS = ("text", "input_text", "output_text", "refusal")
_CALL = re.compile(r".*(tool_use|[_-]call|_call_chunk)|program")
_RESULT = re.compile(r".*([_-]result|_output)|tool-error")
# A model's thinking, and what a library notes for itself.
_UNSAID = re.compile(
    r".*(thinking|reasoning|approval|compaction).*|data-.*|source.*|step-start|custom|remove"
    r"|item_reference|mcp_list_tools|mcp_tool_listing|tool_addition|tool_removal|fallback"
    r"|configuration_update|current_time_reminder"
)
_ARGUMENTS = ("arguments", "input", "args", "action", "actions", "queries", "code", "operation")
_OUTPUTS = ("content", "output", "outputs", "result", "results", "error", "errorText")
_MEDIA = re.compile(
    r"(\w+_)?(image|audio|video|file|screenshot|media|document)([_-](url|data|id))?"
)
# Fields of a tool's result that only its provider can read.
_OPAQUE = re.compile(r"type|encrypted_.*|cache_control|citations|signature|provider[A-Z].*")


class MessagePart(NamedTuple):
    # A `step` is a call whose result may be filled in later, under the same message id.
    kind: Literal["own", "step", "result", "interruption"]
    text: str


def is_result(part: Mapping[str, Any]) -> bool:
    return bool(_RESULT.fullmatch(_type(part)))


def is_unsaid(part: Any) -> bool:
    return isinstance(part, dict) and bool(_UNSAID.fullmatch(_type(part)))


def read_part(part: Any) -> Iterator[MessagePart]:
    if isinstance(part, str):
        yield MessagePart("own", part)
        return
    if not isinstance(part, dict):
        raise Invalid("A content part is text, or an object with a type.")
    kind = _type(part)
    if kind in _WORDS:
        yield MessagePart("own", _words(part))
    elif "toolCallId" in part and "state" in part:
        yield from _tool_step(part, part.get("toolName") or kind.removeprefix("tool-"))
    elif isinstance(inner := part.get("toolInvocation"), dict):
        yield from _tool_step(inner, inner.get("toolName"))
    elif kind == "message" and isinstance(part.get("content"), list):
        for each in part["content"]:
            yield from read_part(each)
    elif kind == "steering-message" and isinstance(part.get("parts"), list):
        # The user spoke while the assistant's message was being written.
        for each in part["parts"]:
            yield from (MessagePart("interruption", piece.text) for piece in read_part(each))
    elif is_unsaid(part):
        return
    elif kind == "search_result" or _attached_text(part):
        # The person handed it over, but these are not their words.
        yield MessagePart("result", _output(part))
    elif is_result(part):
        yield MessagePart("result", _output_of(part))
    elif _CALL.fullmatch(kind):
        yield MessagePart("own", _call(part, kind.removesuffix("_call")))
        # OpenAI's hosted tools carry their results with them.
        if output := "[image]" if kind == "image_generation_call" else _output_of(part):
            yield MessagePart("result", output)
    else:
        yield MessagePart("own", _placeholder(kind))


def read_tool_part(part: Any) -> Iterator[MessagePart]:
    """A tool's own message may hold any JSON."""
    if isinstance(part, dict) and (is_result(part) or is_unsaid(part)):
        yield from read_part(part)
    else:
        is_words = isinstance(part, dict) and part.keys() == {"text"}
        yield MessagePart("result", _output(part["text"] if is_words else part))


def _type(part: Mapping[str, Any]) -> str:
    return str(part.get("type", "text"))[:100]


def _words(part: Mapping[str, Any]) -> str:
    kind = _type(part)
    text = part.get("refusal" if kind == "refusal" else "text", part.get("value"))
    if not isinstance(text, str):
        raise Invalid(f'A "{kind}" part needs its text as a string.')
    return text


def _placeholder(kind: str) -> str:
    return f"[{kind.removeprefix('input_').removesuffix('_url')[:40]}]"


def _call(call: Mapping[str, Any], unnamed: object) -> str:
    inner = call.get("function") or call.get("custom")
    call = inner if isinstance(inner, dict) else call
    arguments = next((call[key] for key in _ARGUMENTS if call.get(key) is not None), "")
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False, sort_keys=True)
    return f"[tool call] {call.get('name') or call.get('toolName') or unnamed} {arguments}".rstrip()


def _tool_step(part: Mapping[str, Any], name: object) -> Iterator[MessagePart]:
    """The Vercel AI SDK keeps a call and its result in one part, which it updates."""
    if part.get("state") not in ("input-streaming", "partial-call"):
        yield MessagePart("step", _call(part, name))
        output = "[denied]" if part.get("state") == "output-denied" else _output_of(part)
        if output and not part.get("preliminary"):
            yield MessagePart("result", output)


def _output_of(part: Mapping[str, Any]) -> str:
    return _lines(*(_output(part.get(key)) for key in _OUTPUTS))


def _output(value: Any) -> str:
    """A tool's result as text. It may be content parts, or any JSON of the tool's own."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list):
        return _lines(*map(_output, value))
    kind = _type(value) if isinstance(value, dict) and "type" in value else ""
    if kind in _WORDS and isinstance(words := value.get("text", value.get("refusal")), str):
        return words
    if kind in ("text", "json", "content", "error-text", "error-json") and "value" in value:
        return _output(value["value"])
    if kind and (text := _attached_text(value)):
        return _lines(f"[document] {value.get('title') or ''}".rstrip(), text)
    if _MEDIA.fullmatch(kind):
        return _placeholder(kind)
    if kind.endswith(("_result", "_error")):
        named = sorted(value.items(), key=lambda item: (item[0] == "content", item[0]))
        shown = [(key, _output(item)) for key, item in named if not _OPAQUE.fullmatch(key)]
        return _lines(*(text if k == "content" else f"{k}: {text}" for k, text in shown if text))
    return json.dumps(value, ensure_ascii=False)


def _attached_text(part: Mapping[str, Any]) -> str:
    match part:
        case {"type": "document", "source": {"type": "text", "data": str(text)}}:
            return text
        case {"type": "document", "source": {"type": "content", "content": content}}:
            return _output(content)
        case {"type": "text-plain", "text": str(text)}:
            return text
    return ""


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))
