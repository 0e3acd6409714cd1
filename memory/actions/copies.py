"""Everywhere that some words stand, for deleting or redacting them. In their transaction."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from core.errors import Invalid
from memory.models import Evidence, Memory, Message
from memory.pipeline.echoes import SECOND_HAND, EchoSearch, every_wording
from memory.pipeline.repeats import repeating
from memory.text.echoes import Telltales, echoes_in, telltales
from memory.visibility import Place


@dataclass(frozen=True)
class WordsInMessage:
    message: Message
    place: Place
    is_echo: bool

    @property
    def id(self) -> str:
        return f"{self.place.message_id}:{self.place.start}"

    @property
    def quote(self) -> str:
        return self.message.content[self.place.start : self.place.end]


@dataclass(frozen=True)
class Copies:
    # In the order in which they were said.
    passages: list[WordsInMessage]
    # Those that go with the words.
    memories: list[Memory]
    # The person's other memories that have some of the words. They stay, with their quotes.
    remaining: list[Memory]
    said: Sequence[Telltales]

    @property
    def places(self) -> list[Place]:
        return [passage.place for passage in self.passages]

    def is_in(self, text: str) -> bool:
        return _holds(text, self.said)


def copies_of_memory(memory: Memory, *, loosely: bool, spare: Collection[str] = ()) -> Copies:
    """`loosely` takes one telling word for an echo, within the conversations that it came from."""
    own = _with_earlier_copy(memory)
    cited = Evidence.objects.filter(memory__in=own).values_list("message_id", "start", "end")
    said = every_wording(memory) if memory.subject_id else []
    search = EchoSearch(memory.subject_id, [each.id for each in own])
    places = [Place(*row) for row in cited]
    echoes = _echoes(search, said, places if loosely else [], only_the_words=False)
    return _copies(memory.subject_id, search, said, places, echoes, own, spare, blanks=loosely)


def copies_of_words(
    message: Message, places: Sequence[Place], *, spare: Collection[str] = ()
) -> Copies:
    words = {message.content[place.start : place.end] for place in places}
    said = [telltales(each) for each in words]
    # A memory that rests on the words does not protect its other quotes of them.
    quoting = {
        memory_id
        for memory_id, start, end in message.evidence.values_list("memory", "start", "end")
        if _touches(Place(message.id, start, end), places)
    }
    search = EchoSearch(message.subject_id, (), ignoring=quoting)
    echoes = _echoes(search, said, places, only_the_words=True)
    return _copies(message.subject_id, search, said, places, echoes, [], spare, blanks=True)


def _echoes(
    search: EchoSearch, said: Sequence[Telltales], near: Sequence[Place], *, only_the_words: bool
) -> list[Place]:
    sources = Message.objects.filter(id__in=[place.message_id for place in near])
    same_chat = Message.objects.filter(conversation__in=sources.values("conversation"))
    among = list(same_chat.values_list("id", flat=True))
    found: list[Place] = []
    for wording in said:
        found += search.places(wording, only_the_words=only_the_words)
        if among:
            found += search.places(wording.loosened(), among=among, only_the_words=only_the_words)
    return _joined(found)


def _copies(
    subject_id: UUID | None,
    search: EchoSearch,
    said: Sequence[Telltales],
    places: Sequence[Place],
    echoes: Sequence[Place],
    own: Sequence[Memory],
    spare: Collection[str],
    *,
    blanks: bool,
) -> Copies:
    found = [(place, False) for place in _joined(places)]
    found += [(echo, True) for echo in echoes if not any(_covers(p, echo) for p in places)]
    messages = Message.objects.select_related("conversation").in_bulk({p[0] for p, _ in found})
    passages = [WordsInMessage(messages[place[0]], place, is_echo) for place, is_echo in found]
    spared = [each for each in passages if each.is_echo and each.id in spare]
    if set(spare) - {each.id for each in spared}:
        raise Invalid("Only an echo that the preview lists now can be spared.", field="spare")
    passages = sorted(
        (each for each in passages if each not in spared),
        key=lambda each: (each.message.occurred_at, each.message.position, each.place.start),
    )

    others = Memory.objects.filter(subject=subject_id, erasing=False).defer("claim")
    theirs = [m for m in others.order_by("stated_at") if m not in own] if subject_id else []
    statements = _statements(subject_id)
    going, staying = [p.place for p in passages], [p.place for p in spared]
    second_hand = [
        memory
        for memory in theirs
        if memory.origin in SECOND_HAND
        and not any(_touches(p, staying) for each in statements.get(memory.id, ()) for p in each)
    ]
    gone = repeating(second_hand, said, search)
    gone |= {
        memory
        for memory in theirs
        if blanks
        and memory.id in statements
        and all(any(_touches(p, going) for p in each) for each in statements[memory.id])
    }
    return Copies(
        passages,
        [*own, *(memory for memory in theirs if memory in gone)],
        [memory for memory in theirs if memory not in gone and _holds(memory.text, said)],
        said,
    )


def _statements(subject_id: UUID | None) -> dict[UUID, list[list[Place]]]:
    """For each memory, every time that it was said: the words, with the question they answered."""
    found: dict[UUID, dict[UUID, list[Place]]] = {}
    rows = Evidence.objects.filter(subject=subject_id)
    for memory_id, answer_id, message_id, start, end in rows.values_list(
        "memory", "answer_id", "message", "start", "end"
    ):
        statement = found.setdefault(memory_id, {}).setdefault(answer_id or message_id, [])
        statement.append(Place(message_id, start, end))
    return {memory_id: list(each.values()) for memory_id, each in found.items()}


def _with_earlier_copy(memory: Memory) -> list[Memory]:
    """A memory that was interrupted by another has an earlier copy with the same words."""
    if not memory.source_id:
        return [memory]
    copies = Memory.objects.filter(
        subject=memory.subject_id, source_id=memory.source_id, text=memory.text
    )
    return [memory, *copies.exclude(id=memory.id)]


def _holds(text: str, said: Iterable[Telltales]) -> bool:
    return any(any(echoes_in(text, wording.loosened())) for wording in said)


def _touches(place: Place, others: Iterable[Place]) -> bool:
    return any(map(place.overlaps, others))


def _covers(outer: Place, inner: Place) -> bool:
    return outer.overlaps(inner) and outer.start <= inner.start and inner.end <= outer.end


def _joined(places: Iterable[Place]) -> list[Place]:
    joined: list[Place] = []
    for place in sorted(places):
        if joined and joined[-1].overlaps(place):
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, place.end))
        else:
            joined.append(place)
    return joined
