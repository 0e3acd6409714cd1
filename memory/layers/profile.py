"""The profile: what holds for a person now, read from their memories and so never stale."""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from memory.layers.fields import FieldValue, current_fields
from memory.models import Memory
from memory.visibility import NAMES_OUTDATED, mark_outdated

ENTRIES_A_SECTION = 25

# What an agent must not get wrong comes first.
SECTIONS = {
    "constraint": "Constraints",
    "temporary": "For now",
    "preference": "Preferences",
    "fact": "Facts",
    "decision": "Decisions",
    "procedure": "Procedures",
    "lesson": "Lessons",
    "task": "To do",
    "problem": "Problems",
    "progress": "Progress on problems",
    "solution": "Solved",
    "promise": "Promised by the agent",
    "action": "Done by the agent",
    "event": "Events",
}


@dataclass(frozen=True)
class Section:
    name: str
    memories: list[Memory]
    omitted: int

    @property
    def title(self) -> str:
        return SECTIONS[self.name]


@dataclass(frozen=True)
class Profile:
    sections: list[Section]
    fields: dict[str, FieldValue[Memory]] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "\n".join(
            "\n".join([f"{section.title}:", *map(_line, section.memories)])
            for section in self.sections
        )


def build_profile(
    subject_id: UUID, *, project: str = "", limit: int = ENTRIES_A_SECTION
) -> Profile:
    """Call it in the subject's transaction. A project adds what holds for them only there."""
    memories = Memory.objects.with_status(Memory.Status.ACTIVE).filter(
        subject=subject_id, project__in=["", project], erasing=False
    )
    mark_outdated(found := list(memories.defer("claim")))
    return arrange(found, limit)


def arrange(memories: Collection[Memory], limit: int) -> Profile:
    """Within a section, pinned memories lead, then those affirmed last."""
    grouped: dict[str, list[Memory]] = {name: [] for name in SECTIONS}
    for memory in sorted(memories, key=lambda m: (m.pinned, m.affirmed_at, m.id), reverse=True):
        grouped["temporary" if memory.temporary else memory.type].append(memory)
    return Profile(
        [
            Section(name, found[:limit], max(0, len(found) - limit))
            for name, found in grouped.items()
            if found
        ],
        current_fields(memories),
    )


def _line(memory: Memory) -> str:
    notes = [memory.speaker] * bool(memory.speaker) + [f"said {memory.affirmed_at:%Y-%m-%d}"]
    if memory.expires_at and memory.temporary:
        notes.append(f"until {memory.expires_at:%Y-%m-%d %H:%M} UTC")
    notes += ["unverified"] * memory.unverified + ["disputed"] * memory.disputed
    notes += [NAMES_OUTDATED] * memory.repeats_outdated
    return f"- {' '.join(memory.text.split())} ({', '.join(notes)})"
