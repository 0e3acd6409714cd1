"""A large tenant is searched through the HNSW index and the strongest postings only."""

import pytest

from core.database import query
from core.isolation import tenant_transaction
from core.tenants import ensure_tenant
from knowledge.search import candidates
from tests.knowledge.library import Library

QUESTION = "kettle warranty"


def sections(count, words):
    return "\n".join(f"# Item {number}\n{words}" for number in range(count))


def index_scans():
    [(scans,)] = query(
        """SELECT sum(pg_stat_get_xact_numscans(oid)) FROM pg_class
           WHERE relname LIKE 'knowledge_passagevector_hnsw_%%'"""
    )
    return scans


@pytest.fixture
def large(library, monkeypatch):
    """The thresholds are lowered, so that hundreds of passages take the paths of millions."""
    monkeypatch.setattr(candidates, "EXACT_PASSAGES", 50)
    monkeypatch.setattr(candidates, "POSTINGS_BUDGET", 100)
    monkeypatch.setattr(candidates, "MIN_POSTINGS_A_TERM", 50)
    library.publish("many", sections(400, "Kettle warranty"), collection="staff")
    library.publish("few", sections(12, "Toaster or kettle crumbs"), metadata={"rare": True})
    return library


def test_a_large_tenant_uses_the_index(large):
    with tenant_transaction(large.tenant.id):
        before = index_scans()
        assert large.found(QUESTION) == ["many"] * 10
        assert index_scans() > before
    assert large.search("item 377 kettle warranty")[0]["heading"] == "Item 377"


@pytest.mark.parametrize("mode", ["hybrid", "keyword", "vector"])
def test_a_reader_or_filter_that_leaves_twelve_passages_still_gets_ten(large, mode):
    assert large.with_role("agent").found(QUESTION, mode=mode) == ["few"] * 10
    rare = {"key": "rare", "op": "eq", "value": True}
    assert large.found(QUESTION, mode=mode, filters=rare) == ["few"] * 10


def test_a_small_tenant_beside_a_large_one_gets_ten_after_fifty_republications(large):
    small = Library(ensure_tenant("small shop"))
    for edition in range(51):
        small.send("few", sections(12, "Toaster crumbs"), metadata={"edition": edition})
    small.work()
    for mode in ("hybrid", "vector"):
        assert [hit["version"] for hit in small.search(QUESTION, mode=mode)] == [51] * 10
