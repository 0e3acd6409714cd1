from django.utils import timezone

from core.database import lock_until_commit
from core.isolation import tenant_transaction
from core.jobs.queue import KINDS, enqueue, without_wake_ups
from core.models import Job, Tenant


def enqueue_periodic_jobs() -> None:
    """The job table says what ran last, so a restarted or doubled scheduler does no harm."""
    for tenant in Tenant.objects.filter(throwaway=False):
        with tenant_transaction(tenant.id):
            lock_until_commit(f"periodic jobs of {tenant.id}")
            for name, kind in KINDS.items():
                if not kind.every:
                    continue
                last = Job.objects.filter(tenant=tenant, kind=name).order_by("-created_at").first()
                waiting = last and not last.finished_at
                since = last.created_at if last else tenant.created_at
                if not waiting and timezone.now() - since >= kind.every:
                    enqueue(name, tenant_id=tenant.id, bulk=True)


def enqueue_upgrade_jobs() -> None:
    """Workers find them when they start."""
    for tenant in Tenant.objects.filter(throwaway=False):
        with tenant_transaction(tenant.id), without_wake_ups():
            for name, kind in KINDS.items():
                if kind.after_upgrade:
                    enqueue(name, tenant_id=tenant.id, bulk=True)
