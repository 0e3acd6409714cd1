"""How each kind of candidate reads in the prompt block."""

from datetime import timedelta

from knowledge.search import Hit
from memory.layers.episodes import Digest
from memory.recall.types import Recollection
from routing.block.instructions import reads_like_an_instruction
from routing.block.packing import Offer
from routing.block.rendering import FLAG, passage_lines, statement_line
from routing.types import Candidate

# Every memory expires some day. Only a near end is worth the model's notice.
_NEAR_EXPIRY = timedelta(days=90)
_SHARED = {"project": "whole project", "tenant": "whole organisation"}


def offer(candidate: Candidate) -> Offer:
    """Also notes on the candidate whether it reads like an instruction."""
    item, write = candidate.item, statement_line
    if isinstance(item, Hit):
        heading = item.heading.removeprefix(item.title).removeprefix(" > ")
        place = [item.title, heading, f"page {item.page}" if item.page else ""]
        text, labels, write = item.text, place, passage_lines
    elif isinstance(item, Recollection):
        text, labels = item.text, _labels(item, dated=candidate.section == "memory")
    elif isinstance(item, Digest):
        text, labels = item.summary, ["past case", f"{item.ended_at:%Y-%m-%d}"]
    else:
        text, labels = item.content, [item.role]
    candidate.flagged = reads_like_an_instruction("\n".join([*labels, text]))
    line = write(text, [*labels, FLAG if candidate.flagged else ""])
    return Offer(candidate.section, line, candidate.essential)


def _labels(item: Recollection, *, dated: bool) -> list[str]:
    labels = [item.type or item.role or "", item.name, _SHARED.get(item.scope, "")]
    if dated:
        labels.append(item.occurred_at.date().isoformat())
    if item.expires_at and item.expires_at - (item.affirmed_at or item.occurred_at) < _NEAR_EXPIRY:
        labels.append(f"until {item.expires_at:%Y-%m-%d %H:%M} UTC")
    if item.status != "active":
        labels.append(f"{item.status}: no longer current")
    if item.unverified:
        labels.append("unverified")
    if item.disputed:
        labels.append("disputed")
    return labels
