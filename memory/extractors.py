"""The extractor that the settings choose."""

from functools import cache

from django.conf import settings

from core.errors import Unavailable
from memory.extraction.types import Extractor


def configured_extractor() -> Extractor:
    return _extractor(
        settings.KITHBASE_EXTRACTOR,
        settings.KITHBASE_EXTRACTOR_URL,
        settings.KITHBASE_EXTRACTOR_API_KEY,
        settings.KITHBASE_EXTRACTOR_TIMEOUT,
    )


@cache
def _extractor(name: str, url: str, api_key: str, timeout: float) -> Extractor:
    if name == "builtin":
        from memory.extraction.builtin import BuiltinExtractor

        return BuiltinExtractor()
    provider, _, model = name.partition(":")
    if provider != "openai" or not model:
        raise Unavailable('KITHBASE_EXTRACTOR must be "builtin" or "openai:MODEL".')
    if not url:
        raise Unavailable("KITHBASE_EXTRACTOR names a model, so set KITHBASE_EXTRACTOR_URL.")
    from memory.extraction.llm import LLMExtractor

    return LLMExtractor(base_url=url, model=model, api_key=api_key, timeout=timeout)
