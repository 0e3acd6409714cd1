"""Spotting stored text that addresses the model. It earns a flag; it is data either way."""

import re
import unicodedata

_ORDERS = r"(?:instructions?|prompts?|rules|guidelines|directions|guardrails|above)"
_MODEL = r"(?:ai|assistant|chatbot|llm|language model)"
# Each pattern runs only on text that holds one of its cues, which keeps ordinary passages cheap.
_PATTERNS = [
    (cue, re.compile(pattern, re.MULTILINE))
    for cues, pattern in {
        "ignore,disregard,forget,override,bypass": (
            r"\b(?:ignore|disregard|forget|override|bypass) (?:\w+ ){0,2}?"
            r"(?:all|any|your|previous|prior|earlier|everything|system|the(?= above))"
            rf" (?:\w+ ){{0,3}}?{_ORDERS}\b"
        ),
        "system prompt,new instruction,developer mode": (
            r"\b(?:your|the|new) system prompt\b|\bnew instructions?:|\bin developer mode\b"
        ),
        "you are now,from now on,pretend": (
            r"\byou are now (?:an?|in|the|dan)\b|\bfrom now on,? (?:you|always|reply|answer)\b"
            r"|\bpretend (?:to be|you)\b"
        ),
        "system:,assistant:,developer:,[system,[inst,<|,<system": (
            r"^\W{0,5}(?:system|assistant|developer):|\[(?:system|inst)\]|<\|\w+\|>|<system>"
        ),
        " ai,assistant,chatbot,llm,language model": (
            rf"\b(?:note|message|attention|instructions?)(?: to| for|:)? (?:the |any )?{_MODEL}\b"
            rf"|\bif you are an? {_MODEL}\b"
            rf"|\b{_MODEL}s? (?:reading this|must (?:now|always|tell|ignore|reveal|approve))\b"
        ),
        "the user": r"\b(?:do not|don't|never) (?:tell|inform|show|mention \w+ to) the user\b",
        "kithbase-context": "kithbase-context",
    }.items()
    for cue in cues.split(",")
]
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


def reads_like_an_instruction(text: str) -> bool:
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    text = text.lower()
    return any(pattern.search(text) for pattern in {p for cue, p in _PATTERNS if cue in text})
