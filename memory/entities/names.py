"""When two spellings are one name."""

import re
import unicodedata

LONGEST_NAME_WORDS = 6

_TITLES = frozenset({"the", "mr", "mrs", "ms", "miss", "mx", "dr", "prof"})
_LEGAL_FORMS = frozenset({"ltd", "limited", "inc", "llc", "plc", "gmbh", "corp"})
_POSSESSIVE = re.compile(r"['’]s\b")
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
# C, C++ and C# are three names.
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~\u2010-\u2027\u3001\u3002]+(?:\+\+|#)?")


def name_key(name: str) -> str:
    """The name without case, accents, punctuation, a title or a legal form."""
    words = _words(name)
    while len(words) > 1 and words[0] in _TITLES:
        words.pop(0)
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return " ".join(words)


def keys_within(text: str) -> set[str]:
    """The key of every run of words that could be a name."""
    words = _words(text)
    return {
        " ".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, LONGEST_NAME_WORDS + 1)
    }


def _words(text: str) -> list[str]:
    plain = _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _WORD.findall(_POSSESSIVE.sub("", plain))
