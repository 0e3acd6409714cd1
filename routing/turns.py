"""The recent turns of a context call: the caller's history, or else the stored conversation."""

from collections.abc import Sequence
from uuid import UUID

from core.pipeline import run
from memory.recall.excerpts import latest_turns
from memory.recall.search import clean_query
from memory.recall.types import Recollection
from memory.secrets import redact_dialogue
from memory.text.transcripts import without_echo
from routing.router.decision import RecentTurn
from routing.types import Ask, BlockItem

TURNS = 20
TURN_CHARACTERS = 2000
# More than is given, so that a secret is not cut in two before it is found.
_READ_CHARACTERS = TURN_CHARACTERS + 500


def read_dialogue(subject_id: UUID | None, ask: Ask) -> tuple[str, list[BlockItem]]:
    """The query and the turns before it, newest first, all without their secrets.

    It needs the subject's transaction.
    """
    spoken = [t for t in ask.history if t.role in ("user", "assistant") and t.content.strip()]
    if spoken or not (subject_id and ask.conversation):
        # One more than is given, which may be the question that the oldest answers.
        sent = [(turn.role, turn.content[:_READ_CHARACTERS]) for turn in spoken[-TURNS - 1 :]]
        *texts, query = redact_dialogue([*sent, ("user", without_echo(ask.query))])
        turns = [
            RecentTurn(role, _clipped(text)) for (role, _), text in zip(sent, texts, strict=True)
        ]
        candidates = [BlockItem(turn, "turns") for turn in reversed(turns[-TURNS:])]
    else:
        stored = latest_turns(subject_id, ask.conversation, count=TURNS, characters=TURN_CHARACTERS)
        candidates = [BlockItem(turn, "turns") for turn in run(stored)]
        questions = [turn.content for turn in as_history(candidates) if turn.role == "assistant"]
        query = clean_query(ask.query, asked="".join(questions[-1:]))
    # Some agents capture or append the query before they ask about it.
    is_repeated = as_history(candidates[:1]) == [RecentTurn("user", query)]
    return query, candidates[is_repeated:]


def as_history(turns: Sequence[BlockItem]) -> list[RecentTurn]:
    return [
        RecentTurn(item.role or "", item.text) if isinstance(item, Recollection) else item
        for item in (each.item for each in reversed(turns))
        if isinstance(item, Recollection | RecentTurn)
    ]


def _clipped(text: str) -> str:
    return text if len(text) <= TURN_CHARACTERS else f"{text[:TURN_CHARACTERS]} […]"
