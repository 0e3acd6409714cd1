"""How everything derived from a person's words learns that they have changed.

Call these in the transaction that made the change, under the subject's lock.
"""

from collections.abc import Iterable
from uuid import UUID

from django.dispatch import Signal

from core.database import query
from core.models import StoredResponse
from memory.entities.mentions import prune_entities
from memory.models import Episode, Memory, Message

# For higher apps that keep copies. Sent with `tenant_id`, `memory_ids`, `message_ids` and
# `speaker_ids`, who are the subjects of those messages.
text_removed = Signal()


def messages_added(conversation_id: UUID) -> None:
    query(
        """INSERT INTO memory_episode (id, created_at, tenant_id, subject_id, conversation_id)
           SELECT gen_random_uuid(), now(), tenant_id, subject_id, id
           FROM memory_conversation WHERE id = %s
           ON CONFLICT (conversation_id) DO UPDATE SET stale = true
           WHERE NOT memory_episode.stale""",
        [conversation_id],
    )


def evidence_changed(*, subject_id: UUID) -> None:
    """After a change that leaves no copies to remove, such as a verdict or a merge."""
    Episode.objects.filter(subject=subject_id, stale=False).update(stale=True)
    prune_entities(subject_id)


def words_removed(*, memories: Iterable[Memory] = (), messages: Iterable[Message] = ()) -> None:
    """The one call after deleting, blanking or withholding these. It removes every copy."""
    memories, messages = list(memories), list(messages)
    rows: list[Memory | Message] = [*memories, *messages]
    if not rows:
        return
    memory_ids, speaker_ids = [each.id for each in memories], {m.subject_id for m in messages}
    if memories:
        StoredResponse.objects.filter(body__id__in=list(map(str, memory_ids))).delete()
    text_removed.send(
        Memory,
        tenant_id=rows[0].tenant_id,
        memory_ids=memory_ids,
        message_ids=[each.id for each in messages],
        speaker_ids=speaker_ids,
    )
    for subject_id in filter(None, {each.subject_id for each in rows}):
        if subject_id in speaker_ids:
            evidence_changed(subject_id=subject_id)
        else:
            prune_entities(subject_id)
