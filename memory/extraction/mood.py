"""How a person sounded over a conversation, from their wording alone: no model is run."""

import re
from collections.abc import Sequence
from typing import Literal

Mood = Literal["positive", "neutral", "frustrated"]

_FRUSTRATED = re.compile(
    r"\b(?:frustrat\w+|annoy\w+|angry|furious|ridiculous|unacceptable|useless|terrible|awful|fed up"
    r"|disappoint\w+|sick of|worst|waste of|appalling|disgrace\w*|unhappy|upset|ugh|wtf|complaint"
    r"|(?:third|fourth|fifth) time|still (?:not|no|nothing|waiting|broken|hasn.?t|doesn.?t)"
    r"|(?:not|isn.?t|wasn.?t) (?:very |at all )?(?:happy|helpful|good enough|impressed)"
    r"|thanks for nothing)\b|\?!|!\?",
    re.IGNORECASE,
)
_PLEASED = re.compile(
    r"\b(?:thanks (?:so much|a lot)|thank you|perfect|brilliant|wonderful|fantastic|amazing|awesome"
    r"|excellent|great|lovely|delighted|glad|happy|helpful|appreciate\w*|lifesaver|love (?:it|this)"
    r"|that (?:worked|fixed it|did it))\b",
    re.IGNORECASE,
)


def mood(texts: Sequence[str]) -> Mood:
    """`texts` are the person's messages, oldest first. Later ones count for more."""
    score = 0.0
    for text in texts:
        rest, complaints = _FRUSTRATED.subn("", text)
        # Praise beside a complaint is politeness or sarcasm.
        feeling = -1 if complaints else 1 if _PLEASED.search(rest) else 0
        score = score * 0.6 + feeling if feeling else score
    return "positive" if score > 0 else "frustrated" if score < 0 else "neutral"
