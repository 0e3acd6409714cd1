"""After an upgrade: find the echoes of what was corrected, rejected or deleted before it."""

from contextlib import suppress
from uuid import UUID

from django.db.models import Q

from core.errors import NotFound
from core.isolation import all_subjects_transaction
from memory.actions.blanking import withhold_places
from memory.actions.editing import locked
from memory.actions.forgetting import ECHO_OF_DELETED, MEMORY_DELETED
from memory.models import Memory
from memory.outcomes import Outcome
from memory.pipeline.changeset import reach_copies
from memory.pipeline.echoes import EchoSearch
from memory.recall.models import WithheldSpan
from memory.text.echoes import telltales


def reach_all_copies(tenant_id: UUID) -> dict[str, int]:
    due = Memory.objects.filter(~Q(status=Memory.Status.ACTIVE) | Q(revision__gt=1), erasing=False)
    with all_subjects_transaction(tenant_id):
        subject_ids = {
            *due.exclude(subject=None).values_list("subject_id", flat=True),
            *WithheldSpan.objects.values_list("subject_id", flat=True),
        }
    for subject_id in subject_ids:
        with suppress(NotFound), locked(tenant_id, subject_id):
            reach_copies(list(due.filter(subject=subject_id).defer("claim")))
            _withhold_echoes_of_deleted(subject_id)
    return {"subjects": len(subject_ids)}


def _withhold_echoes_of_deleted(subject_id: UUID) -> None:
    search = EchoSearch(subject_id, ())
    spans = WithheldSpan.objects.filter(subject=subject_id, message__role="user")
    for span in filter(_was_a_memory, spans.select_related("message")):
        said = telltales(span.message.content[span.start : span.end])
        found = search.places(said, until=span.created_at)
        withheld = WithheldSpan.objects.filter(subject=subject_id)
        done = set(withheld.values_list("message_id", flat=True))
        if echoes := [place for place in found if place.message_id not in done]:
            withhold_places(echoes, ECHO_OF_DELETED)


def _was_a_memory(span: WithheldSpan) -> bool:
    outcomes = map(Outcome.from_json, span.message.outcomes)
    return any(o.reason == MEMORY_DELETED and o.overlaps(span.start, span.end) for o in outcomes)
