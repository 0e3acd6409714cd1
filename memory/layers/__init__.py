"""What is derived from messages and memories: fields, cases, episodes, the log and the profile."""

from memory.layers.cases import Case, cases_of, open_problems
from memory.layers.episodes import Digest, digests, episodes_of, recent_episodes, refresh_episodes
from memory.layers.fields import FieldValue, current_fields
from memory.layers.log import recent_log
from memory.layers.profile import SECTIONS, build_profile
from memory.layers.reading import reading_layer

__all__ = [
    "SECTIONS",
    "Case",
    "Digest",
    "FieldValue",
    "build_profile",
    "cases_of",
    "current_fields",
    "digests",
    "episodes_of",
    "open_problems",
    "reading_layer",
    "recent_episodes",
    "recent_log",
    "refresh_episodes",
]
