"""Laying one aligned face exactly over another, and measuring what then still moves.

Landmarks differ by a few pixels between copies, and by more between finders, so the alignment
that they give is only a start. All of this works at half the size of the `FACE` frame.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from periocular.alignment import FACE

# Forehead to chin and cheek to cheek: a crop or a new backdrop leaves most of this alone.
_CORNER, _SIDE = 24, 78
_WINDOW = np.s_[_CORNER : _CORNER + _SIDE, _CORNER : _CORNER + _SIDE]
# Within the window: from above the brows to below the lower lids, and from temple to temple.
EYE_REGION = np.s_[6:37, 8:72]

# The first fit is at a quarter of the size. It tries brows to nose, which a caption spares, and
# then nose to chin, which a change to the eyes spares. Each has the correlation below which two
# faces are not worth a closer look.
_COARSE_WINDOWS = (np.s_[13:36, 14:50], 0.9), (np.s_[33:52, 17:47], 0.95)
# Nor is an affine fit tried below this correlation at the best shift.
_WORTH_FITTING = 0.76
_COARSE_ITERATIONS, _FINE_ITERATIONS = 6, 5
# Where the squared difference is more than this share of the detail, something covers one face.
_COVERED = 0.3
_CELLS = 3
# The affine fits find a smaller stretch by themselves, and no face is found after a larger one.
_LEAST_STRETCH, _MOST_STRETCH = 1.08, 3
_BETWEEN_EYES = np.array([(FACE.width - 1) / 4, FACE.eye_height / 2])


@dataclass(frozen=True)
class Crop:
    """An aligned face as the pixel check wants it, at half the size of the `FACE` frame.

    `inside` is 1 where the RGB `pixels` come from the picture, and 0 where its edge is repeated.
    The columns of `sides` are the picture's top and left sides, as they run in the crop.
    """

    pixels: np.ndarray
    inside: np.ndarray
    sides: np.ndarray

    @classmethod
    def of(cls, aligned: np.ndarray, eyes: np.ndarray, size: tuple[int, int]) -> "Crop":
        """`aligned` was cut at these `eyes` from a picture of this width and height."""
        pixels = cv2.pyrDown(aligned)
        right, bottom = np.subtract(size, 1)
        corners = np.array([[0, 0, 1], [right, 0, 1], [right, bottom, 1], [0, bottom, 1]])
        matrix = FACE.matrix(eyes) / 2
        outline = (corners @ matrix.T).round().astype(np.int32)
        inside = np.zeros(pixels.shape[:2], np.uint8)
        cv2.fillConvexPoly(inside, outline, (1,))
        return cls(pixels, cv2.erode(inside, np.ones((7, 7), np.uint8)), matrix[:, :2] * size)

    @cached_property
    def mirrored(self) -> "Crop":
        sides = self.sides * [[1, -1], [-1, 1]]
        return Crop(cv2.flip(self.pixels, 1), cv2.flip(self.inside, 1), sides)

    @property
    def aspect(self) -> float:
        """The picture's width over its height."""
        width, height = np.linalg.norm(self.sides, axis=0)
        return float(width / height)

    def stretch_to(self, other: "Crop") -> np.ndarray:
        """The (2, 3) map to the crop that this picture would give in the shape of the other."""
        linear = other.sides @ np.linalg.inv(self.sides)
        # The eyes would be found again, and put in the same places.
        x, y = linear[:, 0]
        linear = np.array([[x, y], [-y, x]]) @ linear / (x * x + y * y)
        return np.column_stack([linear, _BETWEEN_EYES - linear @ _BETWEEN_EYES])

    def shaped_like(self, other: "Crop") -> "Crop":
        matrix, size = self.stretch_to(other), self.inside.shape
        pixels = cv2.warpAffine(
            self.pixels, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        inside = cv2.warpAffine(self.inside, matrix, size, flags=cv2.INTER_NEAREST)
        # The crop's own edge may now show, and spoils the detail near it.
        return Crop(pixels, cv2.erode(inside, np.ones((9, 1), np.uint8)), other.sides)

    @cached_property
    def coarse(self) -> np.ndarray:
        return _detail(cv2.pyrDown(self._grey), 0.6, 2.5, 5)

    @cached_property
    def fine(self) -> np.ndarray:
        return _detail(self._grey, 0.85, 2.5, 9)

    @cached_property
    def _grey(self) -> np.ndarray:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)


