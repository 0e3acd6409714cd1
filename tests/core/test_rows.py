from datetime import UTC, datetime

from django.forms import model_to_dict

from core.isolation import tenant_transaction
from core.models import Job
from core.rows import insert_rows, select_rows, update_rows
from core.tenants import ensure_tenant

AWKWARD = "NULL, {\"a\": 1} \\x00 \\u0041 %s 'quoted'\n\t日本語 😀"


def test_rows_come_back_as_they_were_written(tenant):
    moment = datetime(2030, 1, 2, 3, 4, 5, 678901, UTC)
    job = Job(tenant=tenant, kind="a", error=AWKWARD, payload={AWKWARD: [None]}, run_after=moment)
    with tenant_transaction(tenant.id):
        insert_rows([job])
        [selected] = select_rows(Job, "WHERE id = %s", [job.id])
        assert model_to_dict(selected) == model_to_dict(Job.objects.get()) == model_to_dict(job)


def test_an_update_touches_only_the_named_columns_in_scope(tenant):
    other = ensure_tenant("other")
    jobs = [Job(tenant=each, kind="before") for each in (tenant, other)]
    for job in jobs:
        with tenant_transaction(job.tenant_id):
            insert_rows([job])
        job.kind, job.error = "after", AWKWARD
    with tenant_transaction(tenant.id):
        update_rows(jobs, ["error"])
        assert Job.objects.values_list("kind", "error").get() == ("before", AWKWARD)
    with tenant_transaction(other.id):
        assert Job.objects.get().error == ""
