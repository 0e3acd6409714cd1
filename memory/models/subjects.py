from django.db import models

from core import limits
from core.models import TenantRow
from core.registry import personal_data


@personal_data("The person.", export="subject", retention="until erased", subject_column="id")
class Subject(TenantRow):
    """Its id is random and its own, so a person who returns after erasure is a new subject."""

    name = models.CharField("id", max_length=limits.NAME_CHARACTERS, help_text="The caller's id.")
    display_name = models.CharField(max_length=limits.NAME_CHARACTERS, blank=True)
    email = models.CharField(max_length=limits.NAME_CHARACTERS, blank=True)
    opted_out = models.BooleanField(default=False, help_text="Nothing new is stored.")
    restricted = models.BooleanField(
        default=False, help_text="Everything is kept, but nothing is recalled or processed."
    )
    # Set when an erasure is accepted, which also deletes the subject's names.
    erasing = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.display_name or self.name


@personal_data("The caller's ids for the person.", export="names", retention="until erased")
class SubjectName(TenantRow):
    """Every lookup goes through here, so a merged subject answers to each of its names."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="names")
    name = models.CharField(max_length=limits.NAME_CHARACTERS)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="subject_name")]

    def __str__(self) -> str:
        return self.name
