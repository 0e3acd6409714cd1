"""Noting where else the words of a memory stand, once that memory is out of use.

Everything here runs in the subject's transaction, under their lock.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache, partial
from uuid import UUID

from django.db.models import QuerySet

from core.database import array_literal, query
from core.rows import insert_rows, select_rows
from memory.models import Echo, Memory, Message
from memory.out_of_use import ONLY_REPEATS
from memory.reader.types import CASE_STEPS
from memory.text.echoes import (
    HALF,
    NEARLY_ALL,
    Telltales,
    Vocabulary,
    echoes_in,
    telltales,
    words_of,
)
from memory.text.spellings import any_spelling
from memory.visibility import Place, is_withheld

# These memories are made of the agent's words or our own, and so can be echoes themselves.
SECOND_HAND = (Memory.Origin.AGENT, Memory.Origin.INFERRED)
# Later than this after a change, whoever names the old value knows that it is old.
_AFTERWARDS = timedelta(hours=1)
# "Email" and "English" are said of much else.
_EVERYDAY_VALUES = ("channel", "language")
_BY_ID = "WHERE id = ANY(%s)"


class EchoSearch:
    """What the person's other memories say is no echo, in their own words or in anyone's."""

    def __init__(
        self,
        subject_id: UUID | None,
        own: Collection[UUID],
        *,
        ignoring: Collection[UUID] = (),
        only_others: bool = False,
    ) -> None:
        """With `only_others`, that holds only for their memories about other people."""
        self._subject_id, self._own, self._only_others = subject_id, own, only_others
        self._excluded = [*own, *ignoring]

    def rivals(self, said: Telltales) -> list[Telltales]:
        likely = self._others().filter(text__iregex="|".join(map(any_spelling, said.word_parts)))
        near = [m for m in likely.defer("claim") if any(map(said.key_of, words_of(m.text)))]
        return [told_by(memory, memory.text, memory.value) for memory in near]

    def places(
        self,
        said: Telltales,
        instead: Telltales | None = None,
        *,
        until: datetime | None = None,
        among: Sequence[UUID] | None = None,
        only_the_words: bool = False,
    ) -> Iterator[Place]:
        if not (rows := self._messages(said, until, among) if said.weights else []):
            return
        cited = self._others().filter(id__in={id for row in rows for id in row[2] or ()})
        spoken_for = {*self._own, *cited.values_list("id", flat=True)}
        search = partial(echoes_in, said=said, instead=instead, only_the_words=only_the_words)
        # Rivals can only rule an echo out, so they are not read before one is found.
        rivals = cache(partial(self.rivals, said))
        for message_id, content, quoted, starts, ends in rows:
            # What a memory rests on has its own mark, and must not take its neighbours along.
            for memory_id, start, end in zip(quoted or (), starts or (), ends or (), strict=True):
                if memory_id in spoken_for:
                    content = content[:start] + "\n" * (end - start) + content[end:]
            if any(search(content)):
                yield from (Place(message_id, *each) for each in search(content, rivals=rivals()))

    def _others(self) -> QuerySet[Memory]:
        believed = Memory.objects.filter(subject=self._subject_id, status__in=Memory.BELIEVED)
        others = believed.exclude(origin__in=SECOND_HAND).exclude(id__in=self._excluded)
        return others.filter(about_other=True) if self._only_others else others

    def _messages(
        self, said: Telltales, until: datetime | None, among: Sequence[UUID] | None
    ) -> list[tuple]:
        likely = "subject_id = %(subject)s AND content ~* %(pattern)s"
        pattern = "|".join(map(any_spelling, said.spellings)) if among is None else ""
        return query(
            f"""SELECT id, content, e.* FROM memory_message m, LATERAL (
                    SELECT array_agg(memory_id), array_agg(start), array_agg("end")
                    FROM memory_evidence WHERE message_id = m.id) e
                WHERE {likely if among is None else "id = ANY(%(among)s::uuid[])"}
                  AND NOT erasing
                  AND occurred_at <= coalesce(%(until)s::timestamptz, 'infinity')""",
            {
                "subject": self._subject_id,
                "among": array_literal(among or ()),
                "until": until,
                "pattern": pattern,
            },
        )


def note_echoes(memories: Iterable[Memory]) -> None:
    """Call it after memories changed. Rows that are no longer needed do no harm, and go now."""
    if due := [memory for memory in memories if memory.subject_id and _may_be_echoed(memory)]:
        Echo.objects.filter(memory__in=due).delete()
        insert_rows([echo for memory in due for echo in _echoes(memory)], ignore_conflicts=True)


def note_later_echoes(messages: Sequence[Message]) -> None:
    """For one person's messages, which arrived or were read after memories went out of use."""
    rows = query(
        """SELECT id, text, value, bool_or(corrected) FROM (
               SELECT id, text, value, erasing, false AS corrected FROM memory_memory
               WHERE subject_id = %(subject)s AND status NOT IN ('active', 'superseded')
                 AND (status <> 'expired' OR valid_to = valid_from)
               UNION ALL
               SELECT id, text, value, erasing, false FROM memory_memory
               WHERE subject_id = %(subject)s AND superseded_at >= %(since)s
               UNION ALL
               SELECT m.*, true FROM memory_memoryrevision r, LATERAL (
                   SELECT id, text, value, erasing FROM memory_memory
                   WHERE id = r.memory_id OFFSET 0) m
               WHERE r.subject_id = %(subject)s AND action = 'correct') due
           WHERE NOT erasing GROUP BY id, text, value""",
        {
            "subject": messages[0].subject_id,
            "since": min(each.occurred_at for each in messages) - _AFTERWARDS,
        },
    )
    if not rows:
        return
    heard = Vocabulary(message.content for message in messages)
    ids = [id for id, text, value, corrected in rows if corrected or heard.may_repeat(text, value)]
    reworded = {id for id, *_, corrected in rows if corrected}
    due = [
        memory
        for memory in (select_rows(Memory, _BY_ID, [ids], defer=("claim",)) if ids else ())
        # What all the words together do not repeat, no sentence does.
        if memory.id in reworded
        or not is_withheld(memory)
        or told_by(memory, memory.text, memory.value).fit(heard.words)
    ]
    if due:
        among = [message.id for message in messages]
        Echo.objects.filter(memory__in=due, message__in=among).delete()
        insert_rows([echo for each in due for echo in _echoes(each, among)], ignore_conflicts=True)


