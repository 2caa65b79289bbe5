"""Faces behind a mask.

The landmark model has never seen one, and its dark or bright edge also reaches into the eye crops.
Both cope once the mask is painted in the colour of the skin.
"""

from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from periocular.alignment import eye_centres
from periocular.landmarks import CANVAS, Fit, canvas_matrix, fit_canvas, steadied
from periocular.reading import Picture, grey
from periocular.scanning import Box, face_detector, look_again, scan, scans
from periocular.upper_face import upper_face_detector

# Places in the landmark canvas.
_NOSE_AND_MOUTH, _AROUND_THE_EYES = np.s_[104:144, 80:120], np.s_[48:82, 70:130]
_EYE_ROW, _EYE_DISTANCE = 74, 52
# Colours this close in RGB are one, and a mask covers this share of the nose and mouth.
_ALIKE, _COVERED = 30, 0.85
_WEAKEST, _BOXES_TO_TRY = 1.0, 4
# A cat passes for an upper face too, so one without a plain mask must be very convincing.
_CREDIBLE, _FOR_A_MASK = 4.0, 1.5
# With the mask painted over, the whole-face detector rates faces above this, and clutter below.
_FACE_LIKE = -1.4
# With no nose to go by, the landmarks show too little of a turn.
YAW_GAIN = 1.15


@dataclass(frozen=True)
class Mask:
    colour: np.ndarray
    skin: np.ndarray

    @classmethod
    def on(cls, canvas: np.ndarray) -> "Mask | None":
        """The mask on an RGB face in the landmark canvas, if one plain colour hides its mouth."""
        lower = canvas[_NOSE_AND_MOUTH].reshape(-1, 3)
        colour = np.median(lower, axis=0)
        skin = np.percentile(canvas[_AROUND_THE_EYES].reshape(-1, 3), 70, axis=0)
        is_plain = (np.linalg.norm(lower - colour, axis=1) < _ALIKE / 2).mean() >= _COVERED
        return cls(colour, skin) if is_plain and np.linalg.norm(colour - skin) > _ALIKE else None

    def paint_over(self, crop: np.ndarray, eye_row: float, eye_distance: float) -> np.ndarray:
        alike = (np.linalg.norm(crop - self.colour, axis=2) < _ALIKE).astype(np.uint8)
        alike[: round(eye_row + 0.08 * eye_distance)] = 0
        brush = np.ones((2 * round(0.035 * eye_distance) + 1,) * 2, np.uint8)
        # Opening spares lashes and nostril-sized specks; dilating takes the mask's soft edge too.
        cover = cv2.dilate(cv2.morphologyEx(alike, cv2.MORPH_OPEN, brush), brush).astype(np.float32)
        cover = cv2.GaussianBlur(cover, (0, 0), 0.015 * eye_distance)[..., None]
        # To LBP, a perfectly flat patch looks like nothing that it has seen.
        grain = cv2.GaussianBlur(np.random.RandomState(0).normal(0, 8, alike.shape), (0, 0), 1.5)
        painted = crop * (1 - cover) + (self.skin + grain[..., None]) * cover
        return painted.clip(0, 255).astype(np.uint8)


def mask_of(picture: Picture, eyes: np.ndarray) -> Mask | None:
    return Mask.on(picture.warp(canvas_matrix(_box_around(eyes)), CANVAS))


def find_masked_face(picture: Picture) -> np.ndarray | None:
    """The landmarks of the best face that its upper half gives away."""
    detector = upper_face_detector()
    boxes = [
        b
        for scale, angle in scans(picture)
        if not angle
        for b in scan(picture, scale, 0, detector, _WEAKEST)
    ]
    best, found = _CREDIBLE, None
    for box in sorted(boxes, key=lambda box: -box.confidence)[:_BOXES_TO_TRY]:
        # This detector's boxes come out a little wide.
        fit = _fit(picture, replace(box, width=box.width / 1.1))
        evidence = box.confidence + look_again(fit.canvas, 0.6, detector) - 10 * fit.error
        if mask_of(picture, eye_centres(fit.landmarks)):
            evidence += _FOR_A_MASK + 2 * (
                look_again(fit.canvas, 0.7, face_detector()) - _FACE_LIKE
            )
        if evidence > best:
            best, found = evidence, fit.landmarks
    return (
        None
        if found is None
        else steadied(_box_around(eye_centres(found)), partial(_view, picture))
    )


def _fit(picture: Picture, box: Box) -> Fit:
    for _ in range(3):
        matrix = canvas_matrix(box)
        fit = fit_canvas(_view(picture, matrix), matrix)
        box = _box_around(eye_centres(fit.landmarks))
    return fit


def _view(picture: Picture, matrix: np.ndarray) -> np.ndarray:
    canvas = picture.warp(matrix, CANVAS)
    mask = Mask.on(canvas)
    return grey(mask.paint_over(canvas, _EYE_ROW, _EYE_DISTANCE) if mask else canvas)


def _box_around(eyes: np.ndarray) -> Box:
    """Wider than for a frontal face, since a turned one has its eyes closer."""
    box = Box.around(eyes, 0)
    return replace(box, width=1.08 * box.width)
