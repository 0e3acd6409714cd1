from collections.abc import Sequence
from typing import Any, ClassVar

from django.db import models
from django.utils import timezone
from pgvector.django import HalfVectorField

from core.models import Tenant
from core.registry import unscoped_data


@unscoped_data("The embedding models that stored vectors belong to.")
class EmbeddingSpace(models.Model):
    """Vectors are only ever compared within one space."""

    class State(models.TextChoices):
        BUILDING = "building"
        ACTIVE = "active"
        RETIRED = "retired"

    id = models.SmallAutoField(primary_key=True)
    model = models.CharField(max_length=255)
    dimensions = models.PositiveSmallIntegerField()
    probe = models.JSONField(
        help_text="A fixed sentence's vector, which shows if the name comes to mean another model."
    )
    query_prefix = models.TextField(blank=True, db_default="", default="")
    passage_prefix = models.TextField(blank=True, db_default="", default="")
    # Measured by `retrieval.calibration`. Empty until the model has been reached.
    unrelated_cosine = models.FloatField(null=True, blank=True)
    related_cosine = models.FloatField(null=True, blank=True)
    state = models.CharField(max_length=8, choices=State)
    filling = models.BooleanField(
        db_default=False, default=False, help_text="In use, while older rows still lack a vector."
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["state"], condition=~models.Q(state="retired"), name="one_space_a_state"
            )
        ]

    def __str__(self) -> str:
        return f"{self.model} ({self.dimensions} dimensions)"


class StoredVector(models.Model):
    """One row's unit vector in one space.

    A subclass adds a foreign key called `owner`, a unique constraint on owner and space, and
    any columns that its searches filter on. Backfill and `reindex` find every subclass.
    """

    # Whether searches need an HNSW index, or scan few enough rows to be exact.
    approximate: ClassVar[bool] = False

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", db_index=False)
    space = models.ForeignKey(EmbeddingSpace, models.PROTECT, related_name="+", db_index=False)
    vector = HalfVectorField()

    class Meta:
        abstract = True

    @classmethod
    def owners(cls) -> models.QuerySet[Any]:
        """Every row that should have a vector."""
        raise NotImplementedError

    @classmethod
    def texts(cls, owners: Sequence[Any]) -> list[str]:
        """What is embedded for each owner. Called inside a transaction."""
        raise NotImplementedError

    @classmethod
    def columns(cls, owner: Any) -> dict[str, Any]:
        """Values for the subclass's own columns."""
        return {}
