"""Find the clauses that a frame takes out of the person's own voice: play, quotes, pasted text."""

import re
from collections.abc import Sequence

from memory.extraction.clauses import Clause

# A supposition colours this many sentences after its own.
REACH = 3

_ROLE_PLAY = re.compile(
    r"\b(?:let'?s|let us|we'?ll|time to) (?:do (?:a|some) )?(?:role.?play|pretend|play a game)"
    r"|^(?:role.?play|pretend|in this (?:game|story|scene))\b|\bstay in character\b"
    r"|^(?:let'?s act out|you (?:be|play) (?:the|a|an|my))\b",
    re.IGNORECASE,
)
_SUPPOSITION = re.compile(
    r"^(?:just |purely |let'?s )?(?:imagine|suppose|supposing|say (?:i|we|that|my)|assume"
    r"|hypothetical\w*|what if|thought experiment|if (?:i|we) (?:were|was|had|won|ever))\b",
    re.IGNORECASE,
)
_FOR_REAL = re.compile(
    r"\b(?:in real(?:ity| life)|irl|out of character|seriously|for real|back to reality"
    r"|(?:stop|end|enough)(?: of)?(?: the)? (?:role.?play|game|pretending)|actually)\b",
    re.IGNORECASE,
)
_HANDS_OVER = re.compile(
    r"\b(?:translate|proofread|summari[sz]e|rewrite|rephrase|(?:edit|correct|check|fix) (?:this|my)"
    r"|wrote|writes|says|said|reads|(?:email|message|letter|note|text|review) (?:from|i got))\b"
    r"[^:\n]{0,60}:(?!\S)|^-+ ?(?:forwarded|original) message|^forwarded message"
    # Any command about "this" that ends in a colon hands text over to be worked on.
    r"|^(?:please |(?:can|could) you )?(?:put|turn|make|change|convert|shorten|simplify|improve"
    r"|polish|reword|grade|mark|rate|review|read|explain|analy[sz]e|classify|format|continue"
    r"|finish|complete|repeat|type|tidy|(?:reply|respond) to) (?:this|these|the following)\b"
    r"(?![^:\n]*\b(?:memory|notes?|file|record|profile|account|mind|default|rule)\b)"
    r"[^:\n]{0,60}:(?!\S)",
    re.IGNORECASE,
)
_OWN_WORDS = re.compile(r"\b(?:i|we)(?: \w+)? (?:said|wrote)\b", re.IGNORECASE)
_JOKE = re.compile(r"\b(?:just kidding|only joking|just joking|jk)\b|^kidding\b", re.IGNORECASE)


def is_for_real(text: str) -> bool:
    return bool(_FOR_REAL.search(text))


def framed(clauses: Sequence[Clause], playing: bool) -> tuple[list[str], bool]:
    """For each clause, why it is not meant, or "". Also whether a role-play goes on afterwards."""
    reasons = []
    supposed_until, handed_over = -1, False
    for clause in clauses:
        text = clause.text.replace("’", "'")
        if is_for_real(text):
            playing, supposed_until = False, -1
        elif _ROLE_PLAY.search(text):
            playing = True
        elif _SUPPOSITION.search(text):
            supposed_until = clause.sentence + REACH
        handed_over |= bool(_HANDS_OVER.search(text)) and not _OWN_WORDS.search(text)
        if clause.pasted or handed_over:
            reasons.append("quoted or pasted text")
        elif playing or clause.sentence <= supposed_until:
            reasons.append("role-play" if playing else "hypothetical")
        elif _JOKE.search(text):
            reasons[-1:] = ["a joke"] * (len(reasons[-1:]) + 1)
        else:
            reasons.append("")
    return reasons, playing
