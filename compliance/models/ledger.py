from django.db import models

from core.registry import unscoped_data


@unscoped_data("Which erasure ledger this database belongs with.")
class LedgerOrigin(models.Model):
    """One row. It tells a lost ledger from one that is merely empty."""

    id = models.UUIDField(primary_key=True)

    def __str__(self) -> str:
        return str(self.id)


@unscoped_data("The ledger entries that this database has seen. A restore rolls them back.")
class AppliedEntry(models.Model):
    name = models.CharField(max_length=100, primary_key=True)
    # A copy, from which a ledger that lost the entry gets it back.
    content = models.TextField()
    # It sets a state of someone whom the restored database did not know.
    awaits_person = models.BooleanField(default=False, db_index=True)

    class Meta:
        verbose_name_plural = "applied entries"

    def __str__(self) -> str:
        return self.name
