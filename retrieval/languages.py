"""What search knows of each language: its most common words, and how to recognise it."""

import re
import unicodedata
from collections import Counter

DEFAULT_LANGUAGE = "en"

_COMMON_WORDS = {
    "en": """a about am an and are as at be been but by can could did do does for from had has have
        he her his how i if in into is it its me my of on or our s she should so t that the their
        them then there these they this to was we were what when where which who why will with
        would you your""",
    "de": """aber als am auch auf aus bei bin das dass dem den der des die ein eine einem einen
        einer es fur haben hat ich ihr ihre im in ist kann konnen mein meine mit oder sich sie sind
        und vom von was wenn werden wie wir wird zu zum zur""",
    "es": """a al como con cual de del el en es esta este hay la las le lo los me mi mis o para pero
        por puede puedo que se si son su sus tu un una usted y""",
    "fr": """a au aux avec ce ces cette comment d dans de des du en est et il j je l la le les ma
        mes mon ne nous ou par pour qu que qui s se si sont sur un une vos votre vous""",
    "it": """a al alla che come con da dei del della di e gli i il in la le lo ma mi mio nel o per
        piu questo se si sono su un una""",
    "nl": """aan als bij dat de die dit een en er het hoe ik in is je kan met mijn naar of om op te
        u uw van voor wat we wordt zijn""",
    "pt": """a ao as com como da das de do dos e em eu meu minha na no o os ou para por que se seu
        sua um uma voce""",
    "ru": "а в вы для же и из или к как на о от по с то у что это я",
    "sv": "ar att av de den det du en ett for har hur i jag kan med min och om pa som till vi",
}
STOP_WORDS = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}

_LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_SCRIPTS = {
    "ja": re.compile(r"[\u3040-\u30ff]"),
    "ko": re.compile(r"[\uac00-\ud7af]"),
    "zh": re.compile(r"[\u4e00-\u9fff]"),
}
_SAMPLE_LENGTH = 4000


def fold(text: str) -> str:
    """Lower case without Latin accents, which people often leave out when they type."""
    text = text.casefold()
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", text)))


def primary_language(tag: str) -> str:
    """`pt-BR` and `pt_BR` are both `pt`."""
    return re.split("[-_]", tag, maxsplit=1)[0].lower()


def guess_language(text: str) -> str:
    """The language whose script or common words fill the text; English when nothing stands out."""
    sample = fold(text[:_SAMPLE_LENGTH])
    words = Counter(re.findall(r"[^\W\d_]+", sample))
    for language, script in _SCRIPTS.items():
        if len(script.findall(sample)) > words.total() / 2:
            return language
    # Single letters are initials and symbols as often as they are words.
    candidates = {word for word in words if len(word) > 1}
    votes = {
        language: sum(words[word] for word in common & candidates)
        for language, common in STOP_WORDS.items()
    }
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] > 2 * votes[DEFAULT_LANGUAGE] + 1 else DEFAULT_LANGUAGE
