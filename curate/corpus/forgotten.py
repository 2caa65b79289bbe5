"""The hashes that keep forgotten pictures out of the corpus."""

from collections.abc import Collection, Iterable

from curate.common.names import digest, face_id, loose_key, subject_key
from curate.db import Database
from curate.db.bars import Mark
from curate.duplicates.hash_check import EyeHashes, HashCheck, eye_hash
from curate.duplicates.registration import Crop


def trace(text: str) -> str:
    """What a model keeps of a subject or photo that it learnt from, to know when it is stale."""
    return digest(f"learnt from {text}").hex()[:12]


def creator_mark(creator: str | None) -> bytes:
    return digest(f"creator {' '.join((creator or '').casefold().split())}")


def subject_marks(name: str) -> tuple[bytes, bytes, bytes]:
    """Of this very name, of it in any letter case, and of any that a typist may make of it."""
    return (
        digest(name),
        digest(f"called {subject_key(name)}"),
        digest(f"spelt like {loose_key(name)}"),
    )


def eye_hashes(db: Database, image_ids: Iterable[int]) -> dict[int, bytes]:
    """Of those images that have a face, whether or not their pixels are still stored."""
    return {row["id"]: row["hash"] or eye_hash(row["jpeg"]) for row in db.images.eyes(image_ids)}


def delete_pixels(db: Database, image_ids: Collection[int]) -> None:
    """Leave only the hashes by which copies of these images are known."""
    db.images.store_eye_hashes(eye_hashes(db, image_ids))
    db.images.delete_pixels(image_ids)


class Forgotten:
    def __init__(self, db: Database) -> None:
        self.sources = db.bars.marks(Mark.SOURCE)
        self._contents = {face_id(mark.hex()) for mark in db.bars.marks(Mark.CONTENT)}
        self.subjects = db.bars.marks(Mark.SUBJECT)
        self._pictures = HashCheck(db.bars.marks(Mark.PICTURE))
        self._eyes = EyeHashes(db.bars.marks(Mark.EYES))

    def has_withdrawn(self, subject: str) -> bool:
        return not self.subjects.isdisjoint(subject_marks(subject))

    def holds(self, content: str) -> bool:
        """Whether the picture with this content hash, or this id in a manifest, was forgotten."""
        return face_id(content) in self._contents

    def resembles(self, fingerprint: bytes, face: bytes | Crop) -> bool:
        """Whether a face is from a forgotten photograph. `face` is its thumbnail or its crop."""
        return self._pictures.holds(fingerprint, face) or bool(self._eyes.find(face))
