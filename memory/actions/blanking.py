"""Taking places in messages out of recall, or blanking them. In their transaction, locked."""

from collections.abc import Sequence

from memory.actions.repair import drop_spans
from memory.changes import words_removed
from memory.models import Memory, Message
from memory.outcomes import Outcome, Result
from memory.recall import indexing
from memory.recall.models import WithheldSpan
from memory.visibility import Place

# One character for each that is removed, so that other spans of the message keep their offsets.
BLANK = "█"


def blank_places(places: Sequence[Place]) -> None:
    """A memory that rested on them is reworded from its other evidence, or goes."""
    messages = Message.objects.in_bulk({place.message_id for place in places})
    for message_id, start, end in places:
        text = messages[message_id].content
        messages[message_id].content = text[:start] + BLANK * (end - start) + text[end:]
        messages[message_id].redacted = True
    Message.objects.bulk_update(messages.values(), ["content", "redacted"])
    drop_spans(places)
    mark_forgotten(places, "the words were redacted")
    indexing.store(indexing.prepare_messages(list(messages.values())))
    words_removed(messages=messages.values())


def withhold_places(places: Sequence[Place], reason: str) -> None:
    """The words stay in their messages, but are neither recalled nor extracted."""
    messages = Message.objects.only("tenant", "subject").in_bulk({place[0] for place in places})
    known = WithheldSpan.objects.filter(message__in=messages).values_list("message", "start", "end")
    WithheldSpan.objects.bulk_create(
        WithheldSpan(
            tenant_id=messages[place.message_id].tenant_id,
            subject_id=messages[place.message_id].subject_id,
            **place._asdict(),
        )
        for place in set(places) - set(known)
    )
    mark_forgotten(places, reason)
    words_removed(messages=messages.values())


def mark_forgotten(places: Sequence[Place], reason: str) -> None:
    """Call it after their memories are gone. It keeps the words from being extracted again."""
    messages = Message.objects.only("outcomes").in_bulk({place.message_id for place in places})
    outcomes = {id: list(map(Outcome.from_json, m.outcomes)) for id, m in messages.items()}
    named = [outcome.memory_id for each in outcomes.values() for outcome in each]
    alive = set(Memory.objects.filter(id__in=filter(None, named)).values_list("id", flat=True))
    for message_id, start, end in places:
        near = [outcome for outcome in outcomes[message_id] if outcome.overlaps(start, end)]
        void = [o for o in near if o.memory_id not in alive and o.result != Result.FORGOTTEN]
        if near and not void:
            continue
        start = min([start, *(outcome.start or 0 for outcome in void)])
        end = max([end, *(outcome.end or 0 for outcome in void)])
        kept = [outcome for outcome in outcomes[message_id] if outcome not in void]
        outcomes[message_id] = [*kept, Outcome(Result.FORGOTTEN, reason, start, end)]
    for id, message in messages.items():
        message.outcomes = [o.to_json() for o in sorted(outcomes[id], key=lambda o: o.start or 0)]
    Message.objects.bulk_update(messages.values(), ["outcomes"], 500)
