import json
from collections.abc import Iterable
from datetime import datetime
from uuid import UUID, uuid4, uuid5

from django.db.models import Model
from django.dispatch import Signal
from django.utils import timezone

from core.actors import Actor
from core.attribution import attribute_answer_to
from core.database import SqlStatement, array_literal
from core.models import AuditEntry
from core.rows import insert_rows

Detail = int | float | bool | UUID | datetime | str | list[UUID] | None
# Sent with `actor` and `entry`. The ledger learns from it what must outlast a restore.
recorded = Signal()


def record(
    *,
    actor: Actor,
    action: str,
    target: Model | None = None,
    subject_id: UUID | None = None,
    **details: Detail,
) -> None:
    """Append an entry in the caller's transaction.

    Entries outlive an erasure, so details are ids, counts and fixed words: never anyone's text.
    """
    if subject_id:
        attribute_answer_to(subject_id)
    entry = _entry(actor, action, target, subject_id, details)
    insert_rows([entry])
    recorded.send(AuditEntry, actor=actor, entry=entry)


def record_each(*, actor: Actor, action: str, targets: Iterable[Model]) -> None:
    """An entry for each target, in one statement."""
    insert_rows([_entry(actor, action, target, None, {}) for target in targets])


def record_reading(
    *, actor: Actor, action: str, subject_ids: Iterable[UUID | None], **details: str
) -> None:
    """An entry for each of these people, in the caller's transaction, which may be a pipelined one.

    An agent reads on every turn, so only its first read of a kind in each hour makes an entry.
    """
    if not (people := sorted(set(filter(None, subject_ids)))):
        return
    reading = f"{actor.user_id} {action} {timezone.now():%Y%m%d%H}"
    ids = [uuid4() if actor.kind == "staff" else uuid5(person, reading) for person in people]
    SqlStatement(
        """INSERT INTO core_auditentry (id, subject_id, tenant_id, created_at, actor_kind, actor_id,
                                        action, target_type, target_id, details)
           SELECT given.*, %s, %s, %s, %s::int8, %s, '', '', %s::jsonb
           FROM unnest(%s::uuid[], %s::uuid[]) given ON CONFLICT DO NOTHING""",
        [
            *(actor.tenant_id, timezone.now(), actor.kind, actor.user_id, action),
            *(json.dumps(details), array_literal(ids), array_literal(people)),
        ],
    ).send()


def _entry(
    actor: Actor,
    action: str,
    target: Model | None,
    subject_id: UUID | None,
    details: dict[str, Detail],
) -> AuditEntry:
    return AuditEntry(
        tenant_id=actor.tenant_id,
        actor_kind=actor.kind,
        actor_id=actor.user_id,
        action=action,
        target_type=target._meta.label_lower if target else "",
        target_id=str(target.pk) if target else "",
        subject_id=subject_id,
        details=details,
    )
