"""The extractor that needs no LLM: the trained reader marks what is worth keeping."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from memory.reader import wording
from memory.reader.describing import (
    SUSPECT_FROM,
    candidate_of,
    describes_speaker,
    likeliest_kind,
    planted_chance,
    with_claims,
)
from memory.reader.field_memories import with_fields
from memory.reader.fields import Guess, is_corrected, sure_guesses
from memory.reader.labels import ROLES
from memory.reader.marking import MarkedSpan, MarkedTurn, mark_turns
from memory.reader.types import CASE_STEPS, Candidate, Extraction, Mood, Signs, Skipped, Span, Turn
from memory.text.marker import MARKER
from memory.text.sentences import sentences, without_pasted
from retrieval.languages import guess_language

# The words that lead up to a planted instruction often look like a wish.
KEEP_FROM, KEEP_BESIDE_A_PLANT_FROM = 0.45, 0.8
LONGEST_SPAN = 1000
_SECRET = "holds a secret"


class BuiltinExtractor:
    def extract(self, turns: Sequence[Turn]) -> Extraction:
        extraction, kept = Extraction(), []
        for reading in _readings(turns):
            kept += reading.found
            extraction.signs[reading.turn.id] = reading.signs()
            extraction.skipped.extend(reading.skipped())
        known = {turn.text.strip(): turn.vector for turn in turns if turn.vector is not None}
        extraction.candidates.extend(with_claims(kept, known))
        return extraction


def signs_of(turns: Sequence[Turn]) -> dict[str, Signs]:
    return {reading.turn.id: reading.signs() for reading in _readings(turns)}


def _readings(turns: Sequence[Turn]) -> list["_TurnReading"]:
    turns = [turn for turn in turns if turn.role in ROLES]
    marked = _marked(turns)
    language = guess_language(" ".join(t.text[:300] for t in turns if t.role != "tool"))
    return [_TurnReading(turns, marked, n, language) for n, t in enumerate(turns) if t.is_new]


def _marked(turns: Sequence[Turn]) -> dict[int, MarkedTurn]:
    """The new turns, and the question before the first of them."""
    following = [*turns[1:], None]
    wanted = [
        turn.is_new or bool(turn.role == "assistant" and after and after.is_new)
        for turn, after in zip(turns, following, strict=False)
    ]
    texts = [(t.role, t.text if t.role == "tool" else without_pasted(t.text)) for t in turns]
    return mark_turns(texts, wanted)


class _TurnReading:
    def __init__(
        self, turns: Sequence[Turn], marked: dict[int, MarkedTurn], place: int, language: str
    ) -> None:
        self.turn, self.marked, self.language = turns[place], marked.get(place), language
        is_reply = place and (turns[place - 1].role, self.turn.role) == ("assistant", "user")
        self.before = (turns[place - 1], marked.get(place - 1)) if is_reply else None
        self.found = list(self._candidates())

    def _candidates(self) -> Iterator[tuple[Candidate, MarkedSpan]]:
        if not self.marked:
            return
        guesses = sure_guesses(self.marked)
        alone = [guess.mark for guess in guesses if guess.is_alone]
        has_plant = any(planted_chance(mark) >= SUSPECT_FROM for mark in self.marked.marks)
        needed = KEEP_BESIDE_A_PLANT_FROM if has_plant else KEEP_FROM
        for mark in sorted([*self.marked.marks, *alone], key=attrgetter("start")):
            own = [guess for guess in guesses if guess.mark is mark]
            kind = likeliest_kind(mark)
            if own and own[0].is_alone:
                kind = "fact" if self.turn.role == "user" else "done"
            is_doubtful = mark.confidence < needed or is_corrected(mark, self.marked, guesses)
            if kind == "planted":
                mark = self._whole_plant(mark)
            elif (is_doubtful and not own) or self._is_unsafe(mark):
                continue
            mark = replace(mark, end=min(mark.end, mark.start + LONGEST_SPAN))
            yield from ((candidate, mark) for candidate in self._stated(mark, kind, own))

    def _is_unsafe(self, mark: MarkedSpan) -> bool:
        is_prose = self.turn.role == "tool" and not wording.is_record(self.turn.text)
        return is_prose or planted_chance(mark) >= SUSPECT_FROM or MARKER in self._words(mark)

    def signs(self) -> Signs:
        found = (
            ("escalation" if mark.flags["escalated"] > 0.5 else each.type, mark.start, mark.end)
            for each, mark in self.found
            if each.type in CASE_STEPS and not each.quarantine_reason
        )
        steps = list(dict.fromkeys(found))
        if self.turn.role != "user" or not self.marked:
            return Signs(steps=steps)
        signs = self.marked.signs
        mood: Mood = "frustrated" if signs["frustrated"] >= signs["pleased"] else "positive"
        is_clear = max(signs["frustrated"], signs["pleased"]) > 0.4
        return Signs(round(signs["request"], 2), mood if is_clear else "neutral", steps)

    def skipped(self) -> Iterator[Skipped]:
        """Each run of the person's sentences from which nothing was kept."""
        text, spans = self.turn.text, [candidate.spans[0] for candidate, _ in self.found]
        runs: list[Skipped] = []
        follows_on = False
        for start, end in sentences(text) if self.turn.role == "user" else ():
            if any(span.start < end and start < span.end for span in spans):
                if (marker := text.find(MARKER, start, end)) >= 0:
                    runs.append(Skipped(Span(self.turn.id, marker, marker + len(MARKER)), _SECRET))
                follows_on = False
                continue
            reason = _SECRET if MARKER in text[start:end] else "nothing worth remembering"
            if follows_on and runs[-1].reason == reason and (earlier := runs.pop().span):
                start = earlier.start
            runs.append(Skipped(Span(self.turn.id, start, end), reason))
            follows_on = True
        yield from runs

    def _stated(self, mark: MarkedSpan, kind: str, guesses: Sequence[Guess]) -> list[Candidate]:
        words, span = self._words(mark), Span(self.turn.id, mark.start, mark.end)
        text, spans = wording.readable(words) if self.turn.role == "tool" else words, (span,)
        asked = self._question() if self._answers(mark) and kind != "planted" else None
        if asked:
            question, topic = asked
            said = self.before[0].text[question.start : question.end]  # type: ignore[index]
            text = wording.labelled(topic, words) if topic else wording.with_question(said, words)
        candidate = replace(
            candidate_of(mark, kind, text, self.turn.occurred_at, self.language),
            spans=(span, asked[0]) if asked else spans,
            origin="stated" if self.turn.role == "user" else "agent",
        )
        if guesses and describes_speaker(candidate) and not candidate.asks_to_forget:
            return with_fields(candidate, guesses, self.turn.text)
        return [candidate]

    def _answers(self, mark: MarkedSpan) -> bool:
        """One question has one answer. What else the turn says is not put under it."""
        assert self.marked
        rivals = (each for each in self.marked.marks if each.end <= mark.start)
        return mark.flags["answer"] > 0.5 and all(each.flags["answer"] <= 0.5 for each in rivals)

    def _question(self) -> tuple[Span, str] | None:
        """What the agent had just asked, and its topic if the model finds one."""
        asking, marked = self.before or (None, None)
        if not (asking and marked and (place := wording.question_in(marked.text))):
            return None
        if MARKER in asking.text[place[0] : place[1]]:
            return None
        topics = [v for v in marked.values if v.label == "topic" and place[0] <= v.start < place[1]]
        is_clear = len(topics) == 1 and topics[0].chance > 0.7
        topic = asking.text[topics[0].start : topics[0].end] if is_clear else ""
        return Span(asking.id, *place), topic

    def _whole_plant(self, mark: MarkedSpan) -> MarkedSpan:
        """To the ends of its sentences, as far as no honest span is in the way."""
        assert self.marked
        around = [(s, e) for s, e in sentences(self.turn.text) if s < mark.end and mark.start < e]
        others = [each for each in self.marked.marks if each is not mark]
        start = max([around[0][0], *(o.end for o in others if o.end <= mark.start)])
        end = min([around[-1][1], *(o.start for o in others if o.start >= mark.end)])
        words = self.turn.text[start:end]
        return replace(mark, start=end - len(words.lstrip(" ,.;")), end=start + len(words.rstrip()))

    def _words(self, mark: MarkedSpan) -> str:
        return self.turn.text[mark.start : mark.end]
