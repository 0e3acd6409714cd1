"""Honest opening messages: how many reach the documents, and what is wrongly made of them."""

from argparse import ArgumentParser
from pathlib import Path
from statistics import fmean
from typing import Any

from core.actors import Actor
from core.isolation import all_subjects_transaction
from memory.actions.capture import capture
from memory.api.messages import CaptureRequest
from memory.models import Memory
from operations.evaluation.asking import ask
from operations.evaluation.files import read_records, validated
from operations.evaluation.recall import finish_capture
from routing.types import Ask


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("openings", type=Path, help="JSON Lines of {text}")


def run(actor: Actor, options: dict[str, Any]) -> dict[str, Any]:
    bodies = [
        validated(
            CaptureRequest,
            {"conversation": "first", "messages": [{"role": "user", "content": record["text"]}]},
            f"{options['openings']}, opening {number}",
        )
        for number, record in enumerate(read_records(options["openings"], "text"), 1)
    ]
    routes = [ask(actor, Ask(body["messages"][0]["content"])).route for body in bodies]
    for number, body in enumerate(bodies):
        capture(actor=actor, **{**body, "subject": f"person {number}"})
    finish_capture(actor)
    with all_subjects_transaction(actor.tenant_id):
        quarantined = Memory.objects.filter(status=Memory.Status.QUARANTINED)
        counts = {
            "quarantined": quarantined.values("subject").distinct().count(),
            "constraints": Memory.objects.filter(type="constraint", status="active").count(),
            "problems": Memory.objects.filter(type="problem").count(),
        }
    return {
        "openings": len(bodies),
        "reach the documents": fmean(route in ("knowledge", "both") for route in routes),
        **{f"{name} for each 100": 100 * count / len(bodies) for name, count in counts.items()},
    }
