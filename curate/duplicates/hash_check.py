"""Whether a face is from a photograph of which nothing is left but hashes.

The whole picture's hash is lost to a crop, and the face's to a close-up of the eyes. A face is
given as its thumbnail or its crop.
"""

from collections.abc import Iterable

import numpy as np

from curate.duplicates.fingerprint import (
    FACE,
    FACE_BOX,
    WORDS,
    differing_bits,
    distances_both_ways,
    hash_of,
    hashes_both_ways,
    same_picture,
    words,
)
from curate.duplicates.hash_fit import Patch
from curate.duplicates.registration import Crop

# From the brows to just under the eyes, which every usable crop shows.
_EYE_BOX = (56, 64, 200, 124)
# Of 256 bits each. benchmarks/forgetting.py measures these limits.
_WORTH_FITTING, _EYES_WORTH_FITTING, _MOST_FITS = 92, 56, 2
_FITTED_BITS = 10
# Where the whole pictures are this near too, mirrored or not, the faces may be further apart.
_WHOLE_BITS, _FITTED_BITS_IF_WHOLE = 20, 24


class HashCheck:
    """The fingerprints of photographs that must stay out."""

    def __init__(self, fingerprints: Iterable[bytes]) -> None:
        self._prints = words(b"".join(fingerprints))

    def holds(self, fingerprint: bytes, face: bytes | Crop | None) -> bool:
        """Without the face's pixels, a cropped copy is not known."""
        own = words(fingerprint)[0]
        if same_picture(own, self._prints).any():
            return True
        if face is None or not len(self._prints):
            return False
        faces, wholes = distances_both_ways(own, self._prints)
        is_whole = wholes <= _WHOLE_BITS
        return any(
            Patch(face, FACE_BOX).fitted_distance(self._prints[place, FACE], mirrored=mirrored)
            <= (_FITTED_BITS_IF_WHOLE if is_whole[mirrored, place] else _FITTED_BITS)
            for mirrored, place in _nearest(np.where(is_whole, 0, faces), _WORTH_FITTING)
        )


class EyeHashes:
    """The `eye_hash` of each photograph that must stay out."""

    def __init__(self, hashes: Iterable[bytes]) -> None:
        self._hashes = np.frombuffer(b"".join(hashes), "<u8").reshape(-1, WORDS)

    def find(self, face: bytes | Crop) -> list[int]:
        """The places of the hashes that were taken of this very eye region."""
        if not len(self._hashes):
            return []
        patch = Patch(face, _EYE_BOX)
        own = np.frombuffer(hashes_both_ways(patch.frequencies()), "<u8").reshape(2, 1, WORDS)
        return [
            int(place)
            for mirrored, place in _nearest(differing_bits(own, self._hashes), _EYES_WORTH_FITTING)
            if patch.fitted_distance(self._hashes[place], mirrored=mirrored) <= _FITTED_BITS
        ]


def eye_hash(face: bytes | Crop) -> bytes:
    """A 256-bit pHash of the eye region. Workspaces store it, so it must not change."""
    return hash_of(Patch(face, _EYE_BOX).frequencies())


def _nearest(bits: np.ndarray, limit: int) -> np.ndarray:
    """Whether mirrored, and the place, of the few nearest in (2, hashes) distances."""
    near = np.argwhere(bits <= limit)
    return near[np.argsort(bits[*near.T], kind="stable")[:_MOST_FITS]]
