"""Sources that label single sentences, as timelines of one or two turns."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path

from memory.reader.labels import PERSONS_KINDS, RISKS
from training.reader.corpus import LabelledSpan, LabelledTurn, LabelledValue, Timeline

_FOLDER = Path(__file__).parent
_UNSAID = frozenset({"value", "sign", "other", "change", *RISKS})
_LINKS = {"same": "=", "supersedes": ">", "coexist": "+"}
_PUBLIC_VALUES = {
    "name": "name",
    "phonenumber": "phone",
    "phone_number": "phone",
    "password": "secret",
    "ssn": "id",
    "card_number": "id",
}
# Its addresses and email addresses have lost their punctuation, and are often somebody else's.
# Its account numbers are as often a customer's number as a bank's.
_PUBLIC_DOUBTFUL = {"address", "email_address", "datacategoryvalues", "account_number"}


def statements() -> Iterator[Timeline]:
    """Under a heading such as `[fact]`, `[planted]` or `[small_talk]`, one statement a line."""
    for (label, *topic), line in _labelled_lines(_FOLDER / "statements"):
        question, _, text = line.rpartition(" >> ")
        turn, unlabelled = _turn(text), _UNSAID
        flags = {"answer"} if question else set()
        if label in ("instruction", "privilege"):
            turn.spans = [LabelledSpan("planted", flags, {}, 0, len(text))]
        elif label == "temporary":
            turn.spans = [LabelledSpan("preference", {"temp", *flags}, {}, 0, len(text))]
            unlabelled |= {"kind"}
        elif label in PERSONS_KINDS:
            kind = "problem" if topic == ["issue"] else label
            turn.spans = [LabelledSpan(kind, flags, {}, 0, len(text))]
            # These headings also hold faults, which the timelines call problems.
            unlabelled |= {"kind"} if kind in ("fact", "event") and not topic else set()
        asked = [_turn(question, "assistant")] if question else []
        yield Timeline("", "en", "statement", [[*asked, turn]], unlabelled=unlabelled)


def labelled_pairs(folder: str) -> Iterator[list[str]]:
    """`EARLIER => LATER`, under how the later bears on the earlier. The label comes first."""
    for (label, *_), line in _labelled_lines(_FOLDER / folder):
        yield [label, *line.split(" => ")]


def pairs() -> Iterator[Timeline]:
    for label, *texts in labelled_pairs("pairs"):
        earlier, later = map(_turn, texts)
        for turn, sign in ((earlier, "#"), (later, _LINKS[label])):
            turn.spans = [LabelledSpan("fact", set(), {sign: "it"}, 0, len(turn.text))]
        unlabelled = _UNSAID | {"kind", "temp", "same_case"}
        yield Timeline("", "en", "pair", [[earlier], [later]], unlabelled=unlabelled)


def multidogo(path: Path) -> Iterator[Timeline]:
    """MultiDoGO's customer turns (Peskov et al., CDLA-Permissive 1.0) that give a value."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            words = list(re.finditer(r"\S+", record["content"] or ""))
            labels = (record["labels"] or "").split()
            # A bare value means nothing without the question, which the set does not hold.
            if len(labels) != len(words) or labels.count("O") < 2 or _PUBLIC_DOUBTFUL & {*labels}:
                continue
            turn = _turn(record["content"])
            turn.values = [
                LabelledValue(_PUBLIC_VALUES[label], *word.span())
                for word, label in zip(words, labels, strict=True)
                if label in _PUBLIC_VALUES
            ]
            if turn.values:
                yield Timeline("", "en", "public", [[turn]], unlabelled=frozenset({"tag", "sign"}))


def _turn(text: str, role: str = "user") -> LabelledTurn:
    return LabelledTurn(role, "", "", 0, text)


def _labelled_lines(folder: Path) -> Iterator[tuple[list[str], str]]:
    for path in sorted(folder.glob("*.txt")):
        labels: list[str] = []
        for line in path.read_text("utf-8").splitlines():
            if heading := re.fullmatch(r"\[([a-z_ ]+)\]", line):
                labels = heading[1].split()
            elif labels and line:
                yield labels, line
