"""Whether an eye region can bear a decision on who it shows.

Two photos with the same flaw look alike whoever is in them: sunglasses match sunglasses, and blur
matches blur. So such a photo must get no name, however well it scores.

The eyes are judged against the person's own skin, and never by how open they are, so that dark
skin and narrow eyes pass.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from periocular.image import grey
from periocular.quality import sharpness

MIN_EYE_DISTANCE = 25
_MIN_RANGE, _MIN_HIGHLIGHTS, _MAX_WASHED_OUT, _MIN_SHARPNESS = 6, 45, 0.6, 0.2
# Limits on `_eye_contrast`: for the clearer eye, and for either when the face is seen from ahead.
_MIN_CONTRAST, _MIN_CONTRAST_OF_EITHER = 0.45, 0.1
# A lens both shades the skin under the eye and flattens the eye, so this limits the sum of the two.
_MIN_VISIBILITY = 0.15
# Tinted lenses leave the eyes their contrast, but halve the light under both.
_MAX_SHADE = 0.7
_MAX_STREAKS, _MAX_GRID = 0.8, 0.54  # Limits on `_edge_order`.
# Noise is as strong on bare skin as at the eyes, and stronger than the eyes' larger shapes.
_MIN_OVER_SKIN, _MIN_SHAPES = 1.3, 0.7
_BOTH_EYES_SEEN = 20  # Degrees of yaw.
# The `sharpness` of a close-up's crop at half its size. Only noise has more.
_CLOSE_UP_SHARPNESS = 0.22, 0.8
# Beyond these, matching gets no better. Chosen on CelebA.
_GOOD_DISTANCE, _GOOD_SHARPNESS, _GOOD_CONTRAST = 60, 0.35, 2.5
_BLURRED = "blurred: the eye region has too little detail"
_NOISY = "no detail: the eyes are lost in noise"

# Crops are judged at this size, with 96 px between the eyes and the eye at (48, 54).
_SIZE = 96, 90
_EYE_AND_BROW = np.s_[16:80, 16:]
_EYE = np.s_[42:66, 24:72]
_UNDER_THE_EYE = np.s_[60:74, 32:68]
_CHEEK, _FOREHEAD, _NOSE = np.s_[78:, 38:80], np.s_[4:24, 76:], np.s_[44:79, 88:]


class EyeRegion:
    """The one or two eyes in use, reduced once for both `flaw` and `quality`.

    Parameters
    ----------
    crops
        Their RGB crops, in the `EYE` frame.
    eye_distance
        The pixels that the photo has, or would have, between the eyes.
    """

    def __init__(self, crops: Sequence[np.ndarray], eye_distance: float, yaw: float = 0) -> None:
        self._eye_distance, self._yaw = eye_distance, yaw
        self._greys = [grey(crop) for crop in crops]
        self._eyes = eyes = [
            cv2.resize(eye, _SIZE, interpolation=cv2.INTER_AREA) for eye in self._greys
        ]
        self._region = np.hstack([eyes[0][_EYE_AND_BROW], eyes[-1][_EYE_AND_BROW][:, ::-1]])
        self._sharpness = sharpness(cv2.resize(self._region, None, fx=5 / 6, fy=5 / 6))
        self._tones = [_log_tones(eye) for eye in eyes]
        self._contrasts = np.array([_eye_contrast(tone) for tone in self._tones])

    def flaw(self) -> str | None:
        """Why no decision can rest on these eyes, as `cause: detail`, or None if one can."""
        if self._eye_distance < MIN_EYE_DISTANCE:
            return (
                f"too small: it has {int(self._eye_distance)} pixels from eye to eye, "
                f"and needs {MIN_EYE_DISTANCE}"
            )
        shadows, highlights = np.percentile(self._region, (1, 99))
        if highlights - shadows < _MIN_RANGE:
            return "blank: there is nothing to see where the eyes should be"
        if highlights < _MIN_HIGHLIGHTS:
            return "too dark: the eye region needs more light"
        if (self._region >= 250).mean() > _MAX_WASHED_OUT:
            return "too bright: most of the eye region is washed out"
        if self._sharpness < _MIN_SHARPNESS:
            return _BLURRED
        contrasts, shades = self._contrasts, np.array([_shade(tone) for tone in self._tones])
        has_both = len(self._eyes) == 2
        is_dim = (contrasts - shades).mean() < _MIN_VISIBILITY
        is_tinted = has_both and shades.min() > _MAX_SHADE
        if contrasts.max() < _MIN_CONTRAST or is_dim or is_tinted:
            return "eyes hidden: sunglasses, shadow or something else covers them"
        if abs(self._yaw) < _BOTH_EYES_SEEN and contrasts.min() < _MIN_CONTRAST_OF_EITHER:
            return "eyes hidden: one is covered, so match on the other eye alone"
        return _false_detail(self._greys, self._eyes) if has_both else None

    def quality(self) -> float:
        """From 0 to 1, how well these eyes are likely to match.

        It falls where the eyes are small, blurred, faint, turned away or unevenly lit.
        """
        merits = (
            self._eye_distance / _GOOD_DISTANCE,
            self._sharpness / _GOOD_SHARPNESS,
            self._contrasts.min() / _GOOD_CONTRAST,
            np.cos(np.radians(self._yaw)),
            np.exp(-np.abs(self._tones[0] - self._tones[-1]).mean()),
        )
        return float(np.clip(merits, 0, 1).prod())


def _log_tones(eye: np.ndarray) -> np.ndarray:
    return np.log(cv2.GaussianBlur(eye.astype(np.float32), (0, 0), 1) + 8)


def find_close_up_flaw(crop: np.ndarray) -> str | None:
    """What `EyeRegion.flaw` misses in an image of one eye, which is matched on finer detail."""
    detail = sharpness(cv2.resize(grey(crop), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    least, most = _CLOSE_UP_SHARPNESS
    return _BLURRED if detail < least else _NOISY if detail > most else None


def _false_detail(greys: list[np.ndarray], eyes: list[np.ndarray]) -> str | None:
    """Hair, a smear, a mosaic and noise all pass for sharp, and show nothing of the eyes."""
    streaks, grid = np.mean([_edge_order(crop) for crop in greys], axis=0)
    if streaks > _MAX_STREAKS or grid > _MAX_GRID:
        return "no detail: hair, movement or a mosaic leaves only straight lines at the eyes"
    fine, middle = (
        np.array([cv2.GaussianBlur(eye.astype(np.float32), (0, 0), sigma) for eye in eyes])
        for sigma in (1.2, 2.2)
    )
    grains = np.array(eyes) - fine
    at_eyes, shapes = (
        np.mean([own[_EYE].std() for own in band]) for band in (grains, fine - middle)
    )
    on_skin = np.mean([min(own[_CHEEK].std(), own[_FOREHEAD].std()) for own in grains])
    if at_eyes < _MIN_OVER_SKIN * on_skin and shapes < _MIN_SHAPES * at_eyes:
        return _NOISY
    return None


def _edge_order(crop: np.ndarray) -> tuple[float, float]:
    """From 0 to 1, how far the edges keep to one direction, and to two at right angles.

    An eye's edges are curved, and so keep to neither.
    """
    small = cv2.resize(crop, (120, 113), interpolation=cv2.INTER_AREA)[30:95, 15:105]
    smooth = cv2.GaussianBlur(small.astype(np.float32), (0, 0), 0.8)
    slopes = cv2.Scharr(smooth, -1, 1, 0) + 1j * cv2.Scharr(smooth, -1, 0, 1)
    sizes = np.abs(slopes) + 1e-3
    # Doubling an angle makes opposite directions equal, and doubling again perpendicular ones.
    streaks = abs((slopes**2).sum()) / (sizes**2).sum()
    return float(streaks), float(abs((sizes * (slopes / sizes) ** 4).sum()) / sizes.sum())


def _eye_contrast(tone: np.ndarray) -> float:
    """How far a spot at the eye's place is darker than what lies below and beside it.

    An iris or a line of lashes is such a spot, and a lens, a hand or a bar has none. The unit is
    the spread of tones around the eye, so that haze and dim light cancel.
    """
    smooth = cv2.GaussianBlur(tone, (0, 0), 2.5)

    def lighter(down: int, right: int) -> np.ndarray:
        return smooth[48 + down : 59 + down, 34 + right : 62 + right] - smooth[48:59, 34:62]

    beside = lighter(1, -11) + lighter(1, 11)
    below = np.minimum(lighter(11, -6), lighter(11, 6))
    return float(np.minimum(beside, below).max() / (tone[_EYE_AND_BROW].std() + 0.03))


def _shade(tone: np.ndarray) -> float:
    """How much darker it is just under the eye than on the skin around, as a logarithm.

    A mask may cover the cheek, or a fringe the forehead, so no one place decides.
    """
    skin = np.mean(sorted(np.median(tone[place]) for place in (_CHEEK, _FOREHEAD, _NOSE))[1:])
    return float(skin - np.percentile(tone[_UNDER_THE_EYE], 60))
