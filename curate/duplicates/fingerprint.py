"""Perceptual hashes of an aligned face, of its mirror image and of the whole picture."""

import imagehash
import numpy as np
from PIL import Image

from periocular.alignment import scaling
from periocular.image import Picture

# Brows to nostrils in the aligned face: above most captions, and inside most crops.
_FACE_BOX = (56, 60, 200, 168)
_SIDE = 16
WORDS = _SIDE * _SIDE // 64
FACE, MIRROR, WHOLE = range(3)
_WHOLE_SIDE = 128
# Of 256 bits each. A pair must meet both limits of a rule: the first is for resized copies, whose
# landmarks may move, and the second for retouched ones. benchmarks/forgetting.py measures them.
_FACE_AND_WHOLE_BITS = (70, 12), (36, 24)


def whole_view(picture: Picture) -> np.ndarray:
    scale = _WHOLE_SIDE / min(picture.width, picture.height)
    return picture.sketch(
        scaling(scale), (round(picture.width * scale), round(picture.height * scale))
    )


def fingerprint(aligned: np.ndarray, whole: np.ndarray) -> bytes:
    face = Image.fromarray(aligned).crop(_FACE_BOX).convert("L")
    views = face, face.transpose(Image.Transpose.FLIP_LEFT_RIGHT), Image.fromarray(whole)
    return b"".join(map(_hash, views))


def words(fingerprints: bytes) -> np.ndarray:
    """(count, 3, WORDS) for one fingerprint or several joined."""
    return np.frombuffer(fingerprints, "<u8").reshape(-1, 3, WORDS)


def distances(first: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The differing bits, of 256, of the faces (mirrored or not) and of the whole pictures."""

    def between(own: int, other: int) -> np.ndarray:
        return np.bitwise_count(others[:, other] ^ first[own]).sum(axis=1)

    return np.minimum(between(FACE, FACE), between(MIRROR, FACE)), between(WHOLE, WHOLE)


def _hash(image: Image.Image) -> bytes:
    """By quadrants, so that the first word holds the lowest, steadiest frequencies."""
    bits = imagehash.phash(image, _SIDE).hash
    return np.packbits(bits.reshape(2, 8, 2, 8).swapaxes(1, 2)).tobytes()


def same_picture(fingerprint: np.ndarray, others: np.ndarray) -> np.ndarray:
    face, whole = distances(fingerprint, others)
    return np.any([(face <= f) & (whole <= w) for f, w in _FACE_AND_WHOLE_BITS], axis=0)
