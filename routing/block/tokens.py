import re

_PART = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|[^ ]| {2,4}")


def estimate_tokens(text: str) -> int:
    """A count that errs high, since the agent's own tokenizer is unknown.

    Unlike a real tokenizer it costs next to nothing, and a text never counts more than its lines.
    """
    return _PART.subn("", text)[1] + (len(text.encode()) - len(text) + 3) // 4
