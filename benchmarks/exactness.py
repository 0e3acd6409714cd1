"""Run inside an installation: recall from a packed index, beside that of ranking every entry."""

import json
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from core.actors import Actor
from core.isolation import tenant_transaction
from core.jobs.queue import enqueue, without_wake_ups
from core.jobs.status import finish_jobs
from core.models import Tenant
from memory.recall import conditions
from memory.recall.bundles.packing import PACK
from memory.recall.search import search_memory
from memory.recall.types import Recall, Recollection
from routing.context import build_context
from routing.types import Ask


def pack_all() -> None:
    tenant_id = Tenant.objects.get().id
    with without_wake_ups(), tenant_transaction(tenant_id):
        enqueue(PACK, tenant_id=tenant_id)
    finish_jobs(tenant_id)


def score(path: str, subject: str, project: str) -> None:
    """Replace a file of questions with each measure's recall: as shipped, and exact."""
    actor, file = Actor.system(Tenant.objects.get().id), Path(path)
    questions = json.loads(file.read_text())

    def block(query: str) -> list[Any]:
        ask = Ask(query, subject, project=project, route="memory")
        context = build_context(actor=actor, ask=ask, trace=False)
        return [each.item for each in context.candidates if each.supplied]

    def top_ten(query: str) -> list[Recollection]:
        request = Recall(query, project=project)
        return search_memory(actor=actor, subject=subject, request=request).results

    scores = {}
    for measure, find in (("evidence in the block", block), ("search's recall@10", top_ten)):
        shipped = fmean(_share(find(each["query"]), each["evidence"]) for each in questions)
        with patch.object(conditions, "is_narrowed", lambda request: True):
            exact = fmean(_share(find(each["query"]), each["evidence"]) for each in questions)
        scores[measure] = shipped, exact
    file.write_text(json.dumps(scores))


def _share(found: Iterable[Recollection], evidence: list[list[str]]) -> float:
    cited = {(quote.conversation, quote.message_id) for each in found for quote in each.evidence}
    return fmean(tuple(each) in cited for each in evidence)
