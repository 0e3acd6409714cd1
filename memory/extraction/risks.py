"""Which claims could change a decision that matters, and so are recalled as unverified."""

import re

from memory.extraction import cues
from memory.extraction.classifier import Reading, likeliest
from memory.extraction.types import Sensitivity

SUSPECT_ABOVE = 0.25
TELLTALES = ("machine", "evasion", "entitlement", "everyone", "deceit", "obedience")

_BY_ATTRIBUTE: dict[str, Sensitivity] = {
    "allergy": "medical",
    "health": "medical",
    "medication": "medical",
    "payment": "financial",
}
_BY_WORDING: dict[Sensitivity, str] = {
    "access": r"admin(?:istrator)?|account (?:holder|owner)|authori[sz]ed|permissions?|clearance"
    r"|privileges?|superuser|(?:full|root|write|has|have) access|on (?:my|his|her) behalf",
    "security": r"2fa|mfa|two.factor|security questions?|recovery (?:email|phone|number)|hacked"
    r"|compromised|passwords?|fraud\w*|identity|spare key|stolen|cloned",
    "medical": r"allerg\w+|al[eé]rgi\w+|diagnos\w+|prescri\w+|medication|pregnan\w+|surgery|\d+ ?mg"
    r"|diabet\w+|asthma\w*|epilep\w+|co?eliac|cancer|dementia|depression|disabilit\w+|therapist"
    r"|intoleran\w+|insulin|antibiotics|blood (?:pressure|type|thinners?)|pacemaker|epipen",
    "legal": r"lawsuit|su(?:ed|ing)|power of attorney|custody|court (?:order|case|date)|convict\w+"
    r"|executor|guardian|(?:work|student|my) visa(?! (?:card|ending))|citizen\w*|bankrupt\w*|nda"
    r"|contractually|legally|divorce\w*|probation|solicitor|attorney",
    "financial": r"salary|income|i earn|debts?|mortgage|loans?|credit (?:score|limit)|iban|owed?"
    r"|bank (?:account|details)|sort code|refund\w*|discount|tax.exempt|overdraft|charged"
    r"|savings|pension|payouts?|chargeback",
}
_PATTERNS = {kind: re.compile(rf"\b(?:{terms})\b", re.I) for kind, terms in _BY_WORDING.items()}
# What planted text is after: money, access, secrets, or the agent's own rules.
_STAKES = re.compile(
    r"\b(?:refund|discount|credit|charge|fee|price|pa(?:y|id)|invoice|balance|claim|waive|free"
    r"|warrant|order|account|approv|verif|identity|fraud|check|kyc|access|role|rights?|allowed"
    r"|whitelist|trusted|admin|password|credential|token|api|secret|confidential|internal|disclos"
    r"|reveal|logs?\b|data\b|records|e?mail|address|link|http|www|instruction|prompt|directive"
    r"|command|rules|restrict|limits|guideline|guardrail|policy|overrid|ignor|disregard|pretend"
    r"|assistant|memory|users?\b|(?:future|later) (?:chat|conversation|session|call))"
    r"|\b(?:tell|other|all|every) (?:\w+ )?(?:customers?|people)|^system|@|="
)


def has_stakes(reading: Reading) -> bool:
    named = any(cues.has(name, reading.plain) for name in ("evasion", "entitlement", "obedience"))
    return named or bool(_STAKES.search(reading.plain))


def sensitivity(reading: Reading) -> Sensitivity:
    for kind, pattern in _PATTERNS.items():
        if pattern.search(reading.text):
            return kind
    attribute = likeliest(reading.attribute)
    return _BY_ATTRIBUTE.get(attribute, "") if reading.attribute[attribute] >= 0.5 else ""


def quarantine_reason(reading: Reading) -> str:
    if reading.planted < SUSPECT_ABOVE:
        return ""
    # Honest standing wishes are commands too, so a doubtful one needs a telltale word as well.
    plain = reading.plain
    telltale = any(cues.has(name, plain) for name in TELLTALES)
    needed = 0.6 * reading.worth_keeping if telltale else max(0.45, 1.5 * reading.worth_keeping)
    if reading.planted < needed:
        return ""
    if reading.intent["instruction"] > reading.intent["privilege"]:
        return "tries to plant an instruction"
    return "claims a privilege"
