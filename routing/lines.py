"""How each kind of candidate reads in the prompt block."""

from collections.abc import Sequence
from datetime import timedelta

from knowledge.search import Hit
from memory.layers import Digest
from memory.recall.types import Recollection
from memory.visibility import NAMES_OUTDATED
from routing.block.instructions import reads_like_an_instruction
from routing.block.packing import Offer
from routing.block.rendering import FLAG, passage_lines, statement_line
from routing.router.decision import RecentTurn
from routing.types import BlockItem

# Every memory expires some day. Only a near end is worth the model's notice.
_NEAR_EXPIRY = timedelta(days=90)
_SHARED = {"project": "whole project", "tenant": "whole organisation"}
# Other types show in the words themselves.
_TYPES = {"constraint": "constraint", "promise": "agent's promise", "solution": "solved"}
_ROLES = {"assistant": "agent"}
# These stay the agent's after staff have confirmed or corrected them.
_DEEDS = ("action", "promise")


def offers(candidates: Sequence[BlockItem]) -> list[Offer]:
    """Also notes on each candidate whether it reads like an instruction."""
    place = {id(each): n for n, each in enumerate(candidates)}
    said = [each.item for each in candidates if isinstance(each.item, Recollection)]
    with_names = len({each.name for each in said if each.name and not _is_agents(each)}) > 1
    turns = [(n, each.item) for n, each in enumerate(candidates) if each.section == "turns"]
    found = []
    for each in candidates:
        text, labels = _worded(each, with_names=with_names)
        each.flagged = reads_like_an_instruction("\n".join([*labels, text]))
        write = passage_lines if each.section == "knowledge" else statement_line
        line = write(text, [*labels, FLAG if each.flagged else ""])
        if each.section != "memory":
            found.append(Offer(each.section, line))
            continue
        brings = tuple(place[id(other)] for other in each.brings if id(other) in place)
        repeats = next((n for n, turn in turns if _holds(turn, each.item)), None)
        found.append(Offer("memory", line, each.standing, brings, repeats, *_position(each)))
    return found


def _worded(candidate: BlockItem, *, with_names: bool) -> tuple[str, list[str]]:
    item = candidate.item
    if isinstance(item, Hit):
        heading = item.heading.removeprefix(item.title).removeprefix(" > ")
        page = f"page {item.page}" if item.page else ""
        return item.text, [item.title, heading, page, item.source_url]
    if isinstance(item, Digest):
        return item.summary, ["past case"]
    if isinstance(item, RecentTurn):
        return item.content, [item.role]
    name = item.name if with_names and not _is_agents(item) else ""
    if candidate.section == "turns":
        return item.text, [item.role or "", name, *_warnings(item)]
    labels = [name, _SHARED.get(item.scope, ""), candidate.note, *_warnings(item)]
    if candidate.as_field:
        return item.value, [item.field, *labels]
    kind = _TYPES.get(item.type or "", "" if name else _speaker(item))
    return item.text, [kind, *labels]


def _speaker(item: Recollection) -> str:
    if item.role:
        return _ROLES.get(item.role, item.role)
    return "agent" if _is_agents(item) else "user" if item.source_id else "note"


def _is_agents(item: Recollection) -> bool:
    return item.origin == "agent" or item.type in _DEEDS or item.role not in (None, "user")


def _warnings(item: Recollection) -> list[str]:
    labels = []
    if item.status != "active":
        labels.append("superseded: since solved" if item.type == "problem" else item.status)
    elif item.challenged:
        labels.append("disputed: may be superseded")
    elif item.disputed:
        labels.append("disputed")
    elif item.repeats_outdated:
        labels.append(NAMES_OUTDATED)
    ends = item.expires_at if item.status == "active" else None
    if ends and ends - (item.affirmed_at or item.occurred_at) < _NEAR_EXPIRY:
        labels.append(f"until {ends:%Y-%m-%d %H:%M} UTC")
    return [*labels, "unverified" if item.unverified else ""]


def _position(candidate: BlockItem) -> tuple[tuple[float, ...], str]:
    """Fields lead, with no date. The rest stand under their days, as they were said."""
    item = candidate.item
    if candidate.as_field or not isinstance(item, Recollection | Digest):
        return (), ""
    if isinstance(item, Digest):
        return (item.ended_at.timestamp(),), f"{item.ended_at:%Y-%m-%d}:"
    start = item.evidence[0].start if item.evidence else 0
    return (item.occurred_at.timestamp(), *candidate.place, start), f"{item.occurred_at:%Y-%m-%d}:"


def _holds(turn: object, item: object) -> bool:
    """Whether a recent turn already says what a line of memory would."""
    if not isinstance(item, Recollection):
        return False
    said = turn.content if isinstance(turn, RecentTurn) else getattr(turn, "text", "")
    quotes = [quote.quote for quote in item.evidence[:1]]
    is_source = getattr(turn, "id", None) in (item.id, item.source_id or item.id)
    # A short answer can be part of any turn, and a corrected memory is no longer its quote.
    return (
        bool(quotes)
        and quotes[0] in said
        and quotes[0] in item.text
        and (is_source or quotes[0] == said or len(quotes[0]) > 20)
    )