class Overlay:
    """Two faces in one window, the second laid over the first.

    Attributes
    ----------
    area
        1 where they are compared: inside both pictures, and not left out on purpose.
    shared
        The part of `area` where they show much the same. What a caption covers is not in it.
    """

    def __init__(self, first: Crop, second: Crop, matrix: np.ndarray, wanted: np.ndarray) -> None:
        self._crops, self._fixed = (first, second), first.fine[_WINDOW]
        self.area = wanted * first.inside[_WINDOW] * _warp(second.inside, matrix, cv2.INTER_NEAREST)
        dx, dy = _gradients(self._fixed)
        y, x = np.indices(dx.shape, np.float32)
        jacobian = np.stack([dx * x, dx * y, dx, dy * x, dy * y, dy]).reshape(6, -1)
        # Gauss-Newton steps that leave out what is covered, which OpenCV's ECC cannot do.
        self.shared = self.area
        self._move(matrix)
        for _ in range(_FINE_ITERATIONS):
            weighted = jacobian * self.shared.ravel()
            error = (self._fixed - self._moved).ravel()
            step = np.linalg.solve(weighted @ jacobian.T + np.eye(6), weighted @ error)
            self._move(self._matrix + self._matrix[:, :2] @ step.reshape(2, 3))
            if np.abs(step[[0, 1, 3, 4]]).max() * _SIDE < 0.1 and np.abs(step[[2, 5]]).max() < 0.1:
                break

    def without_eyes(self) -> "Overlay":
        """The two fitted again by the rest of the face."""
        wanted = np.ones_like(self.area)
        wanted[: EYE_REGION[0].stop] = 0
        return Overlay(*self._crops, self._matrix, wanted)

    def with_matched_tones(self) -> "Overlay":
        """The two fitted again, after giving each channel of the second the first's histogram."""
        first, second = self._crops
        wanted, found = (np.sort(pixels[self.shared > 0], axis=0) for pixels in self.colours())
        curves = [np.interp(np.arange(256), found[:, n], wanted[:, n]) for n in range(3)]
        table = cv2.blur(np.dstack(curves), (9, 1), borderType=cv2.BORDER_REPLICATE)
        toned = replace(second, pixels=cv2.LUT(second.pixels, table.round().astype(np.uint8)))
        return Overlay(first, toned, self._matrix, np.ones_like(self.area))

    def colours(self) -> tuple[np.ndarray, np.ndarray]:
        first, second = self._crops
        return first.pixels[_WINDOW], _warp(second.pixels, self._matrix, cv2.INTER_CUBIC)

    def noise(self) -> float:
        """The difference in the shared detail, as a share of that detail."""
        detail = np.vdot(self.shared, self._fixed**2 + self._moved**2) + 1e-6
        return float(np.sqrt(np.vdot(self.shared, (self._fixed - self._moved) ** 2) / detail))

    def movement(self) -> float:
        """How far the parts of the face lie from their places in the other, in `FACE` pixels.

        This is the mean Lucas-Kanade shift of a grid of cells. Compression and blur change the
        detail but do not move it, while between two shots the head nearly always turns a little.
        """
        dx, dy = _gradients((self._fixed + self._moved) / 2)
        error = self._fixed - self._moved
        xx, xy, yy, x_error, y_error, share = (
            cv2.resize(values * self.shared, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
            for values in (dx * dx, dx * dy, dy * dy, dx * error, dy * error, 1)
        )
        if share.max() < 0.4:
            return np.inf
        damping = 0.05 * np.mean(xx + yy) + 1e-9  # A cell with little detail shows no shift.
        xx, yy = xx + damping, yy + damping
        explained = yy * x_error**2 - 2 * xy * x_error * y_error + xx * y_error**2
        squared_shifts = 2 * np.maximum(explained, 0) / ((xx * yy - xy**2) * (xx + yy))
        return 2 * float(np.average(np.sqrt(squared_shifts), weights=share**2))

    def _move(self, matrix: np.ndarray) -> None:
        moved = _warp(self._crops[1].fine, matrix, cv2.INTER_LINEAR)
        wanted, found = (np.vdot(self.shared, detail**2) + 1 for detail in (self._fixed, moved))
        self._matrix, self._moved = matrix, moved * np.sqrt(wanted / found)
        excess = (self._fixed - self._moved) ** 2 - _COVERED * (self._fixed**2 + self._moved**2)
        covered = (cv2.blur(excess * self.area, (7, 7)) > _COVERED).astype(np.uint8)
        self.shared = self.area * (1 - cv2.dilate(covered, np.ones((9, 9), np.uint8)))


def overlays(first: Crop, second: Crop) -> Iterator[Overlay]:
    """The ways to lay one over the other, mirrored or not. None if they are plainly two photos."""
    yield from _overlay(first, (second, second.mirrored))
    stretch = abs(math.log(first.aspect / second.aspect))
    if math.log(_LEAST_STRETCH) < stretch < math.log(_MOST_STRETCH):
        # The longer face is squashed, since to pull the other out would blur it.
        if second.stretch_to(first)[1, 1] > 1:
            first, second = second, first
        yield from _overlay(first, [view.shaped_like(first) for view in (second, second.mirrored)])


def _overlay(first: Crop, views: Sequence[Crop]) -> list[Overlay]:
    for window, least in _COARSE_WINDOWS:
        fits = [(*_fit_coarsely(first, view, window), view) for view in views]
        agreement, matrix, view = max(fits, key=lambda fit: fit[0])
        if agreement >= least:
            return [Overlay(first, view, matrix, np.ones((_SIDE, _SIDE), np.float32))]
    return []


def as_thumbnail(pixels: np.ndarray) -> bytes:
    """RGB pixels as the JPEG that is stored."""
    bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, 90))[1].tobytes()


