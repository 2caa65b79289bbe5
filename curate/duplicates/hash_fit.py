"""Moving a face about until the hash of a part of it is as near to a stored hash as it gets.

A hash changes with the landmarks, which differ between copies and between finders. After the fit,
a copy comes nearer than another photo can.
"""

import cv2
import numpy as np

from curate.duplicates.fingerprint import bits_of, cosines
from curate.duplicates.registration import Crop, decoded
from periocular.alignment import FACE

# Left, top, right and bottom in the `FACE` frame.
Box = tuple[int, int, int, int]

_SAMPLES, _STEPS = 48, 8
_COSINES = cosines(_SAMPLES).astype(np.float32)
_OFFSETS = np.indices((_SAMPLES, _SAMPLES)) - (_SAMPLES - 1) / 2
# The ways in which a patch can move, as changes to an affine map.
_MOVES = np.array(
    [
        [[1, 0, 0], [0, 1, 0]],  # Zoom.
        [[0, -1, 0], [1, 0, 0]],  # Turn.
        [[0, 0, 1], [0, 0, 0]],  # Right.
        [[0, 0, 0], [0, 0, 1]],  # Down.
        [[0, 0, 0], [0, 1, 0]],  # Stretch.
        [[0, 1, 0], [0, 0, 0]],  # Shear, which a stretch gives a tilted head.
    ]
)
_PLAIN_STRETCH = 1.12


class Patch:
    """A part of a face, which is given as its thumbnail, its aligned pixels or its crop."""

    def __init__(self, face: bytes | np.ndarray | Crop, box: Box) -> None:
        face = decoded(face) if isinstance(face, bytes) else face
        pixels = face.pixels if isinstance(face, Crop) else cv2.pyrDown(face)
        self._grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
        left, top, right, bottom = box
        self._step = step = np.array([right - left, bottom - top]) / (2 * _SAMPLES)
        # From the hash's samples to offsets from the box's centre.
        self._sampling = np.vstack([np.c_[np.diag(step), -step * (_SAMPLES - 1) / 2], [0, 0, 1]])
        self._centre = (left + right - 1) / 4, (top + bottom - 1) / 4

    def frequencies(self, stretch: float = 1) -> np.ndarray:
        """The (16, 16) lowest DCT coefficients, if the face is this many times too long."""
        return _COSINES @ self._view(self._placing(stretch)) @ _COSINES.T

    def fitted_distance(self, stored: np.ndarray, *, mirrored: bool, stretch: float = 1) -> int:
        """The fewest bits in which a stored hash differs, as the patch moves, turns and scales.

        Each step is one of Newton's method on a logistic loss, with the stored bits as the labels.
        A slight turn of the head would pass for a slight stretch. So the patch stretches only if
        it starts from a `stretch`, and wrong bits count double while that is slight.
        """
        wanted, fewest = bits_of(stored).ravel(), 256
        placing = self._placing(stretch) * (-1 if mirrored else 1, 1, 1)
        moves = _MOVES[:4] if stretch == 1 else _MOVES
        y, x = _OFFSETS * self._step[::-1, None, None]
        shifts = np.tensordot(moves, np.stack([x, y, np.ones_like(x)]), 1).astype(np.float32)
        for _ in range(_STEPS):
            view = self._view(placing)
            dy, dx = np.gradient(view, *self._step[::-1])
            layers = np.concatenate([[view], shifts[:, 0] * dx + shifts[:, 1] * dy])
            spectra = (_COSINES @ layers @ _COSINES.T).reshape(len(layers), -1)
            values = spectra[0] - np.median(spectra[0])
            wrong = int(np.count_nonzero((values > 0) != wanted))
            is_slight = stretch != 1 and np.linalg.cond(placing[:, :2]) < _PLAIN_STRETCH
            fewest = min(fewest, 2 * wrong if is_slight else wrong)
            # Each coefficient is weighed against its neighbours, more sharply as the fit improves.
            sizes = np.abs(values).reshape(16, 16)
            sizes[0, 0] = sizes[0, 1]
            scale = (cv2.blur(sizes, (5, 5)).ravel() + 1) * max(wrong, 12) / 100
            chance = 0.5 + 0.5 * np.tanh(values / scale / 2)
            slopes = spectra[1:] / scale
            hessian = (slopes * (chance * (1 - chance) + 0.02)) @ slopes.T
            step = np.linalg.solve(hessian + 1e-3 * np.eye(len(moves)), slopes @ (wanted - chance))
            placing = placing @ (np.eye(3) + np.vstack([np.tensordot(step, moves, 1), [0, 0, 0]]))
        return fewest

    def _placing(self, stretch: float) -> np.ndarray:
        """From offsets from the box's centre to the crop. The eyes stay where they are."""
        (x, y), eyes = self._centre, FACE.eye_height / 2
        return np.array([[1, 0, x], [0, stretch, eyes + (y - eyes) * stretch]])

    def _view(self, placing: np.ndarray) -> np.ndarray:
        return cv2.warpAffine(
            self._grey,
            placing @ self._sampling,
            (_SAMPLES, _SAMPLES),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
