"""Counts of rows, in an order and in words that make sense to a reader."""

from collections.abc import Mapping

_LEADING = ("conversations", "messages", "memories", "shared_memories", "memories_rewritten")
_LABELS = {
    "subject": "Customer record",
    "names": "Ids",
    "evidence": "Quotes that memories rest on",
    "revisions": "Revisions of memories",
    "links": "Links between memories",
    "memories_rewritten": "Memories that stay, without the erased words",
    "episodes": "Conversation summaries",
    "entities": "Names mentioned",
    "traces": "Records of what the bot was given",
    "entries": "Search index entries",
    "entry_vectors": "Search vectors",
    "feedback": "Reports of wrong items",
    "log": "Monthly summaries",
    "jobs": "Background jobs",
}


def counted(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    names = [*_LEADING, *sorted(counts.keys() - set(_LEADING))]
    return [
        (_LABELS.get(name, name.replace("_", " ").capitalize()), counts[name])
        for name in names
        if counts.get(name)
    ]
