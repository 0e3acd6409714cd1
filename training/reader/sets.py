"""Which timelines train the reader, which tune what comes after it, and which only score."""

import zlib
from pathlib import Path

from training.reader import changes
from training.reader.corpus import Timeline, read
from training.reader.exchanges import read as read_exchanges

_FOLDER = Path(__file__).parent
_HELD_OUT_EVERY = 8


def training_timelines() -> list[Timeline]:
    return [each for each in _read("corpus") if not _is_held_out(each)]


def held_out_timelines() -> list[Timeline]:
    """The reader never sees them, so its mistakes on them are those that it makes in use."""
    return [each for each in _read("corpus") if _is_held_out(each)]


def snippets(topic: str = "") -> list[Timeline]:
    return [each for each in _read("snippets", topic) if not _is_held_out(each)]


def held_out_snippets() -> list[Timeline]:
    return [each for each in _read("snippets") if _is_held_out(each)]


def exchanges(topic: str = "", *, held_out: bool = False) -> list[Timeline]:
    found = (each for path in _files("exchanges", topic) for each in read_exchanges(path))
    return [each for each in found if _is_held_out(each) == held_out]


def people(*, held_out: bool = False) -> list[changes.Person]:
    found = (each for path in _files("changes") for each in changes.read(path))
    return [each for each in found if _is_held_out(each) == held_out]


def blind_timelines() -> list[Timeline]:
    return _read("blind")


def _read(name: str, topic: str = "") -> list[Timeline]:
    return [timeline for path in _files(name, topic) for timeline in read(path, [])]


def _files(name: str, topic: str = "") -> list[Path]:
    return sorted((_FOLDER / name).glob(f"{topic}*.txt"))


def _is_held_out(example: Timeline | changes.Person) -> bool:
    return zlib.crc32(example.id.encode()) % _HELD_OUT_EVERY == 0
