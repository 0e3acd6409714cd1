import io
import random

import pytest

from compliance.encryption import BLOCK, MAGIC, decrypting, encrypting
from core.errors import Invalid

HEADER, SEALED = len(MAGIC) + 48, BLOCK + 16
PLAIN = random.Random(0).randbytes(3 * BLOCK + 5)


def sealed(data, purpose="backup"):
    target = io.BytesIO()
    with encrypting(target, purpose) as stream:
        stream.write(data[:7])
        stream.write(data[7:])
    return target.getvalue()


def opened(data, purpose="backup"):
    return decrypting(io.BytesIO(data), purpose)


@pytest.mark.parametrize("size", [0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 3 * BLOCK])
def test_any_length_comes_back(size):
    assert opened(sealed(PLAIN[:size])).read() == PLAIN[:size]


def test_a_reader_can_seek():
    stream = opened(sealed(PLAIN))
    for start in (2 * BLOCK - 3, 0, len(PLAIN) - 2):
        stream.seek(start)
        assert stream.read(10) == PLAIN[start : start + 10]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-1],
        lambda data: data[:HEADER],
        lambda data: data[: HEADER + 2 * SEALED],
        lambda data: data + b"x",
        lambda data: data[:HEADER] + data[HEADER + SEALED :],
        lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:],
        lambda data: data[:HEADER] + data[HEADER + SEALED :][:SEALED] + data[HEADER + SEALED :],
    ],
)
def test_damage_is_noticed(damage):
    with pytest.raises(Invalid, match="damaged"):
        opened(damage(sealed(PLAIN))).read()


def test_a_write_that_failed_never_opens():
    target = io.BytesIO()
    with pytest.raises(ZeroDivisionError), encrypting(target, "backup") as stream:
        stream.write(PLAIN)
        raise ZeroDivisionError
    with pytest.raises(Invalid, match="incomplete"):
        opened(target.getvalue())


def test_a_wrong_key_and_a_foreign_file_are_told_apart(settings):
    data = sealed(b"text")
    with pytest.raises(Invalid, match="not a Kithbase backup"):
        opened(PLAIN)
    settings.KITHBASE_ENCRYPTION_KEY = "another"
    with pytest.raises(Invalid, match="another encryption key"):
        opened(data)
