from django.db import models

from core.models import TenantRow
from core.registry import personal_data
from memory.models.subjects import Subject


@personal_data("Records that were merged into this one.", export="merges", retention="until erased")
class SubjectMerge(TenantRow):
    """Audit entries and older backups still know the person by the former id."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="merges")
    former_id = models.UUIDField(unique=True)
