"""The router: how often it is exactly right, and how often it skips no store that was needed."""

from argparse import ArgumentParser
from pathlib import Path
from statistics import fmean
from typing import Any

from core.actors import Actor
from core.errors import Invalid, Unavailable
from operations.evaluation.files import read_records, validated
from routing.api.context import ContextRequestSerializer, read_history
from routing.context import build_context
from routing.router.decision import ROUTES
from routing.types import Ask


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("cases", type=Path, help="JSON Lines of {query, history?, route}")


def run(actor: Actor, options: dict[str, Any]) -> dict[str, Any]:
    cases = read_records(options["cases"], "query", "route")
    pairs = []
    for number, case in enumerate(cases, 1):
        place = f"{options['cases']}, case {number}"
        if case["route"] not in ROUTES:
            raise Invalid(f"{place}: the route must be one of {', '.join(ROUTES)}.")
        body = {"query": case["query"], "history": case.get("history") or []}
        body = validated(ContextRequestSerializer, body, place)
        history = read_history(body["history"])
        context = build_context(actor=actor, ask=Ask(body["query"], history=history))
        if "router" in context.degraded:
            raise Unavailable("The router is unavailable, so scores would mislead.")
        pairs.append((case["route"], context.route))
    figures: dict[str, Any] = {
        "cases": len(pairs),
        "exact": fmean(wanted == chosen for wanted, chosen in pairs),
        "no needed store skipped": fmean(
            wanted == "none" or chosen in (wanted, "both") for wanted, chosen in pairs
        ),
    }
    for route in sorted({wanted for wanted, _ in pairs}):
        figures[f"exact, {route}"] = fmean(got == route for wanted, got in pairs if wanted == route)
    return figures