def decoded(thumbnail: bytes) -> np.ndarray:
    """The RGB pixels of a stored aligned face."""
    return np.asarray(cv2.imdecode(np.frombuffer(thumbnail, np.uint8), cv2.IMREAD_COLOR_RGB))


def blurred(values: np.ndarray, sigma: float) -> np.ndarray:
    side = 2 * round(2.5 * sigma) + 1  # OpenCV's own choice is wider, and slower.
    return cv2.GaussianBlur(values, (side, side), sigma)


def _detail(grey: np.ndarray, fine: float, wide: float, reach: int) -> np.ndarray:
    """A band of detail with its contrast evened out, so that lettering cannot dominate it."""
    band = blurred(grey, fine) - blurred(grey, wide)
    contrast = np.sqrt(np.maximum(cv2.blur(band * band, (reach, reach)), 0))
    quarter = len(grey) // 4  # The middle of the upper face, which captions spare.
    typical = np.sort(contrast[quarter : 2 * quarter : 2, quarter:-quarter:2], axis=None)
    return 2 * band / (contrast + 0.7 * typical[len(typical) // 2] + 0.1)


def _fit_coarsely(
    first: Crop, second: Crop, window: tuple[slice, slice]
) -> tuple[float, np.ndarray]:
    """The correlation in a coarse window, and the affine map from the fine window to `second`."""
    corner = np.array([window[1].start, window[0].start])
    fixed, around = first.coarse[window], tuple(np.s_[w.start - 3 : w.stop + 3] for w in window)
    shifted = cv2.matchTemplate(second.coarse[around], fixed, cv2.TM_CCOEFF_NORMED)
    _, agreement, _, (x, y) = cv2.minMaxLoc(shifted)
    matrix = np.array([[1, 0, corner[0] + x - 3], [0, 1, corner[1] + y - 3]], np.float32)
    if agreement < _WORTH_FITTING:
        return 0.0, matrix
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, _COARSE_ITERATIONS, 3e-3
    try:
        agreement, fitted = cv2.findTransformECC(
            fixed, second.coarse, matrix, cv2.MOTION_AFFINE, stop, None, 1
        )
    except cv2.error:  # It raises where the two have nothing in common.
        return 0.0, matrix
    linear = fitted[:, :2]
    return agreement, np.column_stack([linear, 2 * fitted[:, 2] + linear @ (_CORNER - 2 * corner)])


def _gradients(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cv2.Sobel(values, -1, 1, 0, scale=1 / 8), cv2.Sobel(values, -1, 0, 1, scale=1 / 8)


def _warp(values: np.ndarray, matrix: np.ndarray, smoothing: int) -> np.ndarray:
    flags = smoothing | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        values, matrix, (_SIDE, _SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
