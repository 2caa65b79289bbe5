"""One spelling for each path, URL and subject, and their hashes."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from math import floor
from numbers import Real
from pathlib import Path
from typing import TypeVar, cast

from data_manifests.errors import CurateError

Name = TypeVar("Name", bound=str | Path | int)


def digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def source_id(name: str) -> str:
    return digest(name).hex()[:16]


def face_id(sha256: str) -> str:
    """A picture's id in manifests, by which its crop is known in other workspaces."""
    return sha256[:16]


def path_text(path: str | Path) -> str:
    """A path as text that can be stored and printed, whatever bytes its name holds."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def expanded(path: str | Path) -> Path:
    """Unlike `Path.expanduser`, this takes a name such as ~tmp.jpg."""
    if not isinstance(path, str | os.PathLike):
        raise CurateError(f"Give the path of one file or folder here, not a {type(path).__name__}.")
    if os.name == "nt" and Path(path).parts[:1] != ("~",):
        return Path(path)  # Windows would take any such name for a user's, even one who is unknown.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def name_text(name: object) -> str:
    """A person's name may be a number, which pandas makes a float if its column has gaps."""
    if isinstance(name, Real) and not isinstance(name, bool) and not name % 1:
        return str(floor(name))
    if not isinstance(name, str):
        raise CurateError(f"A name is text or a whole number, not {name!r:.40}.")
    return name


def subject_name(name: str | int) -> str:
    """macOS spells accents in folder names otherwise than a keyboard does."""
    return unicodedata.normalize("NFC", name_text(name).strip())


def subject_key(name: str) -> str:
    """Two names are one subject's if they have the same key."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


@lru_cache(maxsize=4096)
def loose_key(name: str) -> str:
    """What is the same in names that a spreadsheet or a typist may have made of one name.

    It ignores letter case, accents, punctuation, leading zeros and a trailing ".0". Two people may
    share it, so it serves only where a mistake is cheap, or where one subject alone fits.
    """
    plain = re.sub(r"(?<=\d)[.,]0+$", "", unicodedata.normalize("NFKD", name).casefold().strip())
    # These are accents. Other marks, such as Indic vowel signs, make another name.
    plain = re.sub("[\u0300-\u036f]", "", plain)
    plain = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in plain)
    parts = (part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\d ]+", plain))
    # Numbers stay apart, since 1-11 is not 11-1.
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(parts)) or name


def listed(names: Name | Iterable[Name]) -> list[Name]:
    """One name or many as a list, so that a string is never taken letter by letter."""
    is_many = isinstance(names, Iterable) and not isinstance(names, str | bytes)
    return list(cast(Iterable[Name], names if is_many else [names]))


def absolute(path: str | Path) -> Path:
    """One spelling for each file, which keeps its own name even if it is a link."""
    path = expanded(path)
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def folder_of_both(first: str, last: str) -> str:
    """The deepest folder that holds these two paths, with its separator, or else nothing."""
    folders = (os.fspath(parent).rstrip(os.sep) + os.sep for parent in Path(first).parents)
    return next((folder for folder in folders if last.startswith(folder)), "")


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))
