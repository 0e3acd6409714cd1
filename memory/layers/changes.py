"""How the layers learn that what they rest on has changed."""

from uuid import UUID

from core.database import query
from memory.layers.entities import prune_entities
from memory.models import Episode


def evidence_changed(*, subject_id: UUID, conversation_id: UUID | None = None) -> None:
    """Call it in the transaction that made the change, holding the subject's lock.

    Name the conversation when messages were only added to it: that costs one statement. Name
    none after anything was redacted, deleted or erased.
    """
    if not conversation_id:
        Episode.objects.filter(subject=subject_id, stale=False).update(stale=True)
        prune_entities(subject_id)
        return
    query(
        """INSERT INTO memory_episode (id, created_at, tenant_id, subject_id, conversation_id)
           SELECT gen_random_uuid(), now(), tenant_id, subject_id, id
           FROM memory_conversation WHERE id = %s
           ON CONFLICT (conversation_id) DO UPDATE SET stale = true
           WHERE NOT memory_episode.stale""",
        [conversation_id],
    )
