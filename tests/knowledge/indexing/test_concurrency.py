from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest import mock

import pytest
from django.db import connection
from django.db.models import Sum
from django.utils import timezone

from core.isolation import tenant_transaction
from core.jobs.runner import run_next
from core.models import Job
from knowledge.models import CollectionSize, Passage, Posting, TermFrequency


def edition(number):
    return "\n".join(f"# Rule {rule}\nReturns, edition {number}" for rule in range(3))


def test_one_whole_version_is_searchable_while_publishers_race(library):
    library.publish("returns", edition(0))

    def publish(number):
        library.with_role("editor").publish("returns", edition(number))
        connection.close()

    def race():
        with ThreadPoolExecutor(2) as publishers:
            list(publishers.map(publish, range(1, 13)))

    with ThreadPoolExecutor(1) as background:
        racing = background.submit(race)
        while not racing.done():
            versions = [hit["version"] for hit in library.search("returns")]
            assert len(versions) == 3 and len(set(versions)) == 1
        racing.result()
    assert library.search("returns")[0]["version"] == 13
    with tenant_transaction(library.tenant.id):
        assert CollectionSize.objects.get().passages == 3
        counted = TermFrequency.objects.aggregate(total=Sum("passages"))["total"]
        assert counted == Posting.objects.filter(live=True).count()
        assert not Job.objects.filter(attempts__gt=1).exists()


@pytest.mark.parametrize("dies_in", ["knowledge.postings.switch", "core.jobs.runner._finish"])
def test_ingestion_resumes_after_a_worker_dies(library, dies_in):
    """It dies just before its transaction commits, or just after."""
    for number in range(19):
        library.send(f"rule {number}", f"Rule number {number}")
        if number == 6:
            run_next()
    with mock.patch(dies_in, side_effect=SystemExit), pytest.raises(SystemExit):
        run_next()
    with tenant_transaction(library.tenant.id):
        Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=5))
    broken = library.upload("broken.docx", b"PK")

    assert library.get("/status") == {"pending": 0, "failed": 1}
    assert "corrupt" in library.version(broken)["error"]
    assert len(set(library.found("rule", limit=100))) == 19
    with tenant_transaction(library.tenant.id):
        assert Passage.objects.count() == 19
