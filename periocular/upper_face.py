"""dlib's face detector, cut down to the forehead, brows and eyes."""

from functools import cache
from typing import Any

import dlib
import numpy as np

# Each filter is 31 planes of 10x10 cells, and then a threshold.
_PLANES, _CELLS, _ROWS_KEPT = 31, 10, 4
_WEIGHTS = _PLANES * _CELLS * _CELLS
_FILTER_START = b"\x82" + (_WEIGHTS + 1).to_bytes(2, "little") + b"\x81\x01"
_ZERO = b"\x01\x00\x01\x00"
_LIFTED = np.sqrt(255 * np.arange(256)).astype(np.uint8)


class UpperFaceDetector:
    """Lifts the shadows first: beside a bright mask, a dark face's edges would count for little."""

    def __init__(self) -> None:
        self._detector = _cut_down_detector()

    def run(self, pixels: np.ndarray, upsampling: int, weakest: float) -> Any:
        return self._detector.run(_LIFTED[pixels], upsampling, weakest)


upper_face_detector = cache(UpperFaceDetector)


def _cut_down_detector() -> Any:
    """dlib shows its filters only in serialised form, so the lower rows are zeroed there."""
    (state,) = dlib.get_frontal_face_detector().__getstate__()
    head, *filters = state.split(_FILTER_START)
    kept = np.append(np.arange(_WEIGHTS) // _CELLS % _CELLS < _ROWS_KEPT, False)
    edited = (
        b"".join(n if keep else _ZERO for n, keep in zip(_numbers(f), kept, strict=True))
        for f in filters
    )
    detector = dlib.fhog_object_detector.__new__(dlib.fhog_object_detector)
    detector.__setstate__((_FILTER_START.join([head, *edited]),))
    return detector


def _numbers(data: bytes) -> list[bytes]:
    """A number is a mantissa and an exponent, each led by a byte that gives its length."""
    numbers, start = [], 0
    while start < len(data):
        middle = start + 1 + (data[start] & 15)
        end = middle + 1 + (data[middle] & 15)
        numbers.append(data[start:end])
        start = end
    return numbers
