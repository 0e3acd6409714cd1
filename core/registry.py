"""One declaration a model. It drives row-level security, export, erasure and retention."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from django.apps import apps
from django.core import checks
from django.db.models import Model

from core.policies import RowPolicy, subject_rule, tenant_rule

ModelClass = TypeVar("ModelClass", bound=type[Model])


@dataclass(frozen=True)
class Excluded:
    """Left out of an export, for a reason that the manifest states."""

    reason: str


@dataclass(frozen=True)
class Kept:
    """Left by an erasure, for a reason that the receipt states."""

    reason: str
    # Text fields that the erasure empties.
    blanks: tuple[str, ...] = ()


@dataclass(frozen=True)
class PersonalData:
    # The section of an export that holds these rows.
    export: str | Excluded
    erase: Literal["delete"] | Kept
    # The class of data whose retention period removes these rows.
    retention: str
    subject_column: str


@dataclass(frozen=True)
class Declaration:
    model: type[Model]
    holds: str
    isolation: Literal["subject", "tenant", "none"]
    personal: PersonalData | None = None


_declarations: dict[type[Model], Declaration] = {}

# Tables of other packages, and why none of them holds a subject's data.
THIRD_PARTY = {
    "admin": "The console writes to the audit log instead.",
    "auth": "Staff groups and permissions.",
    "axes": "Staff sign-in attempts.",
    "contenttypes": "Names of models.",
    "guardian": "Unused: grants have tables of their own.",
    "sessions": "Staff sessions.",
}


def personal_data(
    holds: str,
    *,
    export: str | Excluded,
    retention: str,
    erase: Literal["delete"] | Kept = "delete",
    subject_column: str = "subject_id",
) -> Callable[[ModelClass], ModelClass]:
    """Rows about a subject. The model needs `tenant_id` and the subject column."""
    personal = PersonalData(export, erase, retention, subject_column)
    return lambda model: _declare(model, Declaration(model, holds, "subject", personal))


def tenant_data(holds: str) -> Callable[[ModelClass], ModelClass]:
    """A tenant's rows that are about no subject. The model needs `tenant_id`."""
    return lambda model: _declare(model, Declaration(model, holds, "tenant"))


def unscoped_data(holds: str) -> Callable[[ModelClass], ModelClass]:
    """Rows that are read before any tenant is known, and so have no row-level security."""
    return lambda model: _declare(model, Declaration(model, holds, "none"))


def declarations() -> list[Declaration]:
    return list(_declarations.values())


def _declare(model: ModelClass, declaration: Declaration) -> ModelClass:
    _declarations[model] = declaration
    if declaration.isolation != "none":
        personal = declaration.personal
        rule = subject_rule(personal.subject_column) if personal else tenant_rule()
        meta = model._meta
        meta.constraints = [*meta.constraints, RowPolicy(name=f"{meta.db_table}_scope", using=rule)]
        meta.original_attrs["constraints"] = meta.constraints
    return model


@checks.register(checks.Tags.models)
def check_declarations(**kwargs: Any) -> list[checks.Error]:
    return [
        checks.Error(
            "The model does not say whether it holds personal data.",
            hint="Decorate it with personal_data, tenant_data or unscoped_data (core.registry).",
            obj=model,
            id="kithbase.E001",
        )
        for model in apps.get_models()
        if model not in _declarations
        and not model._meta.proxy
        and model._meta.app_label not in THIRD_PARTY
    ]
