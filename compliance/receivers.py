"""What compliance does when a lower app purges, or adds or merges people."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from compliance.ledger.changes import redo_for_newcomer
from compliance.models import Erasure, PrivacyRequest
from compliance.refusals import take_over_refusal
from core.errors import Conflict
from core.isolation import all_subjects_transaction
from memory.models import Subject
from routing.models import Feedback, Trace


def remove_passages_from_traces(
    *, tenant_id: UUID, version_ids: Sequence[UUID], **kwargs: Any
) -> None:
    with all_subjects_transaction(tenant_id):
        Trace.objects.filter(version_ids__overlap=list(version_ids)).update(prompt="")
        Feedback.objects.filter(version_id__in=version_ids).delete()


def restore_states(*, subject: Subject, **kwargs: Any) -> None:
    take_over_refusal(subject)
    redo_for_newcomer(subject.tenant_id, subject.name)


def move_register(*, source: Subject, target: Subject, **kwargs: Any) -> None:
    """A merge leaves what an erasure keeps, but these must follow the person."""
    if Erasure.objects.filter(subject_id__in=[source.id, target.id], finished_at=None).exists():
        raise Conflict("An erasure is under way for one of the subjects. Merge after it ends.")
    for model in (PrivacyRequest, Erasure):
        model.objects.filter(subject_id=source.id).update(subject_id=target.id)
