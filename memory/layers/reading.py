"""The one door through which callers read a person's layers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from core.actors import Actor
from memory.layers.episodes import refresh_episodes
from memory.models import Subject
from memory.visibility import reading_about

Layer = Literal["profile", "episodes", "log", "cases", "entities"]


@contextmanager
def reading_layer(actor: Actor, subject: str | None, layer: Layer) -> Iterator[Subject | None]:
    """Open the person's transaction, with the layer up to date. None if there is nobody."""
    with reading_about(actor, subject, f"{layer}.read") as person:
        if person and layer in ("episodes", "log"):
            refresh_episodes(person.id)
        yield person
