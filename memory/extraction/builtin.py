"""The extractor that needs no LLM: it finds the clauses worth keeping, in the person's words."""

import re
from collections.abc import Sequence
from dataclasses import replace

from memory.extraction.clauses import split_clauses
from memory.extraction.describe import describe
from memory.extraction.types import Extraction, Skipped, Span, Turn
from memory.redaction import MARKER


class BuiltinExtractor:
    name = "builtin"

    def extract(self, turns: Sequence[Turn]) -> Extraction:
        found = Extraction([], [])
        for turn in turns:
            for clause in split_clauses(turn.text) if turn.is_new and turn.role == "user" else ():
                span = Span(turn.id, clause.start, clause.end)
                personal = re.search(r"\b(i|we|my|our|me)\b", clause.text, re.IGNORECASE)
                if personal and MARKER not in clause.text and not clause.text.endswith("?"):
                    described = describe(clause.text, turn.occurred_at)
                    found.candidates.append(replace(described, spans=(span,)))
                else:
                    found.skipped.append(Skipped(span, "not a statement about the person"))
        return found
