"""Authenticated encryption of large files, for exports and backups.

A file is a header, then blocks sealed with AES-256-GCM under a key of its own. Each nonce holds
the block's number and whether it is the last, so blocks cannot be swapped, dropped or cut off.
Blocks have one size, so a reader can seek, and a zip opens without being decrypted to disk.
"""

import hmac
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings

from core.errors import Invalid

MAGIC = b"KITHBASE\x01"
BLOCK = 256 * 1024
_SALT, _CHECK, _TAG = 32, 16, 16
_HEADER = len(MAGIC) + _SALT + _CHECK


@contextmanager
def encrypting(target: IO[bytes], purpose: str) -> Iterator[IO[bytes]]:
    """A stream to write to. After an error the last block is missing, so the file never opens."""
    writer = _Writer(target, purpose)
    yield writer  # type: ignore[misc]
    writer.finish()


def decrypting(source: IO[bytes], purpose: str) -> IO[bytes]:
    """A seekable stream that raises `Invalid` at a damaged block. Closing it closes the source."""
    return io.BufferedReader(_Reader(source, purpose), BLOCK)


def _keys(salt: bytes, purpose: str) -> tuple[AESGCM, bytes]:
    """The file's cipher, and a value that tells a wrong key from a damaged block."""
    derive = HKDF(SHA256(), 32 + _CHECK, salt, MAGIC + purpose.encode()).derive
    material = derive(settings.KITHBASE_ENCRYPTION_KEY.encode())
    return AESGCM(material[:32]), material[32:]


def _nonce(number: int, last: bool) -> bytes:
    return number.to_bytes(11) + bytes([last])


class _Writer(io.RawIOBase):
    def __init__(self, target: IO[bytes], purpose: str) -> None:
        salt = os.urandom(_SALT)
        self._cipher, check = _keys(salt, purpose)
        self._target, self._waiting, self._number = target, bytearray(), 0
        target.write(MAGIC + salt + check)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._waiting += data
        while len(self._waiting) > BLOCK:
            self._seal(last=False)
        return len(data)

    def finish(self) -> None:
        self._seal(last=True)

    def _seal(self, *, last: bool) -> None:
        block = bytes(self._waiting[:BLOCK])
        self._target.write(self._cipher.encrypt(_nonce(self._number, last), block, None))
        del self._waiting[:BLOCK]
        self._number += 1


class _Reader(io.RawIOBase):
    def __init__(self, source: IO[bytes], purpose: str) -> None:
        self._source, self._purpose, self._position = source, purpose, 0
        header = source.read(_HEADER)
        if len(header) < _HEADER or not header.startswith(MAGIC):
            raise Invalid(f"The file is not a Kithbase {purpose}, or is from a later version.")
        self._cipher, check = _keys(header[len(MAGIC) : -_CHECK], purpose)
        if not hmac.compare_digest(check, header[-_CHECK:]):
            raise Invalid(
                f"The {purpose} was made with another encryption key. Set KITHBASE_ENCRYPTION_KEY "
                "to the `encryption_key` in the secrets.json of the installation that made it."
            )
        sealed = source.seek(0, io.SEEK_END) - _HEADER
        self._last = max(sealed - 1, 0) // (BLOCK + _TAG)
        self._size = self._last * BLOCK + len(self._block(self._last))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max((0, self._position, self._size)[whence] + offset, 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        number, start = divmod(self._position, BLOCK)
        data = self._block(number)[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        self._source.close()
        super().close()

    def _block(self, number: int) -> bytes:
        self._source.seek(_HEADER + number * (BLOCK + _TAG))
        sealed = self._source.read(BLOCK + _TAG)
        try:
            return self._cipher.decrypt(_nonce(number, number == self._last), sealed, None)
        except InvalidTag:
            raise Invalid(f"The {self._purpose} is damaged or incomplete.") from None
