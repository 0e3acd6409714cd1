import pytest
from django.db import ProgrammingError, connection

from core import audit
from core.actors import Actor
from core.database import query
from core.isolation import (
    all_subjects_transaction,
    queue_transaction,
    subject_transaction,
    tenant_transaction,
)
from core.models import AuditEntry
from core.registry import check_declarations, declarations
from core.tenants import ensure_tenant, throwaway_tenant
from memory.models import Conversation
from memory.subjects import ensure_subject


def conversations():
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM memory_conversation")
        return sorted(name for (name,) in cursor.fetchall())


def person(tenant, name):
    subject = ensure_subject(tenant.id, name)
    with subject_transaction(tenant.id, subject.id):
        Conversation.objects.create(tenant=tenant, subject=subject, name=f"{name}'s chat")
    return subject


@pytest.fixture
def ada(tenant):
    person(tenant, "bob")
    person(ensure_tenant("other"), "cy")
    return person(tenant, "ada")


def test_raw_sql_without_a_filter_sees_only_the_current_subject(tenant, ada):
    with subject_transaction(tenant.id, ada.id):
        assert conversations() == ["ada's chat"]
    with all_subjects_transaction(tenant.id):
        assert conversations() == ["ada's chat", "bob's chat"]
    with tenant_transaction(tenant.id):
        assert conversations() == []
    with queue_transaction():
        assert conversations() == []
    assert conversations() == []


def test_a_row_cannot_be_written_for_another_subject(tenant, ada):
    bob = ensure_subject(tenant.id, "bob")
    with pytest.raises(ProgrammingError, match="row-level"), subject_transaction(tenant.id, ada.id):
        Conversation.objects.create(tenant=tenant, subject=bob, name="planted")


def test_the_outer_scope_returns_after_an_inner_one_ends_or_fails(tenant, ada):
    with subject_transaction(tenant.id, ada.id):
        with all_subjects_transaction(tenant.id):
            assert len(conversations()) == 2
        assert conversations() == ["ada's chat"]
        with pytest.raises(KeyError), all_subjects_transaction(tenant.id):
            raise KeyError
        assert conversations() == ["ada's chat"]


def test_every_isolated_table_forces_a_policy_on_a_role_that_cannot_bypass_it(db):
    forced = query(
        """SELECT relname FROM pg_class WHERE relrowsecurity AND relforcerowsecurity
           AND oid IN (SELECT polrelid FROM pg_policy WHERE polname LIKE '%%scope')"""
    )
    declared = {d.model._meta.db_table for d in declarations() if d.isolation != "none"}
    assert {name for (name,) in forced} == declared
    role = "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user"
    assert query(role) == [(False,)]


def test_an_undeclared_model_fails_the_system_check(monkeypatch):
    assert check_declarations() == []
    declared = {d.model: d for d in declarations() if d.model is not Conversation}
    monkeypatch.setattr("core.registry._declarations", declared)
    assert [error.obj for error in check_declarations()] == [Conversation]


def test_audit_entries_cannot_be_changed_or_deleted(system):
    with tenant_transaction(system.tenant_id):
        audit.record(actor=system, action="key.create")
        assert AuditEntry.objects.update(action="nothing") == 0
        assert AuditEntry.objects.all().delete()[0] == 0
        assert AuditEntry.objects.get().action == "key.create"


def test_a_throwaway_tenant_leaves_nothing_behind(tenant, ada):
    with throwaway_tenant("check") as passing:
        person(passing, "dee")
        with tenant_transaction(passing.id):
            audit.record(actor=Actor.system(passing.id), action="key.create")
        passing_id = passing.id
    with all_subjects_transaction(passing_id):
        assert conversations() == []
        assert not AuditEntry.objects.exists()
    with all_subjects_transaction(tenant.id):
        assert len(conversations()) == 2