def every_wording(memory: Memory) -> list[Telltales]:
    wordings = dict(earlier_wordings(memory)) | {memory.text: memory.value}
    return [told_by(memory, text, value) for text, value in wordings.items()]


def earlier_wordings(memory: Memory) -> list[tuple[str, str]]:
    """Each text that it was corrected from, with the value that the text gave."""
    if memory.revision == 1:
        return []
    corrections = memory.revisions.filter(action="correct", previous__has_key="text")
    changes = corrections.values_list("previous", flat=True)
    return [
        (each["text"], each.get("value", "")) for each in changes if each["text"] != memory.text
    ]


def told_by(memory: Memory, text: str, value: str, unless_in: str = "") -> Telltales:
    if value and memory.field not in _EVERYDAY_VALUES:
        return telltales(value, unless_in=unless_in, is_value=True)
    # The steps of a case all name its order or its ticket, without repeating each other.
    needed = NEARLY_ALL if memory.type in CASE_STEPS or value else HALF
    return telltales(text, unless_in=unless_in, needed=needed)


def _may_be_echoed(memory: Memory) -> bool:
    return memory.status == Memory.Status.SUPERSEDED or is_withheld(memory) or memory.revision > 1


def _echoes(memory: Memory, among: Sequence[UUID] | None = None) -> Iterator[Echo]:
    def echo(place: Place, *, outdated: bool = False) -> Echo:
        owner = {"tenant_id": memory.tenant_id, "subject_id": memory.subject_id, "memory": memory}
        return Echo(**owner, **place._asdict(), outdated=outdated)

    if memory.status_reason == ONLY_REPEATS:
        return
    if is_withheld(memory):
        search = EchoSearch(memory.subject_id, [memory.id])
        for said in every_wording(memory):
            yield from map(echo, search.places(said, among=among))
        return
    own = [memory.id, *filter(None, [memory.superseded_by_id])]
    search = EchoSearch(memory.subject_id, own, only_others=True)
    for text, value in earlier_wordings(memory):
        said = told_by(memory, text, value, unless_in=memory.text)
        instead = told_by(memory, memory.text, memory.value, unless_in=text)
        yield from (echo(each, outdated=True) for each in search.places(said, instead, among=among))
    if memory.superseded_at and memory.type != Memory.Type.PROBLEM:
        successor = Memory.objects.filter(id__in=own[1:]).values_list("text", "value")
        text, value = successor.first() or ("", "")
        said = told_by(memory, memory.text, memory.value, unless_in=value or text)
        instead = told_by(memory, text, value, unless_in=memory.text)
        until = memory.superseded_at + _AFTERWARDS
        yield from map(echo, search.places(said, instead, until=until, among=among))
