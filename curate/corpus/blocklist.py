"""The hashes that keep forgotten pictures out of the corpus."""

from curate.common.names import digest, face_id
from curate.db import Database
from curate.duplicates.hash_check import HashCheck
from curate.duplicates.registration import Crop

FORGOTTEN = "forgotten: this photo or its subject was erased"


def trace(text: str) -> str:
    """What a model keeps of a subject or photo that it learnt from, to know when it is stale."""
    return digest(f"learnt from {text}").hex()[:12]


def creator_mark(creator: str | None) -> bytes:
    return digest(f"creator {' '.join((creator or '').casefold().split())}")


class Forgotten:
    def __init__(self, db: Database) -> None:
        self.sources = db.blocklist.of_kind("source")
        self._contents = {face_id(mark.hex()) for mark in db.blocklist.of_kind("content")}
        self.subjects = db.blocklist.of_kind("subject")
        self._pictures = HashCheck(db.blocklist.of_kind("picture"))

    def holds(self, content: str) -> bool:
        """Whether the picture with this content hash, or this id in a manifest, was forgotten."""
        return face_id(content) in self._contents

    def resembles(self, fingerprint: bytes, face: bytes | Crop | None = None) -> bool:
        """Whether a face is from a forgotten photograph. `face` is its thumbnail or its crop."""
        return self._pictures.holds(fingerprint, face)
