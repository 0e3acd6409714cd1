from django.apps import apps
from django.utils import timezone

from core.isolation import tenant_transaction
from core.tenants import storage_path, stored_files
from knowledge.actions.purging import purge_retired_versions, versions_purged
from knowledge.models import Posting
from tests.knowledge.library import version_path


def files_of(library):
    return list(stored_files(storage_path(library.tenant.id)))


def test_deleting_a_document_leaves_no_row_or_file(library):
    saved = library.upload("a.md", b"plum lantern")
    library.upload("a.md", b"plum lantern, revised")
    library.upload("a.md", b"plum lantern, drafted", publish="false")
    library.send("a.md", "plum lantern, still queued")
    library.grant(f"/documents/{saved['id']}", "employees")
    told = []

    def listener(version_ids, **kwargs):
        told.extend(version_ids)

    versions_purged.connect(listener)
    library.call("delete", f"/documents/{saved['id']}", 204)
    library.work()

    with tenant_transaction(library.tenant.id):
        models = apps.get_app_config("knowledge").get_models()
        left = {model.__name__ for model in models if model.objects.exists()}
    assert left == {"Collection", "CollectionSize"}
    assert files_of(library) == []
    assert len(told) == 4
    assert library.get("/status") == {"pending": 0, "failed": 0}


def test_retention_spares_the_live_version_and_a_file_that_it_shares(library):
    first = library.upload("a.md", b"Thirty days")
    library.upload("a.md", b"Seven days")
    library.post(f"/documents/{first['id']}/rollback", 202, version=1)
    library.work()
    assert purge_retired_versions(actor=library.actor, retired_before=timezone.now()) == 2
    library.version(first, 404)
    assert library.texts("days") == ["Thirty days"]
    kept = library.client.get(f"/api/v1{version_path({**first, 'version': 3})}/file")
    assert (kept.getvalue(), len(files_of(library))) == (b"Thirty days", 1)
    with tenant_transaction(library.tenant.id):
        assert not Posting.objects.filter(live=False).exists()
