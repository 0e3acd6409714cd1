"""The customers who have an open case, the one who raised theirs last first."""

from collections import defaultdict
from typing import Any

from django.db.models import Max

from console.pages import Page
from console.support.finding import with_names
from core import audit
from core.actors import Capability
from memory.layers import open_problems
from memory.models import MemoryQuerySet, Subject


def listed_problems() -> MemoryQuerySet:
    return open_problems().filter(subject__erasing=False, subject__restricted=False)


class OpenCases(Page):
    capability = Capability.REVIEW_MEMORY
    title = "Customers with an open case"
    template_name = "console/support/open_cases.html"

    def content(self) -> dict[str, Any]:
        people = listed_problems().values("subject").annotate(raised=Max("affirmed_at"))
        rows = self.paged(people.order_by("-raised", "subject"), 25)
        customers = with_names(Subject.objects.all()).in_bulk(row["subject"] for row in rows)
        cases: dict[Any, dict[Any, Any]] = defaultdict(dict)
        problems = listed_problems().filter(subject__in=customers).defer("claim")
        for problem in problems.order_by("stated_at"):
            cases[problem.subject_id].setdefault(problem.case_id, problem)
        audit.record_reading(actor=self.actor, action="cases.read", subject_ids=customers)
        return {
            "rows": rows,
            "customers": [
                (customers[row["subject"]], row["raised"], list(cases[row["subject"]].values()))
                for row in rows
            ],
        }
