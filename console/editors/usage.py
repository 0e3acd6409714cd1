"""What traces tell editors: where a version went, and what no document answered."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, Exists, Max, Min, OuterRef, QuerySet
from django.db.models.functions import Left, Lower
from django.utils import timezone

from compliance.models import Erasure
from console.editors.versions import VersionPage
from console.pages import Page
from core import audit
from core.actors import Actor, Capability
from knowledge import access
from routing.models import Feedback, Trace

DAYS = 30
_QUESTION_CHARACTERS = 300


def _calls(actor: Actor) -> QuerySet[Trace]:
    """An erasure deletes a person's traces. Until it has, they are hidden."""
    under_way = Erasure.objects.filter(subject_id=OuterRef("subject"), finished_at=None)
    calls = Trace.objects.filter(~Exists(under_way), tenant_id=actor.tenant_id)
    return calls.exclude(subject__erasing=True).exclude(subject__restricted=True)


def _unanswered(actor: Actor) -> QuerySet[Any]:
    calls = _calls(actor).filter(
        created_at__gte=timezone.now() - timedelta(days=DAYS),
        route__in=["knowledge", "both"],
        outcome=Trace.Outcome.NOTHING_FOUND,
    )
    return calls.exclude(query="").values(wording=Lower(Left("query", _QUESTION_CHARACTERS)))


def count_unanswered(actor: Actor) -> int:
    return _unanswered(actor).distinct().count()


class Unanswered(Page):
    capability = Capability.EDIT_DOCUMENTS
    title = "Unanswered questions"
    template_name = "console/editors/unanswered.html"

    def content(self) -> dict[str, Any]:
        questions = _unanswered(self.actor).annotate(
            question=Min(Left("query", _QUESTION_CHARACTERS)),
            times=Count("id"),
            last=Max("created_at"),
        )
        audit.record(actor=self.actor, action="trace.read_unanswered")
        return {"rows": self.paged(questions.order_by("-times", "-last")), "days": DAYS}


class Conversations(VersionPage):
    template_name = "console/editors/conversations.html"

    def tab(self) -> dict[str, Any]:
        access.require(self.actor, access.Level.CHANGE, self.document)
        calls = _calls(self.actor).filter(version_ids__contains=[self.version.id])
        # Only since it went live, which lets the index on time do the work.
        calls = calls.filter(created_at__gte=self.version.published_at or timezone.now())
        conversations = calls.values("subject_id", "subject__name", "conversation").annotate(
            times=Count("id"), last=Max("created_at")
        )
        reports = Feedback.objects.filter(version_id=self.version.id).values("verdict")
        return {
            "rows": self.paged(conversations.order_by("-last")),
            "reports": reports.annotate(times=Count("id")).order_by("verdict"),
        }
