"""What editors read and do. They see the words of a question, but never whose it was."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Count, Max, Min, QuerySet
from django.db.models.functions import Coalesce, Left, Lower
from django.utils import timezone

from core import audit
from core.actors import Actor, Capability
from core.database import lock_until_commit
from core.isolation import all_subjects_transaction
from routing.models import Question
from routing.unanswered.rechecking import recheck
from routing.unanswered.sorting import (
    DAYS,
    QUESTION_CHARACTERS,
    State,
    calls_without_a_passage,
    sort_new,
)


def catch_up(tenant_id: UUID, most: int) -> bool:
    """Do a bounded share of the work that is due, and say whether that was all of it."""
    with all_subjects_transaction(tenant_id):
        lock_until_commit(f"unanswered questions of {tenant_id}")
        filed = sort_new(tenant_id, most)
        asked = recheck(tenant_id, _readable(tenant_id, State.OPEN), most)
    return max(filed, asked) < most


def groups(actor: Actor, state: State) -> QuerySet[Any]:
    """The most asked first. Call it, and the next two, in the transaction of all subjects."""
    actor.require(Capability.EDIT_DOCUMENTS)
    found = _readable(actor.tenant_id, state).values("group")
    found = found.annotate(times=Count("id"), last=Max("asked_at"), filed=Max("created_at"))
    return found.order_by("-times", "-last")


def wordings(actor: Actor, state: State, group_ids: Sequence[UUID]) -> dict[UUID, list[str]]:
    """Each group's ways of asking, the commonest first."""
    actor.require(Capability.EDIT_DOCUMENTS)
    audit.record(actor=actor, action="trace.read_unanswered")
    found = _readable(actor.tenant_id, state).filter(group__in=group_ids)
    counted = found.values("group", plain=Lower("words")).annotate(
        wording=Min("words"), times=Count("id"), first=Min("asked_at")
    )
    by_group = defaultdict(list)
    for row in counted.order_by("-times", "first"):
        by_group[row["group"]].append(row["wording"])
    return by_group


def count_without_words(actor: Actor) -> int:
    """The calls of people who opted out or are restricted, or whose message was never stored."""
    actor.require(Capability.EDIT_DOCUMENTS)
    calls = calls_without_a_passage(actor.tenant_id)
    return calls.filter(query="", question__message=None).count()


def dismiss(*, actor: Actor, group_id: UUID, filed_by: datetime) -> int:
    """What joined the group after `filed_by` stays, since the editor has not seen it."""
    return _move(actor, "question.dismiss", group_id, State.OPEN, State.DISMISSED, filed_by)


def reopen(*, actor: Actor, group_id: UUID) -> int:
    return _move(actor, "question.reopen", group_id, State.DISMISSED, State.OPEN, timezone.now())


def _move(actor: Actor, action: str, group_id: UUID, old: State, new: State, by: datetime) -> int:
    actor.require(Capability.EDIT_DOCUMENTS)
    with all_subjects_transaction(actor.tenant_id):
        found = Question.objects.filter(group=group_id, state=old, created_at__lte=by)
        if count := found.update(state=new):
            audit.record(actor=actor, action=action, group=group_id, count=count)
    return count


def _readable(tenant_id: UUID, state: State) -> QuerySet[Any]:
    since = timezone.now() - timedelta(days=DAYS)
    found = Question.objects.filter(tenant_id=tenant_id, state=state, asked_at__gte=since)
    found = found.exclude(subject__erasing=True).exclude(subject__restricted=True)
    found = found.exclude(message__erasing=True).exclude(message__withheld=True)
    words = Left(Coalesce("message__content", "trace__query"), QUESTION_CHARACTERS)
    return found.annotate(words=words).exclude(words="")
