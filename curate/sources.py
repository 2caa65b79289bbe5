"""A path or URL on its way into the corpus, and what became of it."""

import hashlib
import os
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

RefusalKind = Literal["rejected", "failed", "passing"]


class RefusalError(Exception):
    """Why one source gives no image. It is recorded, and the job goes on.

    `rejected` is our choice, `failed` is the source's fault, and `passing` may mend itself.
    """

    def __init__(self, reason: str, kind: RefusalKind = "failed") -> None:
        super().__init__(reason)
        self.reason, self.kind = reason, kind


@dataclass(frozen=True)
class Provenance:
    provider: str | None = None
    query: str | None = None
    title: str | None = None
    creator: str | None = None
    licence: str | None = None
    licence_url: str | None = None
    landing_page: str | None = None
    subject: str | None = None
    split: str | None = None


@dataclass(frozen=True)
class Source:
    """`claims` maps an origin and a witness to all that the witness says of this source."""

    name: str
    crawled: bool
    provenance: Provenance = Provenance()
    claims: Mapping[tuple[str, str], Mapping[str, bool]] = field(default_factory=dict)
    stamp: str | None = None

    @property
    def id(self) -> str:
        return source_id(self.name)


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
