"""What the built-in measures look at: simple quantities of the brows, lids and nose bridge.

Lengths are in pixels of the eye band, where the eyes are 96 apart. Darkness is relative to the
face's own skin, so that it depends little on the exposure or the skin's tone. A brow's landmarks
only say where to look, since a finder draws much the same brow on every face.
"""

from typing import NamedTuple

import cv2
import numpy as np

from periocular.alignment import BAND
from periocular.crops import Band

# Hair stands out best against skin, and above all against dark skin, in red light.
_CHANNEL_WEIGHTS = np.array([0.5, 0.4, 0.1], np.float32)
# Added to every divisor, in grey levels, so that noise in a dark or flat picture stays small.
_NOISE = 10
_TYPICAL_SKIN = 170
# The rows of a strip along the brow, as offsets from the landmarks' middle line.
_OFFSETS = np.arange(-18, 17)[:, None]
_FOREHEAD, _BROW, _SEARCHED, _LID = slice(2, 10), slice(11, 27), slice(8, 29), slice(22, None)
# Its 17 columns run from the temple to the nose.
_COLUMNS = np.linspace(0.15, 0.95, 17)
_BODY, _PEAK, _INNER_END = slice(2, 15), slice(3, 8), slice(14, None)


class Brow(NamedTuple):
    """One eyebrow.

    Attributes
    ----------
    mass
        Darkness against the skin above and below, summed over the brow's height.
    line
        The darkness of whatever is under 11 pixels tall.
    depth
        The darkness of whatever is under 21 pixels tall.
    rise, height
        How far the darkest line climbs from the nose to its peak, and that peak above the eye.
    wobble
        That line's mean distance from a parabola. It is large where hair hides the brow.
    """

    mass: float
    line: float
    depth: float
    rise: float
    height: float
    wobble: float


class Eye(NamedTuple):
    """One eye, and the skin around it.

    Attributes
    ----------
    gap
        The distance between the lids.
    lift
        The height of the upper lid above the corners. It is about 0 for a shut or downcast eye.
    crease
        The darkness of a line that runs under the lower lid.
    pouch
        How much lighter the skin is just under the lid than further down.
    outer_corner, inner_corner
        The darkness around each. Liner and shadow darken the outer; a deep socket, the inner.
    """

    gap: float
    lift: float
    crease: float
    pouch: float
    outer_corner: float
    inner_corner: float


class Face(NamedTuple):
    """What belongs to neither side. All are logarithms.

    Attributes
    ----------
    bridge, rims
        The strongest level edge across the nose, and across both cheeks.
    shade
        How much darker the forehead is than the cheeks, as under a fringe or a hat; else 0.
    lightness
        The skin's, where 0 is that of a typical photo.
    """

    bridge: float
    rims: float
    shade: float
    lightness: float


