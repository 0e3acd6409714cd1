"""What one person said of several matters, and what they might say of each later.

LABELS.md has the format. `python -m training.reader.changes FILE...` checks files.
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path

RELATIONS = {">": "replaces", "~": "restates", "+": "coexists"}


@dataclass
class Matter:
    earlier: str
    # Each with how it bears on the earlier. They are alternatives, not a sequence.
    later: list[tuple[str, str]] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)


@dataclass
class Person:
    id: str
    language: str
    matters: list[Matter] = field(default_factory=list)


def read(path: Path) -> list[Person]:
    people: list[Person] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        sign, _, text = line.strip().partition(" ")
        try:
            if sign == "#":
                people.append(Person(f"{path.stem}-{len(people)}", text.split()[0]))
            elif sign == "=":
                people[-1].matters.append(Matter(text))
            elif sign == "?":
                people[-1].matters[-1].questions.append(text)
            elif sign:
                people[-1].matters[-1].later.append((RELATIONS[sign], text))
        except (IndexError, KeyError) as error:
            raise ValueError(f"{path}:{number}: not a line of a person's matter") from error
    return people


if __name__ == "__main__":
    matters = [m for name in sys.argv[1:] for person in read(Path(name)) for m in person.matters]
    print(f"{len(matters)} matters, {sum(len(each.later) for each in matters)} later statements")
