"""Choosing what fits the budget."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from routing.block.rendering import SECTIONS, Section, cited, render, section_text
from routing.block.tokens import estimate_tokens

_WRAPPING = {name: estimate_tokens(section_text(name, []) + "\n") for name in SECTIONS}
_FIRST_CLAIM = 300
_CITATION = estimate_tokens(cited(99, ""))


@dataclass(frozen=True)
class Offer:
    section: Section
    text: str
    # A standing constraint: placed before anything else, even past its section's budget.
    essential: bool = False


@dataclass(frozen=True)
class Block:
    prompt: str
    tokens: int
    # Positions among the offers, in their order.
    taken: list[int]
    omitted: dict[Section, int]


def pack(
    offers: Sequence[Offer],
    *,
    budgets: Mapping[Section, int],
    max_tokens: int | None,
    notices: Sequence[str] = (),
) -> Block:
    """Fill each section best first. Turns are offered newest first, and shown oldest first.

    `max_tokens` is shared in the proportions of `budgets`; what one section leaves, another gets.
    """
    total = sum(budgets.values()) if max_tokens is None else max_tokens
    room = total - estimate_tokens(render({}, notices))
    costs = [
        estimate_tokens(offer.text) + 1 + _CITATION * (offer.section == "knowledge")
        for offer in offers
    ]
    taken: set[int] = set()
    used: Counter[Section] = Counter()

    def fill(limits: Mapping[Section, float], *, essential: bool) -> None:
        gap_in_turns = False
        for index, offer in enumerate(offers):
            section = offer.section
            if index in taken or offer.essential != essential:
                continue
            cost = costs[index] + (0 if used[section] else _WRAPPING[section])
            fits = used[section] + cost <= limits[section] and used.total() + cost <= room
            gap_in_turns |= section == "turns" and not fits
            if fits and not (section == "turns" and gap_in_turns):
                taken.add(index)
                used[section] += cost

    scale = 1 if max_tokens is None else room / (sum(budgets.values()) or 1)
    shares = {name: budgets[name] * scale for name in SECTIONS}
    unlimited = {name: room if budgets[name] else 0 for name in SECTIONS}
    # However many constraints there are, they leave room for what the query is about.
    fill(
        {name: min(unlimited[name], max(room / 3, _FIRST_CLAIM)) for name in SECTIONS},
        essential=True,
    )
    fill(
        {name: max(shares[name], used[name] + shares[name] / 2) for name in SECTIONS},
        essential=False,
    )
    fill(unlimited, essential=True)
    if max_tokens is not None:
        fill(unlimited, essential=False)

    order = sorted(taken)
    texts = {
        name: [offers[i].text for i in order if offers[i].section == name] for name in SECTIONS
    }
    offered = Counter(offer.section for offer in offers)
    omitted = {name: offered[name] - len(texts[name]) for name in SECTIONS}
    if room < 0 or not (taken or notices):
        return Block("", 0, [], omitted)
    texts["turns"].reverse()
    return Block(render(texts, notices), total - room + used.total(), order, omitted)
