"""Matching a person's standing memories with documents' metadata. No database is involved."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from memory.recall.memories import ProfileMemory

_VALUE_CHARACTERS = 40
_CLAUSE = re.compile(r"[.;!?,]\s|\bbut\b")
_REFUSAL = re.compile(
    r"\b(?:not|no|never|without|hates?|dislikes?|avoids?|stopped|allergic|instead of|rather than"
    r"|over|from|used to|dont)\b|n['’]t\b"
)


class PreferenceFit(NamedTuple):
    matches: bool = False
    # The document is for another value of a key on which the person has a choice.
    against: bool = False
    memory_id: UUID | None = None


def judge(
    documents: Sequence[Mapping[str, Any]],
    read_memories: Callable[[], Sequence[ProfileMemory]],
    query: str,
) -> list[PreferenceFit]:
    """One verdict for each document's metadata.

    Only keys on which the documents differ count. If the query names a value, it outranks memory.
    """
    held = [{key: _values(value) for key, value in each.items()} for each in documents]
    options: defaultdict[str, set[str]] = defaultdict(set)
    for metadata in held:
        for key, values in metadata.items():
            options[key] |= values
    # Most documents have no such keys, and then the memories are not even read.
    memories = read_memories() if any(len(values) > 1 for values in options.values()) else []
    texts = [memory.text.casefold() for memory in memories]
    choices = {
        key: choice
        for key, values in options.items()
        if len(values) > 1
        and (choice := _choice(key, values, memories, texts))
        and not any(_wants(query.casefold(), value) for value in values)
    }
    verdicts = []
    for metadata in held:
        tests = [
            (value in metadata[k], id) for k, (value, id) in choices.items() if metadata.get(k)
        ]
        against = any(not matches for matches, _ in tests)
        verdicts.append(
            PreferenceFit(not against, against, tests[0][1]) if tests else PreferenceFit()
        )
    return verdicts


def _choice(
    key: str, values: set[str], memories: Sequence[ProfileMemory], texts: Sequence[str]
) -> tuple[str, UUID] | None:
    """The value that the first memory to name one of them names, in its metadata or its words."""
    for memory, text in zip(memories, texts, strict=True):
        stated = _values(json.loads(memory.metadata).get(key)) if key in memory.metadata else set()
        named = stated & values or {v for v in values if len(v) > 2 and _wants(text, v)}
        if len(named) == 1:
            return named.pop(), memory.id
    return None


def _values(value: Any) -> set[str]:
    items = value if isinstance(value, list) else [value]
    return {v.casefold() for v in items if isinstance(v, str) and 0 < len(v) <= _VALUE_CHARACTERS}


def _wants(text: str, value: str) -> bool:
    if value not in text:
        return False
    word = re.compile(rf"(?<!\w){re.escape(value)}(?![\w+#])")
    for clause in _CLAUSE.split(text):
        if match := word.search(clause):
            # In "moved from Java to Go", the refusal ends at "to".
            before = re.sub(r"\bfrom .{1,60} to\b", "", clause[: match.start()])
            if not _REFUSAL.search(before):
                return True
    return False
