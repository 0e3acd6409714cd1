from django.contrib import admin
from django.urls import reverse

from core.isolation import all_subjects_transaction
from core.models import AuditEntry
from core.registry import declarations
from memory.models import Subject


def test_every_model_is_listed(console_for):
    console = console_for("Tenant admin")
    index = console.get("/admin/records/").text
    for model in (each.model for each in declarations() if not each.model._meta.is_composite_pk):
        assert admin.site.is_registered(model)
        address = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        assert address in index
        assert console.get(address, {"q": "not an id"}).status_code == 200


def test_secrets_are_neither_shown_nor_searchable(console_for, api):
    console = console_for("Tenant admin")
    person = console.get(f"/admin/core/user/{console.user.id}/change/").text
    key = console.get(f"/admin/core/apikey/{api.key.id}/change/").text
    assert console.user.username in person
    assert console.user.password not in person
    assert api.key.prefix in key
    assert api.key.digest not in key
    assert console.get("/admin/core/user/", {"password__startswith": "m"}).status_code == 400
    assert console.get("/admin/core/apikey/", {"role__exact": "admin"}).status_code == 200


def test_records_cannot_be_changed(console_for, api):
    console = console_for("Tenant admin")
    for page in ("add", f"{api.key.id}/change", f"{api.key.id}/delete"):
        assert console.post(f"/admin/core/apikey/{page}/", {"post": "yes"}).status_code == 403
    assert console.get(f"/admin/core/apikey/{api.key.id}/history/").status_code == 404


def test_opening_a_personal_record_is_audited(console_for, tenant):
    console = console_for("Tenant admin")
    with all_subjects_transaction(tenant.id):
        ada = Subject.objects.create(tenant=tenant, name="ada")
    assert console.get(f"/admin/memory/subject/{ada.id}/change/").status_code == 200
    with all_subjects_transaction(tenant.id):
        entry = AuditEntry.objects.get(action="record.read")
    assert (entry.actor_id, entry.subject_id) == (console.user.id, ada.id)
