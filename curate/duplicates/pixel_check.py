"""The check that decides whether two aligned faces come from one photograph."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from periocular.alignment import FACE

# Brows to lips and cheek to cheek, in the aligned face: a crop or a backdrop leaves this alone.
_LEFT, _TOP, _WIDTH, _HEIGHT = 56, 58, 144, 144
_CELLS = 6
_DECIDING_PERCENTILE = 40
_COARSE_STEP = 3
_WORTH_A_FINE_LOOK, _WORTH_A_FINE_FIT = 0.55, 0.8
# From the coarse fit a copy settles in a few steps. Two photographs would use up any number.
_COARSE_ITERATIONS, _FINE_ITERATIONS = 12, 4


@dataclass(frozen=True)
class Crop:
    """A grey face in the `FACE` frame, with its original's eye distance and mean JPEG step."""

    pixels: np.ndarray
    eye_distance: float
    quantisation: float

    @property
    def noise(self) -> float:
        """The energy that compression leaves in the fine band."""
        return (self.quantisation / 19 * min(1, FACE.eye_distance / self.eye_distance)) ** 2

    @cached_property
    def coarse(self) -> np.ndarray:
        side = FACE.width // _COARSE_STEP
        inner = self.pixels[: side * _COARSE_STEP, : side * _COARSE_STEP]
        small = cv2.resize(inner, (side, side), interpolation=cv2.INTER_AREA)
        return _levelled(_band(small, 0.8, 3), 3)

    @cached_property
    def mirrored(self) -> "Crop":
        return replace(self, pixels=cv2.flip(self.pixels, 1))


def similarity(first: Crop, second: Crop) -> float:
    """Near 1 for copies of one photograph, mirrored or not; lower for any two photographs.

    Two shots of one sitting share all their coarse structure. So once the faces are registered,
    the finest detail that both originals have is correlated cell by cell. The worst
    cells do not count, since a caption may cover them.
    """
    views = [(view, *_register_coarsely(first, view)) for view in (second, second.mirrored)]
    view, agreement, matrix = max(views, key=lambda entry: entry[1])
    if agreement < _WORTH_A_FINE_LOOK:
        return 0.0
    pixel = max(1.0, FACE.eye_distance / min(first.eye_distance, second.eye_distance))
    fixed, moving = (_band(face.pixels, 0.85 * pixel, 2 * pixel) for face in (first, view))
    fixed = fixed[_TOP : _TOP + _HEIGHT, _LEFT : _LEFT + _WIDTH]
    if (rough := _compare(first, view, fixed, moving, matrix)) < _WORTH_A_FINE_FIT:
        return rough
    _, matrix = _register(_levelled(fixed, 9), _levelled(moving, 9), matrix, _FINE_ITERATIONS)
    return _compare(first, view, fixed, moving, matrix)


def _compare(
    first: Crop, second: Crop, fixed: np.ndarray, moving: np.ndarray, matrix: np.ndarray
) -> float:
    """`fixed` and `moving` are the two faces' fine bands, which `matrix` registers."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(moving, matrix, (_WIDTH, _HEIGHT), flags=flags)
    correlations = _cell_correlations(fixed, moved, max(first.noise, second.noise))
    difference = 1 - np.percentile(correlations, _DECIDING_PERCENTILE)
    # In large faces two photographs differ far more, while compression shows more too.
    weight = np.interp(min(first.eye_distance, second.eye_distance), (70, 90), (1, 0.65))
    return float(1 - weight * difference)


def _band(pixels: np.ndarray, fine: float, wide: float) -> np.ndarray:
    values = pixels.astype(np.float32)
    return cv2.GaussianBlur(values, (0, 0), fine) - cv2.GaussianBlur(values, (0, 0), wide)


def _levelled(band: np.ndarray, reach: int) -> np.ndarray:
    """Even out the contrast, so that lettering cannot pull the registration its way."""
    local = np.sqrt(np.maximum(cv2.blur(band * band, (2 * reach + 1,) * 2), 0))
    return band / (local + 0.5 * np.median(local[::3, ::3]) + 1e-3)


def _register_coarsely(first: Crop, second: Crop) -> tuple[float, np.ndarray]:
    left, top, width, height = (n // _COARSE_STEP for n in (_LEFT, _TOP, _WIDTH, _HEIGHT))
    start = np.array([[1, 0, left], [0, 1, top]], np.float32)
    fixed = first.coarse[top : top + height, left : left + width]
    agreement, matrix = _register(fixed, second.coarse, start, _COARSE_ITERATIONS)
    # The same map, from the full-size region to the full-size face.
    middle = (_COARSE_STEP - 1) / 2
    origin = np.array([_LEFT, _TOP]) - _COARSE_STEP * np.array([left, top]) - middle
    matrix[:, 2] = _COARSE_STEP * matrix[:, 2] + middle + matrix[:, :2] @ origin
    return agreement, matrix


def _register(
    fixed: np.ndarray, moving: np.ndarray, start: np.ndarray, steps: int
) -> tuple[float, np.ndarray]:
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, steps, 1e-3
    try:
        return cv2.findTransformECC(fixed, moving, start.copy(), cv2.MOTION_AFFINE, stop, None, 1)
    except cv2.error:  # It raises where the two have nothing in common.
        return 0.0, start


def _cell_correlations(first: np.ndarray, second: np.ndarray, noise: float) -> np.ndarray:
    def cell_means(values: np.ndarray) -> np.ndarray:
        return cv2.resize(values, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)

    energy = np.sqrt(cell_means(first**2) * cell_means(second**2))
    # Compression may excuse a difference, but a blank cell must not count as a match.
    allowance = np.minimum(noise, 20 * energy)
    return (cell_means(first * second) + allowance) / (energy + allowance + 1e-9)
