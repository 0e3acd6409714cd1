from core.models.access import ApiKey, ReaderGroup, User
from core.models.audit import AuditEntry
from core.models.jobs import Job, QueuePulse
from core.models.requests import RateWindow, StoredResponse
from core.models.tenants import Tenant, TenantRow
from core.models.tombstones import Tombstone

__all__ = [
    "ApiKey",
    "AuditEntry",
    "Job",
    "QueuePulse",
    "RateWindow",
    "ReaderGroup",
    "StoredResponse",
    "Tenant",
    "TenantRow",
    "Tombstone",
    "User",
]
