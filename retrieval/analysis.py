"""Text to search terms. Stored terms depend on this, so a change raises ANALYSIS_VERSION."""

import re
import threading
import unicodedata
from itertools import pairwise

import Stemmer

ANALYSIS_VERSION = 1

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"([{_IDEOGRAPHS}]+)|([^\W_{_IDEOGRAPHS}]+)")
_STOP_WORDS = frozenset(
    """a about am an and are as at be been but by can could did do does for from had has have he
    her his how i if in into is it its me my of on or our s she should so t that the their them
    then there these they this to was we were what when where which who why will with would you
    your""".split()  # noqa: SIM905
)
# A Snowball stemmer keeps state between calls, so threads cannot share one.
_local = threading.local()


def _stemmer(language: str) -> Stemmer.Stemmer | None:
    stemmers = _local.__dict__
    if language not in stemmers:
        try:
            stemmers[language] = Stemmer.Stemmer(language)
        except KeyError:
            stemmers[language] = None
    return stemmers[language]


def _without_accents(word: str) -> str:
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def terms(text: str, language: str = "en") -> list[str]:
    """Stemmed words without English stop words; scripts without spaces give character pairs."""
    stemmer = _stemmer(language)
    found: list[str] = []
    for ideographs, word in _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if ideographs:
            found.extend([a + b for a, b in pairwise(ideographs)] or [ideographs])
        elif word not in _STOP_WORDS:
            found.append(_without_accents(stemmer.stemWord(word) if stemmer else word))
    return found
