"""Whether a face is from a photograph of which nothing is left but its fingerprint.

The whole picture's hash is lost to a crop. The face's hash is not, but it changes with the
landmarks, which differ between copies and between finders. So the new face is shifted, turned and
scaled until its hash is as near as it gets: a copy then comes nearer than another photo can.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from curate.duplicates.fingerprint import (
    FACE,
    FACE_BOX,
    bits_of,
    cosines,
    distances_both_ways,
    same_picture,
    words,
)
from curate.duplicates.registration import Crop, decoded

# Of 256 bits each. benchmarks/forgetting.py measures these limits.
_WORTH_FITTING, _MOST_FITS = 92, 2
_FITTED_BITS = 10
# Where the whole pictures are this near too, mirrored or not, the faces may be further apart.
_WHOLE_BITS, _FITTED_BITS_IF_WHOLE = 20, 24
_SAMPLES, _STEPS = 48, 8
_COSINES = cosines(_SAMPLES).astype(np.float32)


class HashCheck:
    """The fingerprints of photographs that must stay out."""

    def __init__(self, fingerprints: Iterable[bytes]) -> None:
        self._prints = words(b"".join(fingerprints))

    def holds(self, fingerprint: bytes, face: bytes | Crop | None = None) -> bool:
        """`face` is the photo's thumbnail or crop. Without it, a cropped copy is not known."""
        own = words(fingerprint)[0]
        if len(self._prints) == 0:
            return False
        if same_picture(own, self._prints).any():
            return True
        faces, wholes = distances_both_ways(own, self._prints)
        is_whole = wholes <= _WHOLE_BITS
        order = np.where(is_whole, 0, faces)
        near = np.argwhere(order <= _WORTH_FITTING)
        if face is None or len(near) == 0:
            return False
        pixels = face.pixels if isinstance(face, Crop) else cv2.pyrDown(decoded(face))
        return any(
            _fitted_distance(pixels, self._prints[place, FACE], mirrored=mirrored)
            <= (_FITTED_BITS_IF_WHOLE if is_whole[mirrored, place] else _FITTED_BITS)
            for mirrored, place in near[np.argsort(order[*near.T], kind="stable")[:_MOST_FITS]]
        )


def _fitted_distance(pixels: np.ndarray, stored: np.ndarray, *, mirrored: bool) -> int:
    """The fewest bits in which a stored hash differs from that of a `Crop`'s pixels, moved about.

    Each step is one of Newton's method on a logistic loss, with the stored bits as the labels.
    """
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    wanted = bits_of(stored).ravel()
    left, top, right, bottom = FACE_BOX
    # From the hash's samples to offsets from the box's centre, and from those to the crop.
    step = np.array([right - left, bottom - top]) / (2 * _SAMPLES)
    sampling = np.vstack([np.column_stack([np.diag(step), -step * (_SAMPLES - 1) / 2]), [0, 0, 1]])
    centre = (left + right - 1) / 4, (top + bottom - 1) / 4
    placing = np.array([[-1.0 if mirrored else 1.0, 0, centre[0]], [0, 1, centre[1]]])
    y, x = (np.indices((_SAMPLES, _SAMPLES)) - (_SAMPLES - 1) / 2) * step[::-1, None, None]
    flags, fewest = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, 256
    for _ in range(_STEPS):
        view = cv2.warpAffine(
            grey, placing @ sampling, x.shape, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        dy, dx = np.gradient(view, *step[::-1])
        layers = np.stack([view, dx * x + dy * y, dy * x - dx * y, dx, dy], dtype=np.float32)
        spectra = (_COSINES @ layers @ _COSINES.T).reshape(5, -1)
        values = spectra[0] - np.median(spectra[0])
        wrong = int(np.count_nonzero((values > 0) != wanted))
        fewest = min(fewest, wrong)
        # Each coefficient is weighed against its neighbours, more sharply as the fit improves.
        sizes = np.abs(values).reshape(16, 16)
        sizes[0, 0] = sizes[0, 1]
        scale = (cv2.blur(sizes, (5, 5)).ravel() + 1) * max(wrong, 12) / 100
        chance = 0.5 + 0.5 * np.tanh(values / scale / 2)
        slopes = spectra[1:] / scale
        hessian = (slopes * (chance * (1 - chance) + 0.02)) @ slopes.T + 1e-3 * np.eye(4)
        zoom, turn, *shift = np.linalg.solve(hessian, slopes @ (wanted - chance))
        placing = placing @ [[1 + zoom, -turn, shift[0]], [turn, 1 + zoom, shift[1]], [0, 0, 1]]
    return fewest
