"""Opening a face that the corpus holds."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from curate.db import Row
from curate.duplicates.registration import as_thumbnail
from curate.workspace import Workspace, whole_original
from data_manifests.errors import CurateError
from periocular.alignment import FACE
from periocular.face import Location
from periocular.finders import finder_named
from periocular.image import Picture


@dataclass(frozen=True)
class StoredFace:
    """Plain values, so that another process can open it. `name` is its path or URL."""

    name: str
    original: Path
    finder: str
    landmarks: bytes
    data: bytes | None = None

    @property
    def eyes(self) -> np.ndarray:
        scheme = finder_named(self.finder).scheme
        return scheme.eye_centres(scheme.from_bytes(self.landmarks))

    def loaded(self) -> "StoredFace":
        """With its original's bytes, for a worker that shares no disk."""
        if data := self.data or whole_original(self.original):
            return replace(self, data=data)
        raise CurateError(
            f"The workspace's copy of {self.name} is missing or damaged. "
            "Run `curate check --repair`."
        )

    def picture(self) -> Picture:
        # A stored camera raw file was let in by the preview inside it, and stays so.
        return Picture(self.loaded().data or b"", raw_preview=True)

    def open(self) -> tuple[Picture, Location]:
        finder, picture = finder_named(self.finder), self.picture()
        return picture, finder.locate(picture, finder.scheme.from_bytes(self.landmarks))


def thumbnail_of(workspace: Workspace, image: Row | None) -> bytes | None:
    """For a row of `db.images.get`, a JPEG of the aligned face, or of all of a faceless picture.

    None if its pixels were deleted, or are lost.
    """
    if not image:
        return None
    if image["jpeg"] != b"":  # Only a small picture's is left empty, to be cut again.
        return image["jpeg"]
    original = workspace.original(image["sha256"])
    if not (data := whole_original(original)):
        return None
    face = StoredFace("", original, image["finder"], image["landmarks"], data)
    return as_thumbnail(FACE.crop(face.picture(), face.eyes))


def stored_face(workspace: Workspace, image_id: int) -> StoredFace:
    if not (row := workspace.db.images.face(image_id)):
        raise CurateError("A face was erased meanwhile. Run the command again.")
    name, sha256, finder, landmarks = row
    return StoredFace(name or sha256, workspace.original(sha256), finder, landmarks)
