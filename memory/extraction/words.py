"""Chat text to plain words: contractions opened, shorthand spelled out, numbers in one form."""

import re
import unicodedata

_TOKEN = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|\d+(?:[.,:]\d+)*(?:k\b|(?:st|nd|rd|th)\b|(?=(?:[ap]m|[mk]?g|[gt]b|[ck]m)\b)|\b)"
    r"|\w+(?:'\w+|(?:\.\w\w+)+)?|[?!:,\"*<\[=]"
)
_PHONE = re.compile(r"\(?\b\d{3,5}\)?(?:[ -]\d{3,6}){1,3}\b")
_SHORTHAND = {
    "im": "i am",
    "ive": "i have",
    "id": "i would",
    "weve": "we have",
    "cant": "can not",
    "can't": "can not",
    "cannot": "can not",
    "wont": "will not",
    "won't": "will not",
    "let's": "lets",
    "u": "you",
    "ur": "your",
    "r": "are",
    "pls": "please",
    "plz": "please",
    "thx": "thanks",
    "gonna": "going to",
    "wanna": "want to",
    "anymore": "any more",
    "til": "until",
    "till": "until",
    "atm": "at the moment",
    "rn": "right now",
    **{f"{verb}nt": f"{verb} not" for verb in ("do", "does", "did", "is", "are", "has", "have")},
    **{
        f"{word}{ending}": f"{word} is"
        for word in ("it", "that", "what", "there", "he", "she", "here", "where", "how", "who")
        for ending in ("s", "'s")
    },
}
_ENDINGS = {"m": "am", "ve": "have", "re": "are", "ll": "will", "d": "would", "s": "'s"}
_NUMBERS = {
    **{
        word: str(value)
        for value, word in enumerate(
            re.findall(
                r"\w+",
                "two three four five six seven eight nine ten eleven twelve thirteen fourteen "
                "fifteen sixteen seventeen eighteen nineteen twenty",
            ),
            start=2,
        )
    },
    **{"thirty": "30", "forty": "40", "fifty": "50", "sixty": "60", "dozen": "12"},
}
_MULTIPLES = {"hundred": 100, "thousand": 1000, "grand": 1000, "million": 1_000_000}


def words(text: str) -> list[str]:
    """Lower-case words, with the punctuation that shapes a sentence as words of its own."""
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("e-mail", "email")
    text = _PHONE.sub(lambda phone: re.sub(r"\D", "", phone[0]), re.sub("[“”]", '"', text))
    found: list[str] = []
    for token in _TOKEN.findall(text):
        if token in _SHORTHAND:
            found += _SHORTHAND[token].split()
        elif token.endswith("n't"):
            found += [token[:-3], "not"]
        elif "'" in token:
            head, _, ending = token.partition("'")
            found += [head, _ENDINGS.get(ending, ending)]
        elif token in _MULTIPLES and found and found[-1].isdecimal() and len(found[-1]) < 9:
            found[-1] = str(int(found[-1]) * _MULTIPLES[token])
        else:
            found.append(_number(token) if token[0].isdecimal() else _NUMBERS.get(token, token))
    return found


def _number(token: str) -> str:
    token = re.sub(r"(?<=\d),(?=\d{3})|(?<=\d)(?:st|nd|rd|th|[:.]00)$", "", token)
    if re.fullmatch(r"\d{1,6}(?:\.\d+)?k", token):
        return str(round(float(token[:-1]) * 1000))
    return token.replace(":", ".")


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


FUNCTION_WORDS = word_set(
    """i me my mine myself we us our ours you your he him his she her it its they them their
    a an the this that these those some any all every each both either another other one
    am is are was were be been being do does did have has had 's will would can could shall should
    might must to of in on at for from with by about as into over up down out off than
    and or but so if when whenever because while though then there here what which who where why how
    not no never always just only also too very really still now again please more
    ? ! : , " * < [ =
    ich wir mein meine mir mich sie der die das ein eine einen und ist bin habe nach bei per bitte
    yo mi el la los las un una de en y es soy que por con je j mon ma le les des du et est suis à"""
)
