"""Which photos a model learnt from, as hashes that travel with it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from curate.common.names import face_id
from curate.duplicates.fingerprint import same_picture, words
from curate.workspace import Workspace

_SHA256_BYTES = 32


@dataclass(frozen=True, eq=False)
class TrainingPhotos:
    """The SHA-256 of each file and the perceptual hash of each face, as sorted and joined bytes.

    They tell whether a given photo was learnt from, and hold no name, path or pixel.
    """

    contents: np.ndarray
    fingerprints: np.ndarray

    def __post_init__(self) -> None:
        """Raises ValueError for arrays that are not whole hashes."""
        if any(array.dtype != np.uint8 or array.ndim != 1 for array in vars(self).values()):
            raise ValueError("its hashes are not bytes")
        self.contents.reshape(-1, _SHA256_BYTES)
        words(self.fingerprints.tobytes())

    @classmethod
    def of(cls, workspace: Workspace, image_ids: Collection[int]) -> Self:
        """These corpus images, and the files of their duplicates."""
        hashes = workspace.db.images.hashes(image_ids)
        # Of a crop that a manifest brought, only the start of its original's hash is known.
        listed = workspace.db.releases.listed_ids(image_ids) - set(map(face_id, hashes))
        contents = (bytes.fromhex(text).ljust(_SHA256_BYTES, b"\0") for text in hashes | listed)
        return cls(_joined(contents), _joined(fingerprints_of(workspace, image_ids)))

    @cached_property
    def hashes(self) -> set[str]:
        text, length = self.contents.tobytes().hex(), 2 * _SHA256_BYTES
        return {text[start : start + length] for start in range(0, len(text), length)}

    def holds(self, sha256: str | None, fingerprint: bytes | None) -> bool:
        """Whether a photo is one of these, or a copy of one. A manifest's id serves as `sha256`."""
        if sha256 and face_id(sha256) in self._ids:
            return True
        return bool(fingerprint and same_picture(words(fingerprint)[0], self._words).any())

    def state(self) -> dict[str, np.ndarray]:
        return {"contents": self.contents, "fingerprints": self.fingerprints}

    @cached_property
    def _ids(self) -> set[str]:
        return set(map(face_id, self.hashes))

    @cached_property
    def _words(self) -> np.ndarray:
        return words(self.fingerprints.tobytes())


def fingerprints_of(workspace: Workspace, image_ids: Collection[int]) -> list[bytes]:
    return [row[1] for rows in workspace.db.clusters.fingerprints(image_ids) for row in rows]


def _joined(hashes: Iterable[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(sorted(hashes)), np.uint8)
