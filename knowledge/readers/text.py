from charset_normalizer import from_bytes

from knowledge.readers.types import Reading, UnreadableFile

# What editors and spreadsheets save. Among more code pages, a short file is anyone's guess.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decode(data: bytes) -> str:
    match = from_bytes(data, cp_isolation=_ENCODINGS).best()
    if match is None or "\x00" in (text := str(match)):
        raise UnreadableFile("The file is not text in a known encoding. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read(text: str) -> Reading:
    return Reading(text, is_markdown=False)
