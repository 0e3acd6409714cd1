"""How the layers learn that what they rest on has changed."""

from uuid import UUID

from core.database import query
from memory.layers.entities import prune_entities


def evidence_changed(*, subject_id: UUID, conversation_id: UUID | None = None) -> None:
    """Call it in the transaction that made the change, holding the subject's lock.

    Name the conversation when messages were only added to it: that costs one statement. Name
    none after anything was redacted, deleted or erased.
    """
    column, value = ("id", conversation_id) if conversation_id else ("subject_id", subject_id)
    query(
        f"""INSERT INTO memory_episode (id, created_at, tenant_id, subject_id, conversation_id)
            SELECT gen_random_uuid(), now(), tenant_id, subject_id, id FROM memory_conversation
            WHERE {column} = %s AND NOT erasing
            ON CONFLICT (conversation_id) DO UPDATE SET stale = true
            WHERE NOT memory_episode.stale""",
        [value],
    )
    if not conversation_id:
        prune_entities(subject_id)
