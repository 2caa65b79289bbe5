"""The hashes that keep forgotten pictures out of the corpus."""

from curate.common.names import digest
from curate.db import Database
from curate.duplicates.fingerprint import same_picture, words

FORGOTTEN = "forgotten: this photo or its subject was erased"


def trace(text: str) -> str:
    """What a model keeps of a subject or photo that it learnt from, to know when it is stale."""
    return digest(f"learnt from {text}").hex()[:12]


def creator_mark(creator: str | None) -> bytes:
    return digest(f"creator {' '.join((creator or '').casefold().split())}")


class Forgotten:
    def __init__(self, db: Database) -> None:
        self.sources = db.blocklist.of_kind("source")
        self.contents = db.blocklist.of_kind("content")
        self.subjects = db.blocklist.of_kind("subject")
        self._pictures = words(b"".join(db.blocklist.of_kind("picture")))

    def resembles(self, fingerprint: bytes) -> bool:
        return bool(same_picture(words(fingerprint)[0], self._pictures).any())
