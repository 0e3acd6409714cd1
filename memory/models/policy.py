from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from core.models import TenantRow
from core.registry import tenant_data

LONGEST_DAYS = 36_500
_DAYS = [MinValueValidator(1), MaxValueValidator(LONGEST_DAYS)]


def default_expiry_days() -> dict[str, int]:
    return {"task": 90}


@tenant_data("The rules by which statements become memories.")
class PromotionPolicy(TenantRow):
    """A tenant without a row has these defaults."""

    minimum_confidence = models.FloatField(
        default=0.5,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="An extracted statement below this waits as a candidate.",
    )
    conversations_to_promote = models.PositiveSmallIntegerField(
        default=2,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="A candidate becomes active once this many conversations bear it out.",
    )
    candidate_days = models.PositiveIntegerField(
        default=60, validators=_DAYS, help_text="How long a candidate waits before it expires."
    )
    one_off_days = models.PositiveIntegerField(
        default=7, validators=_DAYS, help_text="How long a one-off wish without a date lasts."
    )
    expiry_days = models.JSONField(
        default=default_expiry_days,
        blank=True,
        help_text="By type, the days from when it was last said. Other types do not expire.",
    )
    half_life_days = models.PositiveIntegerField(
        default=730,
        null=True,
        blank=True,
        validators=_DAYS,
        help_text="An unconfirmed memory is forgotten after three of these. Empty: no decay.",
    )
    ignored_types = models.JSONField(
        default=list, blank=True, help_text="Types that extraction does not keep."
    )
    sensitive_claims_wait = models.BooleanField(
        default=False,
        help_text="Hold financial, legal, medical, security and access claims for staff, "
        "instead of recalling them as unverified.",
    )
    protect_verified = models.BooleanField(
        default=False,
        help_text="Open a conflict instead of superseding what staff confirmed or pinned.",
    )

    class Meta:
        verbose_name_plural = "promotion policies"
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_promotion_policy")]

    def __str__(self) -> str:
        return "Promotion policy"
