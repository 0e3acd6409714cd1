"""How each statement of a pair is built around what the two share, whatever the subject matter."""

from memory.extraction.claims import Claim, term_of


def patterns(earlier: Claim, later: Claim) -> set[str]:
    """Runs of each one's outline, and shared words: "bank" takes one value, "play" many."""
    found = {f"shared {term}" for term in earlier.term_set & later.term_set}
    for side, claim, other in (("earlier", earlier, later), ("later", later, earlier)):
        outline = ["^", *(_mask(word, claim, other) for word in claim.wording.split()), "$"]
        found.update(
            " ".join([side, *outline[start : start + length]])
            for length in (1, 2, 3)
            for start in range(len(outline) - length + 1)
        )
    return found


def _mask(word: str, claim: Claim, other: Claim) -> str:
    term = term_of(word)
    if term not in claim.term_set:
        return word
    if term in other.term_set:
        return "SHARED"
    if term in claim.names:
        return "NAME"
    return "NUMBER" if word[0].isdecimal() else "WORD"
