"""Row-level security as a model constraint, so that migrations carry it."""

from typing import Any

from django.db.models import BaseConstraint

# A setting reads '' once its transaction has ended. The sub-selects run once a statement.
_TENANT = "tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid)"
_SUBJECT = "(SELECT nullif(current_setting('kithbase.subject', true), '')::uuid)"
_REACH = "(SELECT current_setting('kithbase.reach', true) = '{}')"


def tenant_rule() -> str:
    return _TENANT


def subject_rule(column: str) -> str:
    """A row without a subject is shared by the tenant."""
    anyone = _REACH.format("subjects")
    return f"{_TENANT} AND ({column} = {_SUBJECT} OR {column} IS NULL OR {anyone})"


def queue_rule() -> str:
    return _REACH.format("queue")


class RowPolicy(BaseConstraint):
    """Permissive policies open rows; a restrictive one narrows a single command."""

    def __init__(self, *, name: str, using: str, restricts: str = "") -> None:
        super().__init__(name=name)
        self.using = using
        self.restricts = restricts

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        # A policy cannot stand inside CREATE TABLE.
        schema_editor.deferred_sql.append(self.create_sql(model, schema_editor))

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        table = schema_editor.quote_name(model._meta.db_table)
        kind = f"AS RESTRICTIVE FOR {self.restricts}" if self.restricts else ""
        return (
            f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; "
            f"CREATE POLICY {self.name} ON {table} {kind} USING ({self.using})"
        )

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return f"DROP POLICY {self.name} ON {schema_editor.quote_name(model._meta.db_table)}"

    def validate(self, *args: Any, **kwargs: Any) -> None:
        """Only the database can judge a policy."""

    def deconstruct(self) -> Any:
        path, args, kwargs = super().deconstruct()
        extra = {"restricts": self.restricts} if self.restricts else {}
        return path, args, {**kwargs, "using": self.using, **extra}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RowPolicy) and self.deconstruct() == other.deconstruct()
