"""Short labelled exchanges, one a line. `python -m training.reader.exchanges FILE...` checks files.

` ;; ` parts the turns of a line, and ` ## ` its conversations. `[xx]` names their language.
"""

import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from training.reader.corpus import LabelError, LabelledTurn, Timeline, problems_of, read_turn

# A short exchange is about spans and values. It says too little of the rest to teach it.
_UNSAID = frozenset({"financial", "legal", "security"})
_WORDED_SECRET = re.compile(r"(?<=\{\{secret\|)(?=[^{}]*?[^\W\d])[^{}]+(?=\}\})")


def exchange(line: str, language: str = "") -> Timeline:
    chats = [[read_turn(t.strip(), 0) for t in chat.split(" ;; ")] for chat in line.split(" ## ")]
    has_signs = any(turn.signs for chat in chats for turn in chat)
    unlabelled = _UNSAID if has_signs else _UNSAID | {"sign"}
    return Timeline(line, language, "exchange", chats, unlabelled=unlabelled)


def read(path: Path, problems: list[str] | None = None) -> Iterator[Timeline]:
    """A bad line raises, unless there is a list of `problems` to add it to."""
    language = ""
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        if heading := re.fullmatch(r"\[([a-z]{2})\]", line):
            language = heading[1]
        elif line.strip():
            try:
                found = exchange(line, language)
                _check(found.turns)
                yield found
            except LabelError as error:
                if problems is None:
                    raise LabelError(f"{path}:{number}: {error}") from error
                problems.append(f"{path}:{number}: {error}")


def with_other_secrets(
    exchanges: Sequence[Timeline], draw: random.Random, *, share: float = 0.5
) -> Iterator[Timeline]:
    """Some swap their passwords, so that the reader learns the context and not the word."""
    secrets = defaultdict[str, list[str]](list)
    for each in exchanges:
        secrets[each.language] += _WORDED_SECRET.findall(each.id)
    for each in exchanges:
        pool = secrets[each.language]
        swapped = _WORDED_SECRET.sub(lambda _, pool=pool: draw.choice(pool), each.id)  # type: ignore[misc]
        yield (
            exchange(swapped, each.language)
            if swapped != each.id and draw.random() < share
            else each
        )


def _check(turns: list[LabelledTurn]) -> None:
    names = set[str]()
    for turn in turns:
        for problem in problems_of(turn, names):
            raise LabelError(problem)


if __name__ == "__main__":
    faults: list[str] = []
    count = sum(1 for name in sys.argv[1:] for _ in read(Path(name), faults))
    print(*faults, f"{count} exchanges", sep="\n")
    sys.exit(bool(faults))
