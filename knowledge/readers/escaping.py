import re

_BLOCK_OPENER = re.compile(r"^(?=#|```|~~~|<|[-=]+$)", re.MULTILINE)


def as_prose(text: str) -> str:
    """Keep a line that merely starts like a heading or a code fence from becoming one."""
    return _BLOCK_OPENER.sub(r"\\", text)
