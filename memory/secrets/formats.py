"""Secrets that their form gives away, whatever is said around them.

This runs inside every capture request, so each pattern is bounded or anchored to stay linear.
"""

import re
from collections.abc import Iterator

from stdnum import iban, luhn
from stdnum.br import cpf
from stdnum.cn import ric
from stdnum.es import dni, nie
from stdnum.fi import hetu
from stdnum.it import codicefiscale
from stdnum.kr import rrn
from stdnum.mx import curp
from stdnum.us import ssn

Range = tuple[int, int]

# A bare "token" is left alone: agents keep paging and continuation tokens under that name.
SECRET_NAME = re.compile(
    r"(?:pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pin|puk|cvv|cvc|otp|ssn)|secret"
    r"|(?:one[ _-]?time|verification|recovery)[ _-]?code"
    r"|(?:api|secret|access|private)[ _-]?key|(?:access|auth|api|refresh|bearer)[ _-]?token)$",
    re.IGNORECASE,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    # A key that was pasted without its last line ends where the base64 does.
    r"(?:(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{1,50}-----|(?:\s*+[A-Za-z0-9+/=]{16,}+)*+)"
)
_TOKEN = re.compile(
    r"""(?<![\w-])(?:
        sk-(?=[\w-]{0,60}\d)[\w-]{16,} | [srp]k_(?:live|test)_\w{10,} | whsec_\w{16,}
      | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{16,} | xox[abeprs]-[\w-]{10,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,} | ya29\.[\w-]{20,} | shp(?:at|ss)_\w{20,}
      | (?:hf|npm|gsk)_[A-Za-z0-9]{30,} | pypi-[\w-]{40,} | SG\.[\w-]{16,}+\.[\w-]{16,}
      | kb_(?=[\w-]{0,60}\d)[\w-]{30,} | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*
    )""",
    re.VERBOSE | re.ASCII,
)
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}:([^\s/]{1,200})@")
_AUTHORIZATION = re.compile(r"\b(?:Bearer|bearer|Basic) ((?=\S{0,60}[\d=])[\w.~+/-]{16,}=*)")
# NAME=value, LONG_NAME: value, or a name with a quoted value, as programs write them.
_ASSIGNMENT = re.compile(
    r"""(?<![\w-])(?P<name>[\w-]{1,60}+)(?:
        \\?["']?(?:[ ]?[:=]|[ ]is)[ ]?(?P<quote>\\?["'])(?P<quoted>[^\n]{1,4000}?)(?<!\\)(?P=quote)
      | (?:=|(?<=[A-Z_]{9}):[ ])(?P<bare>[^\s&;,"'\\]++))""",
    re.VERBOSE | re.ASCII,
)
_ELEMENT = re.compile(r"<(?P<name>[\w:-]{1,60}+)>(?P<value>[^<\n]{1,4000}+)</")
_PLACEHOLDER = re.compile(r"[$<{%\[].*|[\w.]+[(\[].*|[*•x.]+|null|None|true|false")

_DIGIT_GROUPS = re.compile(r"(?<![\w+-])\d++(?:(?:[ \u00a0.\u2013-]|  | - )\d++)*+", re.ASCII)
# Each brand's opening digits with its lengths. An IMEI has 15 digits and the same check digit.
_CARD = re.compile(
    r"(?:4\d{3}|5[0-8]\d\d|2[2-7]\d\d|35[2-8]\d|6[0-7]\d\d)\d{12}|3[47]\d{13}|3[068]\d{12}"
    r"|62\d{17}"
)
_IBAN = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{2}\d\d(?: ?[A-Za-z0-9]){11,30}", re.ASCII)
# Only shapes that nothing else has. A plain run of digits is left to the reader.
_NATIONAL_IDS = (
    (r"\d{3}-\d\d-\d{4}", ssn),
    (r"\d{3}\.\d{3}\.\d{3}-\d\d", cpf),
    (r"\d{6}(?:19|20)\d{9}[\dXx]", ric),
    (r"\d{8}-?[A-Z]", dni),
    (r"[XYZ]-?\d{7}-?[A-Z]", nie),
    (r"\d{6}[-A]\d{3}[\dA-Y]", hetu),
    (r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]", codicefiscale),
    (r"\d{6}-[1-4]\d{6}", rrn),
    (r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d", curp),
)
_NATIONAL_ID = re.compile(
    rf"(?<![\w#.-])(?:{'|'.join(f'({shape})' for shape, _ in _NATIONAL_IDS)})(?![\w-])", re.ASCII
)


def credentials(text: str) -> Iterator[Range]:
    for pattern in (_PRIVATE_KEY, _TOKEN, _URL_PASSWORD, _AUTHORIZATION):
        for match in pattern.finditer(text):
            yield match.span(match.lastindex or 0)
    for element in _ELEMENT.finditer(text):
        if SECRET_NAME.search(element["name"]) and not _PLACEHOLDER.fullmatch(element["value"]):
            yield element.span("value")
    place = 0
    while found := _ASSIGNMENT.search(text, place):
        part = "quoted" if found["quoted"] else "bare"
        is_secret = SECRET_NAME.search(found["name"]) and not _PLACEHOLDER.fullmatch(found[part])
        if is_secret:
            yield found.span(part)
        # A harmless value may hold assignments of its own, as a query string does.
        place = found.end() if is_secret else found.end("name")


def cards(text: str) -> Iterator[Range]:
    """A run of digit groups may go on to an expiry date, or to a second card."""
    for run in (each for each in _DIGIT_GROUPS.finditer(text) if len(each[0]) >= 14):
        groups = list(re.finditer(r"\d+", run[0]))
        first = 0
        while first < len(groups):
            length = _card_length([group[0] for group in groups[first : first + 5]])
            if length:
                last = groups[first + length - 1]
                yield run.start() + groups[first].start(), run.start() + last.end()
            elif len(groups[first][0]) > 3:
                # The rest belongs to some longer number, such as a parcel's.
                break
            first += length or 1


def _card_length(groups: list[str]) -> int:
    for length in range(1, len(groups) + 1):
        digits = "".join(groups[:length])
        if len(groups[0]) > 3 and _CARD.fullmatch(digits) and luhn.is_valid(digits):
            return length
    return 0


def identifiers(text: str) -> Iterator[Range]:
    """Bank accounts and national ids whose check digits are right."""
    for match in _IBAN.finditer(text):
        ends = [word.end() for word in re.finditer(r"\S+", match[0]) if word.end() >= 15]
        if end := next((each for each in ends if iban.is_valid(match[0][:each], False)), 0):
            yield match.start(), match.start() + end
    for match in _NATIONAL_ID.finditer(text):
        if _NATIONAL_IDS[(match.lastindex or 1) - 1][1].is_valid(match[0]):
            yield match.span()
