"""Whether a photo from outside is a copy of one in the corpus. The corpus is not changed."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from curate.corpus.clusters import load_index, stored_crop
from curate.duplicates.fingerprint import fingerprint, whole_view
from curate.duplicates.hash_check import stretched_hashes
from curate.duplicates.pixel_check import compare
from curate.duplicates.registration import Crop
from curate.workspace import Workspace
from periocular.alignment import FACE
from periocular.finders import finder_named
from periocular.image import Picture


@dataclass(frozen=True)
class Likeness:
    fingerprint: bytes
    crop: Crop

    @classmethod
    def of(cls, picture: Picture, eyes: np.ndarray) -> "Likeness":
        aligned = FACE.crop(picture, eyes)
        crop = Crop.of(aligned, eyes, (picture.width, picture.height))
        return cls(fingerprint(aligned, whole_view(picture)), crop)


class CopySearch:
    """A search among these images, or among all. A retouched version counts as a copy."""

    def __init__(self, workspace: Workspace, image_ids: Collection[int] | None = None) -> None:
        self._workspace = workspace
        self._threshold = workspace.settings.duplicates.min_similarity
        self._index = load_index(workspace.db, image_ids)

    def of(self, likeness: Likeness) -> list[int]:
        return [
            image_id
            for image_id in self._index.candidates(
                likeness.fingerprint, stretched_hashes(likeness.crop)
            )
            if (stored := stored_crop(self._workspace, image_id))
            and compare(likeness.crop, stored[1]).similarity >= self._threshold
        ]


def copies_of_file(workspace: Workspace, data: bytes) -> tuple[set[int], Likeness | None]:
    """The corpus's images of the photo that a file holds, and its likeness if it has a face."""
    picture = Picture(data)
    images = workspace.db.images.with_hashes([hashlib.sha256(data).hexdigest()])
    if not (face := finder_named(workspace.finder).find(picture)):
        return images, None
    likeness = Likeness.of(picture, face.eyes)
    return images.union(CopySearch(workspace).of(likeness)), likeness
