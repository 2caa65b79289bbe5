"""Perceptual hashes of an aligned face, of its mirror image and of the whole picture.

Each is a 256-bit pHash. Workspaces, galleries and models store them, so they must not change.
"""

from functools import cache

import numpy as np
from PIL import Image

from periocular.alignment import scaling
from periocular.image import Picture

# Brows to nostrils in the aligned face: above most captions, and inside most crops.
FACE_BOX = (56, 60, 200, 168)
_SIDE, _SAMPLES = 16, 64
WORDS = _SIDE * _SIDE // 64
FACE, MIRROR, WHOLE = range(3)
_WHOLE_SIDE = 128
# Mirroring flips the sign of every odd horizontal frequency, and so nearly all of those bits.
_MIRRORING = np.uint64(0x5555_5555_5555_5555)
# Of 256 bits each. A pair must meet both limits of a rule: the first is for resized copies, whose
# landmarks may move, and the second for retouched ones. benchmarks/forgetting.py measures them.
_FACE_AND_WHOLE_BITS = (70, 12), (36, 24)


def whole_view(picture: Picture) -> np.ndarray:
    """The whole picture, small and grey."""
    scale = _WHOLE_SIDE / min(picture.width, picture.height)
    return picture.sketch(
        scaling(scale), (round(picture.width * scale), round(picture.height * scale))
    )


def fingerprint(aligned: np.ndarray, whole: np.ndarray) -> bytes:
    left, top, right, bottom = FACE_BOX
    face = _frequencies(Image.fromarray(aligned[top:bottom, left:right]).convert("L"))
    return hashes_both_ways(face) + hash_of(_frequencies(Image.fromarray(whole)))


def whole_hashes(whole: np.ndarray) -> bytes:
    """The last part of a `fingerprint`, then that of the mirror image. It needs no face."""
    return hashes_both_ways(_frequencies(Image.fromarray(whole)))


def _frequencies(grey: Image.Image) -> np.ndarray:
    """The (16, 16) lowest DCT coefficients. A hash says which are above their median."""
    samples = np.asarray(grey.resize((_SAMPLES, _SAMPLES), Image.Resampling.LANCZOS))
    return cosines(_SAMPLES) @ samples @ cosines(_SAMPLES).T


@cache
def cosines(samples: int) -> np.ndarray:
    """The 16 lowest frequencies of an unscaled DCT-II."""
    return np.cos(np.pi * np.outer(np.arange(_SIDE), np.arange(samples) + 0.5) / samples)


def words(fingerprints: bytes) -> np.ndarray:
    """(count, 3, WORDS) for one fingerprint or several joined."""
    return np.frombuffer(fingerprints, "<u8").reshape(-1, 3, WORDS)


def distances(first: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The differing bits, of 256, of the faces (mirrored or not) and of the whole pictures."""
    faces = (differing_bits(first[own], others[:, FACE]) for own in (FACE, MIRROR))
    return np.minimum(*faces), differing_bits(first[WHOLE], others[:, WHOLE])


def distances_both_ways(first: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Like `distances`, with a row for the first picture as it is and one for its mirror image."""
    wholes = np.stack([first[WHOLE], first[WHOLE] ^ _MIRRORING])
    return (
        differing_bits(first[[FACE, MIRROR], None], others[:, FACE]),
        differing_bits(wholes[:, None], others[:, WHOLE]),
    )


def differing_bits(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.bitwise_count(first ^ second).sum(axis=-1)


def is_mirrored(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether one of two copies is the mirror image of the other."""
    as_it_is, mirrored = differing_bits(first[[FACE, MIRROR]], second[FACE])
    return bool(mirrored < as_it_is)


def same_picture(fingerprint: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which of `others` the hashes alone show to be this picture, uncropped."""
    face, whole = distances_both_ways(fingerprint, others)
    return np.any([(face <= f) & (whole <= w) for f, w in _FACE_AND_WHOLE_BITS], axis=(0, 1))


def bits_of(hashed: np.ndarray) -> np.ndarray:
    """One hash's WORDS as (16, 16) bits, by vertical and then horizontal frequency."""
    bits = np.unpackbits(np.ascontiguousarray(hashed).view(np.uint8))
    return bits.reshape(2, 2, 8, 8).swapaxes(1, 2).reshape(_SIDE, _SIDE).astype(bool)


def hash_of(coefficients: np.ndarray) -> bytes:
    """The hash of (16, 16) coefficients, or the joined hashes of a stack of them.

    It goes by quadrants, so that the first word holds the lowest, steadiest frequencies.
    """
    values = coefficients.reshape(-1, _SIDE * _SIDE)
    # No value lies between the two in the middle, so the lower one serves as the median.
    bits = values > np.sort(values)[:, _SIDE * _SIDE // 2 - 1, None]
    return np.packbits(bits.reshape(-1, 2, 8, 2, 8).swapaxes(2, 3)).tobytes()


def hashes_both_ways(coefficients: np.ndarray) -> bytes:
    """The hash of each picture, then that of its mirror image."""
    return hash_of(np.stack([coefficients, coefficients * (-1) ** np.arange(_SIDE)], axis=-3))
