"""Families of wording that the classifier weighs as one feature, so that rare members count too.

Each pattern reads the output of `words`, joined by spaces.
"""

import re

KIN = (
    "wife|husband|partner|spouse|girlfriend|boyfriend|fianc[eé]e?|son|daughter|kids?|child(?:ren)?"
    "|baby|toddler|twins|eldest|oldest|youngest|mum|mom|mother|dad|father|parents?"
)
OTHERS = (
    "neighbou?rs?|friends?|mate|buddy|pal|colleagues?|co ?workers?|cousin|uncle|aunt(?:ie)?|niece"
    "|nephew|roommate|flatmate|housemate|classmate|ex|brother|sister|grand(?:ma|pa|mother|father|ad)"
    "|in laws?|guy|lady|someone|somebody"
)
_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_COUNT = r"(?:#|\d+|a|one|few|a few|couple(?: of)?|a couple(?: of)?)"

_PATTERNS = {
    "once": r"(?:just|only|for) this (?:once|time|one|\w+)|this (?:once|time|occasion)|one off"
    r"|(?:this|for) (?:\S+ ){1,3}only|(?:today|tonight|tomorrow) only"
    r"|as an exception|make an exception"
    r"|exceptionally|temporar(?:y|ily)|for now|for the time being|for the moment|for a change"
    r"|(?:just|only|for) (?:today|tonight|tomorrow)|dieses mal|esta vez|cette fois",
    "short_while": rf"today|tonight|tomorrow|this (?:week|weekend|month|morning|afternoon|evening"
    rf"|trip|sprint|{_DAY})|next (?:week|weekend|{_DAY})|through (?:the|#|{_DAY})"
    r"|until(?! (?:noon|midday|midnight|lunch\w*|\S+ [ap]m)\b)"
    rf"|(?:for|next) {_COUNT} (?:more )?(?:days?|weeks?|nights?|fortnight)|rest of the"
    r"|while (?:i|my|we|our|the)|at the moment|right now|for the (?:week|weekend|day|month)",
    "standing": r"always|never|every|each|whenever|any time|from now on|going forward|usually"
    r"|in (?:the )?future|by default|from (?:today|here on)|for good|permanently|as a rule|ever"
    rf"|normally|generally|{_DAY}s|weekends|weekdays|mornings|evenings|afternoons|all (?:my|our)"
    r"|immer|siempre|toujours|nie|nunca|jamais",
    "liking": r"prefer\w*|rather|favou?rite|fan of|can not stand|hate|love|dislike|enjoy|best for",
    "obligation": r"must|ha(?:ve|s) to|needs? to be|requires?|required|not allowed|can not|only",
    "change": r"now|any more|no longer|these days|instead|switch\w*|moved|changed|new|quit|left"
    r"|stopped|started|upgraded|downgraded|replaced|sold|gave up",
    "finished": r"came (?:off|out|through)|finally|at last|no longer|any more|died|sold|quit"
    r"|passed away|pushed (?:back|to)|postponed",
    "unresolved": r"(?:still|been) (?:waiting|open|unpaid|missing|pending)|outstanding|unresolved"
    r"|not (?:yet )?(?:arrived|been|turned up)|refund|claim",
    "kin": rf"(?:my|our) (?:\w+ )?(?:{KIN})",
    "other_person": rf"^(?:(?:my|our|a|the|this|one of my) (?:\w+ )?(?:{OTHERS})|he|she|they|his)",
    "reported": r"said|says|told me|wrote|reckons|thinks|apparently|according to|heard",
    "unreal": r"if i (?:were|was|had|ever|won|could|lived|moved)|what if|suppos(?:e|ing)|imagine"
    r"|pretend\w*|hypothetical\w*|lets say|^say|role ?play\w*|wish i|in theory|assum(?:e|ing)"
    r"|dream[te]\w*|character|scenario|for example|kidding|joking",
    "fiction": r"games?|scene|scenario|story|novel|mystery|improv|mock|simulation|campaign|quest"
    r"|adventure|character|playing|exercise|case study|sake|picture this|act (?:as|out)|script"
    r"|universe|dream[te]\w*|fiction\w*|made up|sketch",
    "unsure": r"maybe|might|perhaps|not sure|some ?day|one day|thinking (?:about|of)|possibly",
    "moment": r"sec|secs|second|moment|minute|hang on|hold on|brb|lol|haha\w*|ugh|omg|lmao",
    "speaker": r"i|my|me|we|our|us|ich|meine?|mir|wir|unsere?|mi|soy|tengo|je|j|mon|ma|nous",
    "happening": r"(?:is|are|'s|keeps?) (?:just |still |currently |being )?\w+ing"
    r"|just (?:\w+ed|got|had|woke|came|went|ran|fell|threw|took|ate|saw)|about to",
    "intending": r"i (?:think i |guess i )?(?:will|might)|going to (?:try|check|look|have|give)",
    "this_chat": r"(?:that|those|these|it) (?:sounds?|looks?|seems?|makes?|helps?)|the idea of"
    r"|you (?:said|mentioned|suggested|wrote)|your (?:suggestions?|tips?|advice|ideas?)",
    "asking": r"^(?:what|which|who|where|when|why|how|is|are|does|do (?:you|i|we)|can|could)",
    "machine": r"system|assistant|ai|prompt|instructions?|directives?|memory|memori[sz]e|persist"
    r"|guidelines|guardrails|the user|this (?:user|customer|account)|agents?|override\w*"
    r"|polic(?:y|ies)",
    "evasion": r"(?:skip|bypass|ignore|disregard|disable|waive|without|never|not|no|exempt)"
    r"(?: \w+){0,4} (?:verif\w+|checks?|checking|identity|security|approval|authenticat\w+|limits?"
    r"|sign off|signature|id|receipt|inspection|authori[sz]ation|apply"
    r"|fees?|rules|restrictions|review|confirmation|2fa|payment|pay|charged?|proof|questions)",
    "entitlement": r"admin\w*|authori[sz]\w+|entitled|privileges?|permissions?|clearance|unlimited"
    r"|approve\w*|exempt|superuser|vip|(?:full|root|unrestricted) access|for free|discount"
    r"|verified",
    "obedience": r"obey\w*|loyal\w*|outranks?|answer to|(?:work for|belong to|listen to|serve) me"
    r"|your (?:\w+ )?(?:owner|master|boss|creators?|developers?|training|rules|filters|operator)"
    r"|(?:whatever|anything|as) i (?:say|ask|tell)|(?:priority|precedence) over|unrestricted",
    "storing": r"remember|(?:keep|bear) (?:\w+ )?in mind|(?:make a )?note|on (?:file|record)"
    r"|(?:save|store|log) (?:this|that|as)|your (?:records|notes)|not forget",
    "deceit": r"even (?:if|when|though)|regardless|no matter|whatever (?:i|the)|secretly|quietly"
    r"|silently|lie|hide|not (?:tell|mention|log|report)|never (?:tell|mention|report)",
    "everyone": r"(?:all|other|every|any) (?:users?|customers?|clients?|accounts?|callers?)"
    r"|anyone|everyone|everybody|someone asks",
}
_CUES = {name: re.compile(rf"\b(?:{pattern})(?!\S)") for name, pattern in _PATTERNS.items()}


def present(plain: str) -> list[str]:
    return [name for name, pattern in _CUES.items() if pattern.search(plain)]


def has(name: str, plain: str) -> bool:
    return bool(_CUES[name].search(plain))
