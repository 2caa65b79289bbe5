"""Placing the 68 landmarks in a box."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import cv2
import dlib
import numpy as np

from data_manifests.model_files import locate_model
from periocular.alignment import eye_distance, transform
from periocular.finders.dlib.scanning import Box, upright
from periocular.finders.dlib.scheme import SCHEME
from periocular.image import Picture

# A box is shown to the predictor at this width, in the middle of a canvas of this size.
_BOX, CANVAS = 120, (200, 200)
_CLOSE_FIT = 0.025
_JITTERS = (
    (0, 0, 1),
    (0.03, 0.02, 0.96),
    (-0.03, 0.02, 1.04),
    (0.03, -0.02, 1.04),
    (-0.03, -0.02, 0.96),
)


@dataclass(frozen=True)
class Fit:
    """`landmarks` is (68, 2), in the picture's pixels, and `canvas` is what the predictor saw.

    `error` is the mean gap, in eye distances, to the landmarks found in the mirror image.
    """

    landmarks: np.ndarray
    error: float
    canvas: np.ndarray


def fit_landmarks(picture: Picture, box: Box) -> Fit:
    """Place them twice: in the detector's box, then in a level box fitted to the first result.

    The second pass makes the landmarks nearly independent of where the box happened to fall.
    """
    matrix = canvas_matrix(box)
    rough = transform(_predict(picture.sketch(matrix, CANVAS)), cv2.invertAffineTransform(matrix))
    matrix = canvas_matrix(box_fitting(rough))
    return fit_canvas(picture.sketch(matrix, CANVAS), matrix)


def box_fitting(landmarks: np.ndarray) -> Box:
    inner = landmarks[17:]
    centre = inner.mean(axis=0)
    spread = math.sqrt(((inner - centre) ** 2).sum(axis=1).mean())
    return Box(centre, 3.45 * spread, Box.around(SCHEME.eye_centres(landmarks), 0).angle, 0)


def median_landmarks(box: Box, view: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The median landmarks over boxes near this one. `view` makes the canvas for a matrix.

    Where they fit badly, the light is evened out, and the better of the two tries is taken.
    """
    nearby = (
        replace(
            box, centre=box.centre + box.width * np.array([right, down]), width=box.width * zoom
        )
        for right, down, zoom in _JITTERS
    )
    canvases = [(view(matrix), matrix) for matrix in map(canvas_matrix, nearby)]
    fits = [fit_canvas(*entry) for entry in canvases]
    if _typical_error(fits) > _CLOSE_FIT:
        again = [fit_canvas(evenly_lit(canvas), matrix) for canvas, matrix in canvases]
        fits = min(fits, again, key=_typical_error)
    return np.median([fit.landmarks for fit in fits], axis=0)


def evenly_lit(canvas: np.ndarray) -> np.ndarray:
    """The predictor compares raw brightness, so it sees little in dark skin or deep shadow."""
    rows = np.median(canvas[:, 70:130], axis=1, keepdims=True).astype(np.uint8)
    level = cv2.medianBlur(rows, 41).clip(8, 240)
    return (255 * (canvas / 255) ** (np.log(0.6) / np.log(level / 255))).astype(np.uint8)


def _typical_error(fits: list[Fit]) -> float:
    return float(np.mean([fit.error for fit in fits]))


def canvas_matrix(box: Box) -> np.ndarray:
    return upright(box.centre, _BOX / box.width, box.angle, CANVAS)


def fit_canvas(canvas: np.ndarray, matrix: np.ndarray) -> Fit:
    direct = _predict(canvas)
    mirrored = _predict(cv2.flip(canvas, 1))[SCHEME.mirror] * (-1, 1) + (CANVAS[0] - 1, 0)
    mean = (direct + mirrored) / 2
    gap = np.linalg.norm(direct - mirrored, axis=1)[17:48].mean()
    error = float(gap / max(eye_distance(SCHEME.eye_centres(mean)), 1))
    return Fit(transform(mean, cv2.invertAffineTransform(matrix)), error, canvas)


@cache
def _predictor() -> Any:
    return dlib.shape_predictor(str(locate_model("dlib_landmarks")))


def _predict(canvas: np.ndarray) -> np.ndarray:
    start = (CANVAS[0] - _BOX) // 2
    shape = _predictor()(canvas, dlib.rectangle(start, start, start + _BOX - 1, start + _BOX - 1))
    return np.array([(point.x, point.y) for point in shape.parts()], float)
