"""Cases: the steps of one matter across conversations. Read from memories, never stored."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from django.db.models import Exists, OuterRef
from django.utils import timezone

from memory.models import Memory, MemoryQuerySet
from memory.visibility import NAMES_OUTDATED, is_withheld, mark_outdated

Status = Literal["open", "quiet", "solved"]
STATUSES: tuple[Status, ...] = ("open", "quiet", "solved")
# Few people come back to say that all is well.
QUIET_AFTER = timedelta(days=60)

Type = Memory.Type


@dataclass(frozen=True)
class Case:
    id: UUID
    # Oldest first.
    steps: Sequence[Memory]

    @property
    def asked(self) -> Memory:
        return next((step for step in self.steps if step.type == Type.PROBLEM), self.steps[0])

    @property
    def tried(self) -> list[Memory]:
        return [step for step in self.steps if step.type in (Type.PROGRESS, Type.ACTION)]

    @property
    def next(self) -> Memory | None:
        promises = [
            s for s in self.steps if s.type == Type.PROMISE and s.current_status == "active"
        ]
        return promises[-1] if promises and self.status != "solved" else None

    @property
    def updated_at(self) -> datetime:
        return max(step.affirmed_at for step in self.steps)

    @property
    def status(self) -> Status:
        problems = [step for step in self.steps if step.type == Type.PROBLEM]
        if not any(step.current_status == Memory.Status.ACTIVE for step in problems):
            return "solved"
        return "quiet" if timezone.now() - self.updated_at > QUIET_AFTER else "open"


def marked_text(step: Memory) -> str:
    """A problem that has ended needs no mark: its case says that it is solved."""
    if step.current_status != Memory.Status.ACTIVE and step.type != Type.PROBLEM:
        return f"{step.text} ({step.current_status})"
    return f"{step.text} ({NAMES_OUTDATED})" if step.repeats_outdated else step.text


def open_problems() -> MemoryQuerySet:
    """The problems of every case in the caller's transaction whose status is `open`."""
    lately = Memory.objects.filter(
        subject=OuterRef("subject"),
        case_id=OuterRef("case_id"),
        status__in=Memory.BELIEVED,
        affirmed_at__gte=timezone.now() - QUIET_AFTER,
        erasing=False,
    )
    active = Memory.objects.with_status(Memory.Status.ACTIVE)
    return active.filter(Exists(lately), type=Type.PROBLEM, erasing=False)


def cases_of(subject_id: UUID, *, project: str | None = None) -> list[Case]:
    """Latest first. Call it in the subject's transaction. None stands for every project."""
    steps = Memory.objects.filter(
        subject=subject_id, case_id__isnull=False, status__in=Memory.BELIEVED, erasing=False
    )
    if project is not None:
        steps = steps.filter(project__in=["", project])
    ordered = steps.defer("claim").order_by("stated_at", "created_at")
    mark_outdated(believed := [step for step in ordered if not is_withheld(step)])
    grouped = defaultdict(list)
    for step in believed:
        grouped[step.case_id].append(step)
    cases = [
        Case(case_id, found)
        for case_id, found in grouped.items()
        if case_id and any(step.type == Type.PROBLEM for step in found)
    ]
    return sorted(cases, key=lambda case: case.updated_at, reverse=True)
