"""A memory's text: the words as they were said, with only what they need to stand alone."""

import re

from memory.text.sentences import sentences

LONGEST_QUESTION = 200
_QUESTION_MARKS = ("?", "？", "؟")
_LABEL = re.compile(r"([^:\n.?!]{1,40}): \S")
_JSON_PAIR = re.compile(r'"([^"\n]{1,80})"\s*:\s*')
_JSON_PUNCTUATION = re.compile(r'(?<!\\)"|[{}]')


def labelled(label: str, value: str) -> str:
    return f"{label[:1].upper()}{label[1:]}: {value}"


def label_of(text: str) -> str:
    """The `gate code` of `Gate code: 4471`."""
    return match[1].casefold() if (match := _LABEL.match(text)) else ""


def with_question(question: str, answer: str) -> str:
    return f"{' '.join(question.split())} — {answer}"


def question_in(text: str) -> tuple[int, int] | None:
    """The last question of a turn, or else its last sentence, which may ask without a mark."""
    offset = max(0, len(text) - 4 * LONGEST_QUESTION)
    found = [(offset + start, offset + end) for start, end in sentences(text[offset:])]
    asked = [(start, end) for start, end in found if text.endswith(_QUESTION_MARKS, start, end)]
    if not found:
        return None
    start, end = (asked or found)[-1]
    if end - start > LONGEST_QUESTION:
        start = text.find(" ", end - LONGEST_QUESTION, end) + 1 or end - LONGEST_QUESTION
    return start, end


def is_record(output: str) -> bool:
    """Whether a tool gave named values. Prose may be a fetched page, which anyone can write."""
    return bool(_JSON_PAIR.search(output))


def key_starts(output: str) -> list[int]:
    return [pair.start() for pair in _JSON_PAIR.finditer(output)]


def readable(output: str) -> str:
    """A tool's JSON, or a part of it, without its quotes and braces."""
    if not is_record(output):
        return output
    spaced = _JSON_PAIR.sub(lambda pair: f"{pair[1].replace('_', ' ')}: ", output)
    return " ".join(_JSON_PUNCTUATION.sub("", spaced.replace('",', '", ')).split())
