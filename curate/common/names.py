"""One spelling for each path, URL and subject, and their hashes."""

import hashlib
import os
import unicodedata
from pathlib import Path


def digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def source_id(name: str) -> str:
    return digest(name).hex()[:16]


def path_text(path: str | Path) -> str:
    """A path as text that can be stored and printed, whatever bytes its name holds."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def expanded(path: str | Path) -> Path:
    """Unlike `Path.expanduser`, this takes a name such as ~tmp.jpg."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def subject_name(text: str) -> str:
    """macOS spells accents in folder names otherwise than a keyboard does."""
    return unicodedata.normalize("NFC", text.strip())


def absolute(path: str | Path) -> Path:
    """One spelling for each file, which keeps its own name even if it is a link."""
    path = expanded(path)
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))
