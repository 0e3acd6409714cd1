import time
from datetime import timedelta

from django.utils import timezone

from core.isolation import tenant_transaction
from core.models import AuditEntry
from knowledge.indexing.versions import index_versions
from knowledge.models import Version
from tests.knowledge.library import version_path

THIRTY, FOURTEEN, SEVEN = (f"Returns within {days} days" for days in (30, 14, 7))


def soon():
    return timezone.now() + timedelta(seconds=0.8)


def wait_until(moment):
    time.sleep(max(0, (moment - timezone.now()).total_seconds()) + 0.01)


def test_only_the_live_version_is_found_and_an_old_citation_still_opens(library):
    library.publish("returns", THIRTY)
    [cited] = library.search("returns")
    assert library.get(cited["url"])["notice"] == ""
    library.publish("returns", FOURTEEN)
    library.publish("returns", SEVEN, publish=False)

    for mode in ("hybrid", "keyword", "vector"):
        assert library.texts("returns", mode=mode) == [FOURTEEN]
    old = library.with_role("agent").get(cited["url"])
    assert (old["text"], old["retirement"], old["live_version"]) == (THIRTY, "superseded", 2)
    assert "Version 2 has replaced it" in old["notice"]


def test_a_citation_names_the_right_one_of_two_documents_with_one_title(library):
    library.publish("a", "Kettles are covered for two years.", title="Warranty")
    content = "---\r\nregion: uk\r\n---\r\n# Parts\r\n\r\n🔋 Batteries are covered for six months."
    saved = library.publish("b", content, title="Warranty")
    hit = library.search("are batteries covered?")[0]
    assert (hit["document_id"], hit["version"], hit["heading"]) == (saved["id"], 1, "Parts")
    assert library.version(saved)["text"] == content
    assert content[hit["start"] : hit["end"]] == hit["text"]


def test_unchanged_content_makes_no_version_but_other_metadata_does(library):
    first = library.publish("returns", THIRTY)
    assert library.publish("returns", THIRTY) == {**first, "unchanged": True}
    assert library.publish("returns", THIRTY, metadata={"region": "uk"})["version"] == 2


def test_sending_the_live_content_again_cancels_a_change_that_is_on_its_way(library):
    library.publish("returns", THIRTY)
    library.send("returns", FOURTEEN)
    assert library.publish("returns", THIRTY)["version"] == 3
    assert library.texts("returns") == [THIRTY]


def test_unchanged_passages_are_not_embedded_again(library):
    library.publish("policy", f"# Shipping\nParcels leave daily.\n# Returns\n{THIRTY}")
    [before, _] = library.search("parcels", mode="vector")
    saved = library.publish("policy", f"# Shipping\nParcels leave daily.\n# Returns\n{SEVEN}")
    result = library.get(f"/jobs/{saved['job']}")["result"]
    assert (result["passages"], result["embedded"]) == (2, 1)
    assert library.search("parcels", mode="vector")[0]["reason"] == before["reason"]


def test_a_failed_update_leaves_the_working_version_and_says_why(
    library, embedding_endpoint, run_jobs
):
    library.publish("returns", THIRTY)
    embedding_endpoint.down = True
    saved = library.publish("returns", FOURTEEN)
    answer = library.post("/knowledge/search", query="returns")
    assert [hit["text"] for hit in answer["results"]] == [THIRTY]
    assert answer["degraded"] == ["embedder"]
    assert library.get(f"/documents/{saved['id']}")["version"] == 1
    assert "embedder is unavailable" in library.version(saved)["error"]

    embedding_endpoint.down = False
    run_jobs(retries=True)
    assert library.texts("returns") == [FOURTEEN]
    assert library.version(saved)["error"] is None


def test_the_later_publication_wins_whichever_is_indexed_first(library):
    earlier = library.send("returns", THIRTY)
    library.send("returns", FOURTEEN)
    with tenant_transaction(library.tenant.id):
        later = Version.objects.get(number=2)
    index_versions(tenant_id=library.tenant.id, version_ids=[later.id])
    library.work()
    assert library.texts("returns") == [FOURTEEN]
    assert library.version(earlier)["published_at"] is None


