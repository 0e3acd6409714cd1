"""Small documents that wait at the same time share one transaction, but not each other's fate."""

from datetime import timedelta
from unittest import mock

import pytest
from django.db.models import Sum
from django.utils import timezone

from core.isolation import tenant_transaction
from core.jobs.runner import run_next
from core.models import AuditEntry, Job
from knowledge.models import CollectionSize, Posting, TermFrequency


def test_each_keeps_its_own_result_audit_entry_and_statistics(library):
    sent = [
        library.send("kettle", "# Descaling\nUse vinegar.\n# Filling\nUse cold water."),
        library.send("toaster", "Krümel aus dem Toaster entfernen", language="de"),
        library.send("oven", "Preheat the oven.", collection="kitchen"),
        library.send("grill", "Oil the grill.", publish=False),
    ]
    assert run_next() and not run_next()

    results = [library.get(f"/jobs/{each['job']}")["result"] for each in sent]
    assert [result["document_id"] for result in results] == [each["id"] for each in sent]
    assert [result["passages"] for result in results] == [2, 1, 1, 1]
    assert [library.version(each)["status"] for each in sent] == ["live", "live", "live", "draft"]
    assert library.found("preheat", mode="keyword") == ["oven"]
    with tenant_transaction(library.tenant.id):
        sizes = set(CollectionSize.objects.values_list("collection__name", "language", "passages"))
        assert sizes == {("default", "en", 2), ("default", "de", 1), ("kitchen", "en", 1)}
        assert AuditEntry.objects.filter(action="version.go_live").count() == 3


def test_of_several_waiting_versions_the_last_stays_live(library):
    library.publish("returns", "Returns within 7 days")
    for days in (14, 30, 60):
        library.send("returns", f"Returns within {days} days")
    assert run_next() and not run_next()

    assert library.texts("returns") == ["Returns within 60 days"]
    with tenant_transaction(library.tenant.id):
        assert CollectionSize.objects.get().passages == 1
        counted = TermFrequency.objects.aggregate(total=Sum("passages"))["total"]
        assert counted == Posting.objects.filter(live=True).count()


def test_an_unreadable_document_fails_alone(library):
    library.send("first", "The first rule")
    empty = library.send("empty", "<p></p>", format="html")
    library.send("last", "The last rule")
    library.work()

    assert library.get("/status") == {"pending": 0, "failed": 1}
    assert "no text" in library.version(empty)["error"]
    assert set(library.found("rule")) == {"first", "last"}


def test_a_document_deleted_while_it_waits_leaves_the_others(library):
    gone = library.send("gone", "A rule that is deleted")
    library.send("kept", "A rule that is kept")
    library.call("delete", f"/documents/{gone['id']}", 204)
    library.work()

    assert library.get("/status") == {"pending": 0, "failed": 0}
    assert library.found("rule") == ["kept"]


def test_after_a_worker_dies_its_jobs_are_taken_one_by_one(library):
    for number in range(3):
        library.send(f"rule {number}", f"Rule number {number}")
    with (
        mock.patch("knowledge.indexing.versions.split", side_effect=SystemExit),
        pytest.raises(SystemExit),
    ):
        run_next()
    with tenant_transaction(library.tenant.id):
        Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=5))

    for pending in (2, 1, 0):
        run_next()
        assert library.get("/status") == {"pending": pending, "failed": 0}
