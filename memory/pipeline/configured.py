"""The extractor and the judge that the settings choose."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from core.errors import Unavailable
from memory.conflicts.trained import TrainedJudge
from memory.conflicts.types import Judge, Statement
from memory.reader.builtin import BuiltinExtractor
from memory.reader.claims import Claim
from memory.reader.types import Extractor, Turn


class Readers(NamedTuple):
    extractor: Extractor
    judge: Judge


def configured_readers() -> Readers:
    return _readers(
        settings.KITHBASE_EXTRACTOR,
        settings.KITHBASE_EXTRACTOR_URL,
        settings.KITHBASE_EXTRACTOR_API_KEY,
        settings.KITHBASE_EXTRACTOR_TIMEOUT,
        settings.KITHBASE_EXTRACTOR_TEMPERATURE,
    )


def load_builtin_readers() -> None:
    """Their models load when first used, so read and judge a sample."""
    if settings.KITHBASE_EXTRACTOR != "builtin":
        return
    (extractor, judge), now = configured_readers(), timezone.now()
    turns = [Turn(text, "user", text, now) for text in ("I live in Oslo.", "I moved to Rome.")]
    said = [
        Statement(each.text, each.type, now, Claim.from_json(each.claim))
        for each in extractor.extract(turns).candidates
    ]
    if pairs := list(pairwise(said)):
        judge.judge(pairs)


@cache
def _readers(name: str, url: str, api_key: str, timeout: float, temperature: float) -> Readers:
    if name == "builtin":
        return Readers(BuiltinExtractor(), TrainedJudge())
    provider, _, model = name.partition(":")
    if provider != "openai" or not model:
        raise Unavailable('KITHBASE_EXTRACTOR must be "builtin" or "openai:MODEL".')
    if not url:
        raise Unavailable("KITHBASE_EXTRACTOR names a model, so set KITHBASE_EXTRACTOR_URL.")
    # Only those who use it pay for the SDK's import.
    from memory.conflicts.llm import LLMJudge
    from memory.reader.endpoint import Endpoint
    from memory.reader.llm import LLMExtractor

    endpoint = Endpoint(
        url=url, model=model, api_key=api_key, timeout=timeout, temperature=temperature
    )
    return Readers(LLMExtractor(endpoint), LLMJudge(endpoint))