def test_a_draft_goes_through_review_and_is_audited(library):
    saved = library.publish("returns", THIRTY, publish=False, note="First try")
    path = version_path(saved)
    assert library.post(f"{path}/send-for-review")["status"] == "in_review"
    assert library.post(f"{path}/return-to-draft")["status"] == "draft"
    assert library.search("returns") == []
    live = library.post(f"{path}/publish")
    assert (live["status"], live["note"], live["author"]) == ("live", "First try", "admin key")
    assert library.texts("returns") == [THIRTY]
    library.post(f"{path}/publish", 409)
    with tenant_transaction(library.tenant.id):
        actions = set(AuditEntry.objects.values_list("action", flat=True))
    assert {"version.draft", "version.send_for_review", "version.publish"} <= actions


def test_sending_a_draft_again_with_publish_publishes_it(library):
    library.publish("returns", THIRTY, publish=False)
    assert library.publish("returns", THIRTY)["version"] == 1
    assert library.texts("returns") == [THIRTY]


def test_two_editors_cannot_overwrite_each_other(library):
    library.publish("returns", THIRTY, base_version=0)
    library.send("returns", FOURTEEN, base_version=1)
    assert "version 2" in library.send("returns", SEVEN, 409, base_version=1)["detail"]


def test_a_scheduled_version_goes_live_at_its_time_despite_a_fix_in_between(library):
    monday = soon()
    library.publish("returns", FOURTEEN, publish_at=monday)
    library.publish("returns", THIRTY)
    wait_until(monday)
    library.work()
    assert library.texts("returns") == [FOURTEEN]


def test_a_version_scheduled_for_later_is_neither_found_nor_pending(library):
    saved = library.publish("returns", THIRTY, publish_at=timezone.now() + timedelta(days=1))
    assert library.search("returns") == []
    assert library.version(saved)["status"] == "scheduled"
    assert library.get("/status")["pending"] == 0


def test_expiry_holds_with_no_worker_running(library):
    saved = library.publish("sale", "Kettles are half price")
    end = soon()
    library.call("put", f"{version_path(saved)}/expiry", expires_at=end)
    wait_until(end)
    assert library.search("kettles") == []
    assert library.version(saved)["retirement"] == "expired"
    library.work()
    assert library.version(saved)["retired_at"] is not None
    assert library.found("kettles", as_of=end - timedelta(seconds=0.1)) == ["sale"]


def test_withdrawal_is_immediate_and_stops_a_version_that_is_being_indexed(library):
    saved = library.publish("returns", THIRTY)
    library.send("returns", FOURTEEN)
    assert library.post(f"/documents/{saved['id']}/withdraw")["version"] is None
    assert library.search("returns") == []
    library.work()
    assert library.search("returns") == []


def test_rollback_is_a_new_version_and_the_diff_shows_the_change(library):
    path = f"/documents/{library.publish('returns', THIRTY)['id']}"
    library.publish("returns", FOURTEEN)
    assert f"-{THIRTY}\n+{FOURTEEN}" in library.get(f"{path}/diff?old=1&new=2")["diff"]
    restored = library.post(f"{path}/rollback", 202, version=1)
    library.work()
    assert (restored["version"], restored["restored_from"]) == (3, 1)
    assert library.texts("returns") == [THIRTY]
    assert library.get(f"{path}/diff?old=1&new=3")["diff"] == ""
    statuses = [each["status"] for each in library.get(f"{path}/versions")["results"]]
    assert statuses == ["live", "retired", "retired"]


def test_as_of_searches_what_was_live_then(library):
    before = timezone.now()
    library.publish("returns", "Refunds arrive by cheque")
    between = timezone.now()
    library.publish("returns", "Refunds go to your card")
    assert library.search("refunds", as_of=before) == []
    assert library.texts("cheque", mode="keyword", as_of=between) == ["Refunds arrive by cheque"]
    assert library.texts("cheque", as_of=timezone.now()) == ["Refunds go to your card"]


def test_bad_requests_name_their_field(library):
    past = timezone.now() - timedelta(days=1)
    for field, value in [
        ("expires_at", past),
        ("language", "?"),
        ("format", "pdf"),
        ("tilte", "x"),
    ]:
        assert library.send("a", "Text", 400, **{field: value})["errors"][0]["field"] == field
    assert library.send("a", " \n", 400)["errors"][0]["field"] == "content"
    library.get(f"/documents/{library.key.id}/versions/{10**30}", 404)
    assert library.get("/documents")["results"] == []
