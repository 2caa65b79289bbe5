"""The hashes that keep forgotten pictures out of the corpus."""

import sqlite3
from collections.abc import Iterable

import numpy as np

from curate.common.names import digest
from curate.duplicates.fingerprint import distances, words

FORGOTTEN = "forgotten: this photo or its subject was erased"
# Of 256 bits each. A pair must meet both limits of a rule: the first is for resized copies, whose
# landmarks may move, and the second for retouched ones. benchmarks/forgetting.py measures them.
_FACE_AND_WHOLE_BITS = (70, 12), (36, 24)


def leave_marks(db: sqlite3.Connection, kind: str, hashes: Iterable[bytes]) -> None:
    db.executemany("INSERT OR IGNORE INTO marks VALUES (?, ?)", [(kind, h) for h in hashes])


def trace(text: str) -> str:
    """What a model keeps of a subject or photo that it learnt from, to know when it is stale."""
    return digest(f"learnt from {text}").hex()[:12]


def creator_mark(creator: str | None) -> bytes:
    return digest(f"creator {' '.join((creator or '').casefold().split())}")


def marks_of(db: sqlite3.Connection, kind: str) -> set[bytes]:
    return {row[0] for row in db.execute("SELECT hash FROM marks WHERE kind = ?", (kind,))}


class Forgotten:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.sources = marks_of(db, "source")
        self.contents = marks_of(db, "content")
        self.subjects = marks_of(db, "subject")
        self._pictures = words(b"".join(marks_of(db, "picture")))

    def resembles(self, fingerprint: bytes) -> bool:
        return bool(same_picture(words(fingerprint)[0], self._pictures).any())


def same_picture(fingerprint: np.ndarray, others: np.ndarray) -> np.ndarray:
    face, whole = distances(fingerprint, others)
    return np.any([(face <= f) & (whole <= w) for f, w in _FACE_AND_WHOLE_BITS], axis=0)
