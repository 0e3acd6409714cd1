"""Changes to memories, gathered and then written together with their revisions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Q
from django.utils import timezone

from core.database import array_literal
from core.rows import insert_rows, select_rows, update_rows
from memory.models import Evidence, Memory, MemoryConflict, MemoryLink, MemoryRevision
from memory.pipeline.echoes import note_echoes
from memory.pipeline.events import announce_changes
from memory.pipeline.repeats import changed_repeats
from memory.recall.models import WithheldSpan

# Derived from the text, or kept by evidence and conflicts: a revision does not record them.
_UNRECORDED = ("claim", "disputed", "revision", "created_at")


class Changeset:
    """Nothing reaches the database before `save`, so a preview is a changeset that is dropped."""

    def __init__(self, editor_id: int | None) -> None:
        self.id = uuid4()
        self.editor_id = editor_id
        self.created: dict[UUID, Memory] = {}
        self.evidence: list[Evidence] = []
        self.withheld: list[WithheldSpan] = []
        self._changed: dict[UUID, tuple[Memory, set[str]]] = {}
        self._revisions: list[MemoryRevision] = []
        self._links: dict[tuple[UUID, UUID, str], MemoryLink] = {}
        self._unlinked: list[Q] = []
        self._conflicts: dict[frozenset[UUID], MemoryConflict] = {}

    def create(self, memory: Memory) -> None:
        self.created[memory.id] = memory
        self._record(memory, "create", {})

    def revise(self, memory: Memory, action: str, **values: Any) -> None:
        changed = {name: new for name, new in values.items() if getattr(memory, name) != new}
        previous = {name: getattr(memory, name) for name in changed if name not in _UNRECORDED}
        self.touch(memory, **changed, revision=memory.revision + 1)
        self._record(memory, action, previous)

    def touch(self, memory: Memory, **values: Any) -> None:
        """A change that needs no revision, such as hearing the same thing again."""
        for name, value in values.items():
            setattr(memory, name, value)
        if memory.id not in self.created:
            self._changed.setdefault(memory.id, (memory, set()))[1].update(values)

    def close(self, memory: Memory, successor: Memory, *, said_at: datetime, reason: str) -> None:
        # A successor that was true already, and has only been said again, ends it as of now.
        ended = successor.valid_from if said_at <= successor.stated_at else said_at
        self.revise(
            memory,
            "supersede",
            status=Memory.Status.SUPERSEDED,
            status_reason=reason,
            superseded_by_id=successor.id,
            superseded_at=said_at,
            valid_to=max(memory.valid_from, ended),
        )
        self.link(successor, memory, MemoryLink.Type.SUPERSEDES, reason)

    def end(self, memory: Memory, action: str, reason: str) -> None:
        """It held until now, and nothing takes its place."""
        now = timezone.now()
        self.revise(
            memory,
            action,
            status=Memory.Status.SUPERSEDED,
            status_reason=reason,
            superseded_at=now,
            valid_to=max(now, memory.valid_from),
        )

    def link(
        self, source: Memory, target: Memory, type: str, reason: str, *, replaces: float = 0
    ) -> None:
        self._links[source.id, target.id, type] = MemoryLink(
            **owner_of(source),
            source=source,
            target=target,
            type=type,
            reason=reason,
            replaces=round(replaces, 3),
        )

    def unlink(self, source_id: UUID, target_id: UUID, type: str) -> None:
        self._links.pop((source_id, target_id, type), None)
        self._unlinked.append(Q(source_id=source_id, target_id=target_id, type=type))

    def dispute(self, earlier: Memory, later: Memory, reason: str, *, replaces: float = 0) -> None:
        self._conflicts[frozenset((earlier.id, later.id))] = MemoryConflict(
            **owner_of(later), earlier=earlier, later=later, reason=reason
        )
        self.link(later, earlier, MemoryLink.Type.CONTRADICTS, reason, replaces=replaces)

    def save(self) -> None:
        """Call it in the memories' transaction, under their lock."""
        insert_rows(self.created.values())
        alike = defaultdict(list)
        for memory, fields in self._changed.values():
            alike[frozenset(fields)].append(memory)
        for names, memories in alike.items():
            if names:
                columns = [f for f in Memory._meta.concrete_fields if names & {f.name, f.attname}]
                update_rows(memories, [column.attname for column in columns])
        insert_rows(self._revisions)
        insert_rows(self.evidence, ignore_conflicts=True)
        insert_rows(self.withheld)
        for link in self._unlinked:
            MemoryLink.objects.filter(link).delete()
        insert_rows(self._links.values(), ignore_conflicts=True)
        insert_rows(self._conflicts.values(), ignore_conflicts=True)
        closed = [m for m, fields in self._changed.values() if m.disputed and "status" in fields]
        disputed = [m for c in self._conflicts.values() for m in (c.earlier, c.later)]
        self.settle([*closed, *disputed])
        announce_changes(self._revisions, [conflict.id for conflict in self._conflicts.values()])
        moved = [m for m, fields in self._changed.values() if fields & {"status", "text"}]
        reach_copies([*moved, *self.created.values()])

    def settle(self, memories: Iterable[Memory]) -> None:
        """End the conflicts that have lost a side, and mark the memories that are still in one."""
        by_id = {memory.id: memory for memory in memories}
        if not by_id:
            return
        ids = array_literal(by_id)
        conflicts = select_rows(
            MemoryConflict,
            "WHERE earlier_id = ANY(%s::uuid[]) OR later_id = ANY(%s::uuid[])",
            [ids, ids],
        )
        sides = {*by_id, *(side for c in conflicts for side in (c.earlier_id, c.later_id))}
        standing = Memory.objects.filter(id__in=sides, status=Memory.Status.ACTIVE)
        active = set(standing.values_list("id", flat=True))
        moot = [c.id for c in conflicts if not {c.earlier_id, c.later_id} <= active]
        MemoryConflict.objects.filter(id__in=moot, resolution="").update(
            resolution=MemoryConflict.Resolution.MOOT, resolved_at=timezone.now(), change_id=self.id
        )
        disputed_ids = mark_disputed(sides)
        for memory in by_id.values():
            memory.disputed = memory.id in disputed_ids

    def _record(self, memory: Memory, action: str, previous: dict[str, Any]) -> None:
        self._revisions.append(
            MemoryRevision(
                **owner_of(memory),
                memory=memory,
                number=memory.revision,
                change_id=self.id,
                action=action,
                editor_id=self.editor_id or (memory.agent_id if action == "create" else None),
                text=memory.text,
                status=memory.status,
                reason=memory.status_reason,
                previous={name: _stored(value) for name, value in previous.items()},
            )
        )


def reach_copies(changed: Sequence[Memory]) -> None:
    """Carry the standing of one person's memories to the messages and memories that repeat them."""
    note_echoes(changed)
    if repeats := list(changed_repeats(changed)):
        changes = Changeset(None)
        for memory, values in repeats:
            changes.revise(memory, "follow", **values)
        changes.save()


def mark_disputed(memory_ids: set[UUID]) -> set[UUID]:
    """Set the flag from the open conflicts, and return the ids that have it."""
    pairs = MemoryConflict.objects.filter(
        Q(earlier__in=memory_ids) | Q(later__in=memory_ids), resolution=""
    ).values_list("earlier_id", "later_id")
    disputed = {side for pair in pairs for side in pair} & memory_ids
    Memory.objects.filter(id__in=disputed, disputed=False).update(disputed=True)
    Memory.objects.filter(id__in=memory_ids - disputed, disputed=True).update(disputed=False)
    return disputed


def owner_of(memory: Memory) -> dict[str, Any]:
    return {"tenant_id": memory.tenant_id, "subject_id": memory.subject_id}


def _stored(value: Any) -> Any:
    # Django's JSON encoder would drop the microseconds that order turns.
    return value.isoformat() if isinstance(value, datetime) else value
