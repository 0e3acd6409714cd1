"""The data folder and the secrets generated in it. Read before Django is set up."""

import json
import os
import secrets
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

SECRETS_FORMAT = 1
SECRET_NAMES = ("secret_key", "encryption_key", "owner_password", "app_password")


class StartupError(Exception):
    """Why Kithbase cannot start, in one line for the operator."""


def data_dir() -> Path:
    shared = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    chosen = os.environ.get("KITHBASE_DATA_DIR") or Path(shared, "kithbase")
    return Path(chosen).expanduser().resolve()


@cache
def generated_secret(name: str) -> str:
    path = data_dir() / "secrets.json"
    try:
        if not path.exists():
            _write_secrets(path)
        return json.loads(path.read_text())[name]
    except OSError as error:
        raise StartupError(f"Cannot use the data folder {path.parent}: {error.strerror}.") from None
    except (ValueError, KeyError):
        raise StartupError(f"{path} is damaged. Put back your copy of it.") from None


def _write_secrets(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    values = {name: secrets.token_hex(32) for name in SECRET_NAMES}
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        json.dump({"format": SECRETS_FORMAT, **values}, draft, indent=2)
        draft.flush()
        os.fsync(draft.fileno())
        # A link never replaces a file, so of two first starts only one set of secrets counts.
        with suppress(FileExistsError):
            os.link(draft.name, path)
