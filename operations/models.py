from django.db import models
from django.utils import timezone

from core.registry import unscoped_data


@unscoped_data("Results of `kithbase selfcheck`, which uses invented people only.")
class SelfcheckRun(models.Model):
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    passed = models.BooleanField()
    # One {name, passed, detail} a check.
    results = models.JSONField()

    class Meta:
        get_latest_by = "created_at"

    def __str__(self) -> str:
        return f"Self-check of {self.created_at:%Y-%m-%d %H:%M}"
