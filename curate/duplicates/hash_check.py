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
# A face is tried as it is, and as if it were up to twice too long or too wide.
_STRETCHES, _STARTS = 1.12 ** np.r_[0, -6:0, 1:7], 5
_COMMON_STRETCHES = 1.22, 1.42, 1 / 1.22, 1 / 1.42
_WORTH_STRETCHING, _GAIN_BY_STRETCHING = 64, 10
# Where the whole pictures are this near too, mirrored or not, the faces may be further apart.
_WHOLE_BITS, _FITTED_BITS_IF_WHOLE = 20, 24


class HashCheck:
    """The fingerprints of photographs that must stay out."""

    def __init__(self, fingerprints: Iterable[bytes]) -> None:
        self._prints = words(b"".join(fingerprints))
        self._faces = np.ascontiguousarray(self._prints[:, FACE])

    def holds(self, fingerprint: bytes, face: bytes | Crop | None) -> bool:
        """Without the face's pixels, a cropped copy is not known."""
        if not len(self._prints):
            return False
        own = words(fingerprint)[0]
        if same_picture(own, self._prints).any():
            return True
        if face is None:
            return False
        is_whole = distances_both_ways(own, self._prints)[1] <= _WHOLE_BITS
        return bool(_matches(Patch(face, FACE_BOX), self._faces, _WORTH_FITTING, is_whole))


class EyeHashes:
    """The `eye_hash` of each photograph that must stay out."""

    def __init__(self, hashes: Iterable[bytes]) -> None:
        self._hashes = np.frombuffer(b"".join(hashes), "<u8").reshape(-1, WORDS)

    def find(self, face: bytes | Crop) -> list[int]:
        """The places of the hashes that were taken of this very eye region."""
        if not len(self._hashes):
            return []
        is_whole = np.zeros((2, len(self._hashes)), bool)
        return _matches(Patch(face, _EYE_BOX), self._hashes, _EYES_WORTH_FITTING, is_whole)


def stretched_hashes(face: np.ndarray | Crop) -> bytes:
    """The hashes that the face would have, mirrored or not, if its picture had another shape."""
    return _hashes(Patch(face, FACE_BOX), _COMMON_STRETCHES)


def eye_hash(face: bytes | Crop) -> bytes:
    """A 256-bit pHash of the eye region. Workspaces store it, so it must not change."""
    return hash_of(Patch(face, _EYE_BOX).frequencies())


def _matches(
    patch: Patch, hashes: np.ndarray, worth_fitting: int, is_whole: np.ndarray
) -> list[int]:
    """The places of the hashes that were taken of this patch.

    `is_whole` is (2, hashes): where the whole pictures are near, as they are and mirrored.
    """
    views = _hashes(patch, _STRETCHES)
    bits = differing_bits(np.frombuffer(views, "<u8").reshape(-1, 2, 1, WORDS), hashes)
    plain, stretched = bits[0], bits[1:].min(axis=0)
    tries = [(*near, 1.0) for near in _nearest(plain, worth_fitting, is_whole)]
    stretched[stretched > plain - _GAIN_BY_STRETCHING] = 256
    for mirrored, place in _nearest(stretched, _WORTH_STRETCHING, is_whole):
        # A stretch misplaces the eyes of a turned head, and then the nearest start may be wrong.
        at = int(mirrored), place
        starts = bits[1:, *at].argsort()[: _STARTS if is_whole[at] else 1]
        tries += [(mirrored, place, stretch) for stretch in _STRETCHES[1:][starts]]
    found: list[int] = []
    for mirrored, place, stretch in tries:
        limit = _FITTED_BITS_IF_WHOLE if is_whole[int(mirrored), place] else _FITTED_BITS
        if place not in found and (
            patch.fitted_distance(hashes[place], mirrored=mirrored, stretch=stretch) <= limit
        ):
            found.append(place)
    return found


def _hashes(patch: Patch, stretches: Iterable[float]) -> bytes:
    return hashes_both_ways(np.array([patch.frequencies(stretch) for stretch in stretches]))


def _nearest(bits: np.ndarray, limit: int, is_whole: np.ndarray) -> list[tuple[bool, int]]:
    """Whether mirrored, and the place, of the few nearest in (2, hashes) distances."""
    near = np.argwhere((bits <= limit) | is_whole)
    order = np.lexsort((bits[*near.T], ~is_whole[*near.T]))
    return [(bool(mirrored), int(place)) for mirrored, place in near[order[:_MOST_FITS]]]