class _Side:
    """The left half of a band, or the right half mirrored: the nose is on the right."""

    def __init__(self, tone: np.ndarray, brow: np.ndarray, eye: np.ndarray) -> None:
        self.tone, self._brow, self._eye = tone, brow, eye
        self.skin = _quantile(tone[8:90:2, 30:90:2], 0.75)
        # The pupil and lashes show what counts as black in this photo.
        self.black = min(_quantile(tone[44:62, 30:66], 0.03), self.skin)
        self.contrast = self.skin - self.black + _NOISE

    def brow(self) -> Brow:
        x, y = self._brow.T
        columns = x.min() + np.ptp(x) * _COLUMNS
        middle = _parabola(x, y, columns)
        strip = _sample(cv2.blur(self.tone, (5, 1)), columns, middle + _OFFSETS)
        above, below = strip[_FOREHEAD].max(axis=0), strip[_LID].max(axis=0)
        # Mostly the darker of the two, so that a fringe or a shadowed socket is not taken for hair.
        around = 0.75 * np.minimum(above, below) + 0.25 * np.maximum(above, below)
        area = np.maximum(around - strip[_BROW], 0).sum(axis=0)
        area /= np.maximum(around - self.black / 2, 0) + _NOISE
        fine, whole = (_dark_lines(strip, (height, 1))[_SEARCHED] for height in (11, 21))
        weights = (whole / (whole.max(axis=0) + 1e-3)) ** 4 + 1e-6
        line = middle + (weights * _OFFSETS[_SEARCHED]).sum(axis=0) / weights.sum(axis=0)
        # The lower quartile along the brow, since a strand of hair darkens only a few columns.
        return Brow(
            mass=_quantile(area[_BODY], 0.25),
            line=_quantile(fine.max(axis=0)[_BODY], 0.25) / self.contrast,
            depth=_quantile(whole.max(axis=0)[_BODY], 0.25) / self.contrast,
            rise=line[_INNER_END].mean() - line[_PEAK].mean(),
            height=BAND.eye_height - line[_PEAK].mean(),
            wobble=np.abs(line - _parabola(columns, line, columns)).mean(),
        )

    def eye(self) -> Eye:
        x, y = self._eye.T
        across = np.arange(-14, 17, 2)
        # Its rows curve as the lower lid does.
        under = _sample(
            self.tone, x.mean() + across, y.max() + np.arange(32)[:, None] - across**2 / 70
        )
        outer = self._patch(self._eye[x.argmin()], (-6, 5), (-6, 4))
        inner = self._patch(self._eye[x.argmax()], (0, 9), (-10, 2))
        crease = _quantile(_dark_lines(under, (13, 1))[6:24].max(axis=0), 0.5)
        return Eye(
            gap=np.ptp(y),
            lift=y[[x.argmin(), x.argmax()]].mean() - y.min(),
            crease=np.sqrt(crease / self.contrast),
            pouch=(under[3:8].mean() - under[11:19].mean()) / self.contrast,
            outer_corner=(self.skin - outer.mean()) / (self.skin + _NOISE),
            inner_corner=(self.skin - inner.mean()) / (self.skin + _NOISE),
        )

    def _patch(
        self, point: np.ndarray | tuple, columns: tuple[int, int], rows: tuple[int, int]
    ) -> np.ndarray:
        x, y = point
        return _sample(self.tone, x + np.arange(*columns), y + np.arange(*rows)[:, None])


def cues_of(band: Band) -> tuple[list[Brow], list[Eye], Face]:
    tone = cv2.GaussianBlur(band.pixels.astype(np.float32) @ _CHANNEL_WEIGHTS, (0, 0), 1)
    points = {name: band.landmarks[indices] for name, indices in band.scheme.regions.items()}
    sides = (
        _Side(tone, points["left_brow"], points["left_eye"]),
        _Side(cv2.flip(tone, 1), _mirrored(points["right_brow"]), _mirrored(points["right_eye"])),
    )
    skin = (sides[0].skin + sides[1].skin) / 2
    return [side.brow() for side in sides], [side.eye() for side in sides], _face(tone, skin)


def _face(tone: np.ndarray, skin: float) -> Face:
    lightness = np.log((skin + _NOISE) / _TYPICAL_SKIN)
    logarithm = np.log(tone + 1.5 * _NOISE)
    edges = np.abs(logarithm[2:] - logarithm[:-2]) + 0.01
    # A frame crosses nearly every column, where a wrinkle or a strand of hair crosses few.
    bridge = _quantile(edges[34:66, 85:107].max(axis=0), 0.2)
    rims = min(_quantile(edges[68:, left : left + 40].max(axis=0), 0.5) for left in (28, 124))
    forehead, cheeks = logarithm[2:16, 66:126], logarithm[70:90, 30:162]
    return Face(
        # The darker the skin, the more a shine on the nose stands out, which is no frame.
        bridge=np.log(bridge) + 0.6 * lightness,
        rims=np.log(rims),
        shade=max(_quantile(cheeks, 0.5) - _quantile(forehead, 0.5), 0),
        lightness=lightness,
    )


def _mirrored(points: np.ndarray) -> np.ndarray:
    return points * (-1, 1) + (BAND.width - 1, 0)


def _sample(tone: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    x, y = (np.array(values, np.float32, order="C") for values in np.broadcast_arrays(x, y))
    return cv2.remap(tone, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _dark_lines(patch: np.ndarray, window: tuple[int, int]) -> np.ndarray:
    """How much darker than its surroundings each spot is that the window does not fit into."""
    return cv2.morphologyEx(patch, cv2.MORPH_BLACKHAT, np.ones(window, np.uint8))


def _parabola(x: np.ndarray, y: np.ndarray, at: np.ndarray) -> np.ndarray:
    return np.vander(at, 3) @ np.linalg.lstsq(np.vander(x, 3), y)[0]


def _quantile(values: np.ndarray, share: float) -> float:
    """Without interpolation, which makes `np.quantile` several times slower on so few values."""
    return float(np.sort(values, axis=None)[round(share * (values.size - 1))])
