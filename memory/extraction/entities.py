"""The names in a statement: people, pets, places, products and reference numbers."""

import re

from memory.extraction.words import FUNCTION_WORDS

_NAME = re.compile(
    r"(?<![\w@.'’-])(?:[A-ZÀ-Þ][\w-]*+(?: (?:& )?[A-ZÀ-Þ][\w-]*+){0,4}|i[A-Z]\w+)(?!@)"
    r"|(?:(?<=\bcalled )|(?<=\bnamed ))\w{2,}"
)
_CALENDAR = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|may|june|july"
    r"|august|september|october|november|december|ok|im|ive|user"
)
_NAME_AS_SUBJECT = re.compile(r"['’]s | (?:and I|is (?:my|our)|died|left|moved|owns|has)\b")


def entities(text: str) -> tuple[str, ...]:
    """Found by their capitals, so shouting and German, which capitalises every noun, give none."""
    if text.isupper() or re.search(r"\b(?:ich|bitte|wir|meine?|und)\b", text, re.IGNORECASE):
        return ()
    found = []
    for match in _NAME.finditer(text):
        parts = match[0].split()
        opens_sentence = text[max(0, match.start() - 3) : match.start()].strip()[-1:] in ".!?"
        if opens_sentence and not _NAME_AS_SUBJECT.match(text, match.end()):
            parts = parts[1:]
        parts = [
            part
            for part in parts
            if part.lower() not in FUNCTION_WORDS and not _CALENDAR.fullmatch(part.lower())
        ]
        if len(name := " ".join(parts).strip("& ")) > 1:
            found.append(name)
    return tuple(dict.fromkeys(found))
