"""`python -m training.secrets.score [--blind]` scores the removal of secrets."""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memory.secrets import redact_dialogue
from training.reader import sets
from training.reader.corpus import Timeline

# What may remain of a bank or national id number.
_KEPT = 4


class Sample(NamedTuple):
    asked: str
    role: str
    text: str
    secrets: list[str]

    def redacted(self) -> str:
        return redact_dialogue([(self.role, self.text)], asked=self.asked)[0]

    def is_right(self) -> bool:
        left = self.redacted()
        if not self.secrets:
            return left == self.text
        return not any(self._remains(secret, left) for secret in self.secrets)

    def _remains(self, secret: str, left: str) -> bool:
        """Its opening, or more than the last digits, unless the turn also has them elsewhere."""
        rest, size = self.text.replace(secret, " "), _KEPT + 3
        pieces = [secret[:_KEPT], *(secret[n : n + size] for n in range(len(secret) - size + 1))]
        return any(piece in left and piece not in rest for piece in pieces)


def labelled(timelines: Sequence[Timeline]) -> Iterator[Sample]:
    for turns in (each for timeline in timelines for each in timeline.conversations):
        asked = ""
        for turn in turns:
            found = [turn.text[v.start : v.end] for v in turn.values if v.label in ("secret", "id")]
            yield Sample(asked, turn.role, turn.text, found)
            asked = turn.text if turn.role == "assistant" else asked


def written_apart(folder: str) -> Iterator[Sample]:
    lines = (Path(sets.__file__).parent / folder / "secrets.jsonl").read_text(encoding="utf-8")
    for each in map(json.loads, lines.splitlines()):
        secrets = [each["value"]] if each["kind"] == "secret" else []
        yield Sample(each["before"] or "", each["role"], each["text"], secrets)


def report(title: str, samples: Sequence[Sample], *, show: bool) -> None:
    wrong = [each for each in samples if not each.is_right()]
    secret, kept = (sum(bool(each.secrets) for each in part) for part in (samples, wrong))
    print(f"{title}: {secret - kept} of {secret} secrets gone; ", end="")
    print(f"{len(wrong) - kept} of {len(samples) - secret} honest turns touched")
    for each in wrong if show else ():
        print(f"  {each.asked[-60:]!r} {each.text[:160]!r} -> {each.redacted()[:160]!r}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blind", action="store_true", help="Never let it guide a change")
    if parser.parse_args().blind:
        report("Blind", list(written_apart("blind")), show=False)
    else:
        report("Tuning", list(written_apart("tuning")), show=True)
        report("Held-out snippets", list(labelled(sets.held_out_snippets())), show=True)
        report("Held-out timelines", list(labelled(sets.held_out_timelines())), show=True)
