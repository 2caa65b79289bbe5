"""The hashes that keep forgotten pictures out of the corpus."""

from collections.abc import Iterable, Mapping

from curate.common.names import digest, face_id, loose_key, subject_key
from curate.corpus.stored import thumbnail_of
from curate.db import Database
from curate.db.bars import Mark
from curate.duplicates.hash_check import EyeHashes, HashCheck, eye_hash
from curate.duplicates.registration import Crop
from curate.workspace import Workspace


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


def eye_hashes(workspace: Workspace, image_ids: Iterable[int]) -> dict[int, bytes]:
    """Of those images that have a face, whether or not their pixels are still stored."""
    hashes = {}
    for image in map(workspace.db.images.get, image_ids):
        if image and image["eye_hash"]:
            hashes[image["id"]] = image["eye_hash"]
        elif image and image["fingerprint"] and (jpeg := thumbnail_of(workspace, image)):
            hashes[image["id"]] = eye_hash(jpeg)
    return hashes


def delete_pixels(workspace: Workspace, contents: Mapping[int, str]) -> None:
    """Of these images, each with its content hash, leave only the hashes that know a copy.

    The rows go last, so that what an interruption left is found again.
    """
    db = workspace.db
    db.images.store_eye_hashes(eye_hashes(workspace, contents))
    for sha256 in contents.values():
        workspace.original(sha256).unlink(missing_ok=True)
    db.images.delete_pixels(contents)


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
