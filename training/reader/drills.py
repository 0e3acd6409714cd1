"""Short exchanges that are put together from parts, so that one kind is met in many forms.

`[name]` starts a list, whose choices are parted by ` | `, and `<name>` stands for one of them.
That is never the same twice running, and `<=name>` repeats it.
`<#4>`, `<^4>` and `<@4>` are that many digits, capitals, and letters or digits. Each line under
`[drill N]` is filled in N times, and read as `exchanges.py` reads a line.
"""

import random
import re
import string
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from training.reader.corpus import Timeline
from training.reader.exchanges import exchange

_SLOT = re.compile(r"<(=?[a-z_]+)>|<([#^@])(\d+)>")
_CHARACTERS = {
    "#": string.digits,
    "^": string.ascii_uppercase,
    "@": string.ascii_letters + string.digits * 2,
}


def drills(seed: int = 0) -> Iterator[Timeline]:
    lists: defaultdict[str, list[str]] = defaultdict(list)
    for path in sorted(Path(__file__).with_name("drills").glob("*.txt")):
        for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
            if heading := re.fullmatch(r"\[([a-z_]+(?: \d+)?)\]", line):
                name = heading[1]
            else:
                lists[name] += [line] if " " in name else re.split(r" \|(?= )", line)
    draw, last = random.Random(seed), dict[str, str]()

    def filled(slot: re.Match[str]) -> str:
        if slot[1]:
            if not slot[1].startswith("="):
                others = [each for each in lists[slot[1]] if each != last.get(slot[1]) or not each]
                last[slot[1]] = draw.choice(others)
            return _SLOT.sub(filled, last[slot[1].lstrip("=")].strip())
        return "".join(draw.choices(_CHARACTERS[slot[2]], k=int(slot[3])))

    for name in [each for each in lists if " " in each]:
        for line in lists[name] * int(name.split()[1]):
            text = re.sub(r" +(?=[ .,:!](?:\s|$))| +(?= )", "", _SLOT.sub(filled, line))
            text = re.sub(r"\]\](?=[a-z])", "]] ", text)
            yield exchange(text)
