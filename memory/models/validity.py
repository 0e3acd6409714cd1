"""Which memories hold, now or at another time: for the ORM, and in SQL for the read path."""

from datetime import datetime
from typing import TYPE_CHECKING

from django.db import models
from django.db.models import Q
from django.utils import timezone

if TYPE_CHECKING:
    from memory.models.memories import Memory  # noqa: F401

# Of a memory `m`, at the time `at`.
_UNEXPIRED = "NOT m.erasing AND (m.expires_at IS NULL OR m.expires_at > %(at)s)"
HOLDS_NOW = f"m.status = 'active' AND {_UNEXPIRED}"
# A candidate that expired was never believed.
ONCE_HELD = """NOT m.erasing AND (m.status IN ('active', 'superseded')
    OR m.status = 'expired' AND m.valid_to IS DISTINCT FROM m.valid_from)"""
HELD_THEN = f"""m.status IN ('active', 'superseded', 'expired') AND {_UNEXPIRED}
    AND m.valid_from <= %(at)s AND (m.valid_to IS NULL OR m.valid_to > %(at)s)"""


class MemoryQuerySet(models.QuerySet["Memory"]):
    def with_status(self, status: str) -> "MemoryQuerySet":
        """Expiry is read from the clock, so it holds even while the scheduler is stopped."""
        lapsed = Q(status__in=self.model.OPEN, expires_at__lte=timezone.now())
        if status == self.model.Status.EXPIRED:
            return self.filter(Q(status=status) | lapsed)
        return self.filter(status=status).exclude(lapsed)

    def true_at(self, moment: datetime) -> "MemoryQuerySet":
        return (
            self.filter(status__in=self.model.BELIEVED, valid_from__lte=moment)
            .exclude(valid_to__lte=moment)
            .exclude(expires_at__lte=moment)
        )
