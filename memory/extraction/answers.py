"""Turn a short answer and the assistant's question into one statement in the person's voice."""

import re

LONGEST_ANSWER_WORDS = 7

_COURTESY = r"(?:[\s,.!]|please|pls|thanks|thank you|bitte|gerne|por favor|merci)*"
_YES = re.compile(
    r"(?:(?:yes+|yeah?|ye[ps]|yup|y|sure|ok(?:ay)?|please|absolutely|definitely|correct|exactly"
    r"|of course|go (?:ahead|on|for it)|do (?:it|that)|do|let'?s do (?:it|that)|perfect|great"
    r"|(?:that|it)(?:'?s|'?d| is| would)?(?: be)? (?:right|correct|great|good|fine|lovely|perfect"
    r"|helpful|better|easier|ideal|works|me|it)|sounds (?:good|great)|indeed|always|all of them"
    rf"|(?:i|we) (?:am|are|do|have|would)|it is|still|ja|s[ií]|oui)\b{_COURTESY}){{1,4}}",
    re.IGNORECASE,
)
_NO = re.compile(rf"(?:no|nope|nah|never)\b{_COURTESY}(?:i(?:'?m| do) ?n[o']?t\W*)?", re.IGNORECASE)
_NOT_AN_ANSWER = re.compile(
    r"\?|\b(?:i|i'?m|i'?ll|i'?d|we|my|our|me|why|what|maybe|dunno|idk|not (?:sure|yet|really)"
    r"|not (?:right |just |for )?(?:now|today)|not at the moment"
    r"|no idea|hmm+|later|sorry|depends|nothing|none|nah|nope|no thanks"
    r"|these|those|sounds?|thanks? (?:you )?for|you|your|tell|give|show|write|continue)\b",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"^(?:(?:and|so|ok|great|also|just to \w+|thanks|sure)[,:]? )+", re.IGNORECASE
)
_OFFER = re.compile(
    r"(?:(?:shall|should|can|may) (?:i|we)|(?:would you (?:like|prefer)|(?:do you )?want) "
    r"(?:me|us) to|is it ok(?:ay)? (?:if (?:i|we)|to)) (.+)",
    re.IGNORECASE,
)
_WHAT_IS_YOUR = re.compile(r"(?:(?:what|who|when)(?:'?s| is| are) )?(your .+)", re.IGNORECASE)
_INVERTED = re.compile(r"\b(are|do|did|have|would|will|can|should) (you|i|we)\b(?: any\b)?", re.I)
_OTHER_VOICE = {
    "you": "me",
    "your": "my",
    "yours": "mine",
    "you're": "I'm",
    "you'd": "I'd",
    "you've": "I've",
    "i": "you",
    "me": "you",
    "we": "you",
}


def restate(question: str, answer: str) -> str:
    """'Shall I text you?' and 'Yes' give 'Text me'. Empty if the answer settles nothing."""
    question = _LEAD_IN.sub("", question.replace("’", "'")).rstrip("? ")
    answer = answer.replace("’", "'").rstrip(".! ")
    is_open = re.match(r"(?:wh\w+|how)\b", question, re.IGNORECASE) or " or " in question
    offer = _OFFER.fullmatch(question)
    if _YES.fullmatch(answer):
        statement = "" if is_open else _swap(offer[1]) if offer else _declare(question)
    elif _NO.fullmatch(answer):
        about_them = re.match(r"(?:are|do|have|would) you\b", question, re.IGNORECASE)
        statement = _declare(question, negated=True) if about_them and not offer else ""
    elif len(answer.split()) > LONGEST_ANSWER_WORDS or _NOT_AN_ANSWER.search(answer):
        statement = ""
    elif named := _WHAT_IS_YOUR.fullmatch(question):
        value = re.sub(r"^it(?:'?s| is) ", "", answer, flags=re.IGNORECASE)
        statement = f"{_swap(named[1])} is {value}"
    else:
        statement = f"{_swap(offer[1]) if offer else _declare(question)}: {answer}"
    return statement[:1].upper() + statement[1:]


def _swap(text: str) -> str:
    return re.sub(r"[\w']+", lambda word: _OTHER_VOICE.get(word[0].lower(), word[0]), text)


def _declare(question: str, negated: bool = False) -> str:
    """'Are you vegan' gives 'I am vegan'."""
    inverted = _INVERTED.search(question)
    if not inverted:
        is_it = re.fullmatch(r"is (.+?) ((?:still|your|the) .+|\S+)", question, re.IGNORECASE)
        return _swap(f"{is_it[1]} is {is_it[2]}" if is_it else question)
    verb = inverted[1].lower()
    subject = "I" if inverted[2].lower() == "you" else "you"
    verb = "am" if (subject, verb) == ("I", "are") else verb
    middle = (
        f"{subject} {verb} not" if negated else subject if verb == "do" else f"{subject} {verb}"
    )
    rest = re.sub(r" any\b", "", question[inverted.end() :])
    return _swap(question[: inverted.start()]) + middle + _swap(rest)
