"""Memories and their history as Mem0's clients expect them."""

from collections.abc import Mapping, Sequence
from datetime import UTC
from typing import Any

from core.errors import Invalid
from integrations.mem0.labels import LABELS, PREFIX, USERLESS, snake_case, split_metadata, values_of
from memory.models import Memory


def memory_data(memory: Memory, named: Mapping[str, Sequence[str]] | None = None) -> dict[str, Any]:
    """For a memory from `personal_memories`. Of several runs it shows the one that was `named`."""
    assert memory.subject
    name, expiry = memory.subject.name, memory.expires_at
    return {
        "id": memory.id,
        "memory": memory.text,
        "user_id": None if name.startswith(USERLESS) else name,
        **{label: _shown(memory, label, (named or {}).get(label, ())) for label in LABELS},
        "metadata": split_metadata(memory.metadata)[0],
        "categories": memory.metadata.get(f"{PREFIX}categories") or [memory.type],
        "created_at": memory.stated_at.astimezone(UTC),
        "updated_at": memory.updated_at,  # type: ignore[attr-defined]
        "expiration_date": expiry and expiry.astimezone(UTC).date(),
        "replaced_by": memory.superseded_by_id,
        "status": memory.current_status,
        "unverified": memory.unverified,
    }


def only(data: dict[str, Any], fields: Sequence[str] | None) -> dict[str, Any]:
    wanted = [snake_case(name) for name in fields or data]
    if unknown := set(wanted) - data.keys():
        raise Invalid(f'"{min(unknown)}" is not one of: {", ".join(data)}.', field="fields")
    return {name: data[name] for name in ("id", *wanted)}


def history_data(memory: Memory) -> list[dict[str, Any]]:
    """Oldest first. Call it in the memory's transaction."""
    shown = memory_data(memory)
    in_use = memory.evidence.filter(message__erasing=False, message__withheld=False)
    evidence = in_use.select_related("message")
    said = [
        {"role": each.message.role, "content": each.quote}
        for each in evidence.order_by("message__occurred_at", "message__position", "start")
    ]
    history: list[dict[str, Any]] = []
    for revision in memory.revisions.order_by("number"):
        history.append(
            {
                "id": revision.id,
                "memory_id": memory.id,
                "event": "UPDATE" if history else "ADD",
                "input": [] if history else said,
                "old_memory": history[-1]["new_memory"] if history else None,
                "new_memory": revision.text,
                **{name: shown[name] for name in ("user_id", "categories", "metadata")},
                "created_at": revision.created_at,
                "updated_at": revision.created_at,
                "status": revision.status,
            }
        )
    return history


def _shown(memory: Memory, label: str, named: Sequence[str]) -> str | None:
    values = [value for value in values_of(memory.metadata, label) if value]
    return ([value for value in values if value in named] or values or [None])[-1]
