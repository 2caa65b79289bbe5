"""Finding the main face of a picture."""

from dataclasses import dataclass

import numpy as np

from periocular.alignment import eye_centres
from periocular.landmarks import fit_landmarks
from periocular.reading import Picture
from periocular.scanning import (
    SMALLEST_BOX,
    Box,
    face_detector,
    largest_scale,
    look_again,
    scan,
    scans,
)

# From this width on, a face shows at least as a weak detection.
_SMALLEST_HINT = 58
# A rival this wide, as a share of the main face, must not go unseen.
_RIVAL_SHARE = 0.6
_BEYOND_DOUBT, _CERTAIN, _SURE, _WEAKEST = 0.9, 0.6, 0.2, -0.7
# Ears and hair give weak detections too, but not again once they are levelled and mirrored.
_CREDIBLE, _CONFIRMED = -0.45, 0.3
_GOOD_FIT = 0.07


@dataclass(frozen=True)
class Face:
    """A found face.

    `landmarks` is (68, 2), in the picture's pixels. `confidence` is the detector's margin, with 0
    its usual threshold. `rival` is the next face's width as a share of this one's.
    """

    landmarks: np.ndarray
    confidence: float
    fit_error: float
    rival: float

    @property
    def eyes(self) -> np.ndarray:
        return eye_centres(self.landmarks)

    @property
    def is_doubtful(self) -> bool:
        return self.confidence < _SURE or self.fit_error > _GOOD_FIT


def find_face(picture: Picture) -> Face | None:
    """Scan a small copy first, and larger or turned ones only while nothing is sure."""
    seen: list[Box] = []
    for scale, angle in scans(picture):
        boxes = scan(picture, scale, angle, face_detector(), _WEAKEST)
        if sure := [box for box in boxes if box.confidence >= (_CERTAIN if angle else _SURE)]:
            widest = sorted(sure, key=lambda box: -box.width)
            main = next((b for b in widest if len(sure) == 1 or _is_face(picture, b)), widest[0])
            hinted = any(box.is_apart_from(main) for box in boxes)
            visible = SMALLEST_BOX if hinted else _SMALLEST_HINT
            needed = min(SMALLEST_BOX / (_RIVAL_SHARE * main.width), largest_scale(picture))
            if _RIVAL_SHARE * main.width * scale < visible and needed > 1.05 * scale:
                boxes += scan(picture, needed, angle, face_detector(), _WEAKEST)
            return _face_in(picture, main, seen + boxes)
        if not angle:
            seen += boxes
    doubtful = sorted(seen, key=lambda box: -box.confidence)[:2]
    faces = (_face_in(picture, box, seen) for box in doubtful)
    return next((face for face in faces if face.confidence >= _CREDIBLE), None)


def _face_in(picture: Picture, box: Box, boxes: list[Box]) -> Face:
    fit, confidence = fit_landmarks(picture, box), box.confidence
    if confidence < _SURE:
        confidence = (confidence + 2 * look_again(fit.canvas, 0.8, face_detector())) / 3
    others = (b for b in sorted(boxes, key=lambda b: -b.width) if b.is_apart_from(box))
    rival = next((b.width for b in others if b.confidence >= 0 and _is_face(picture, b)), 0)
    return Face(fit.landmarks, confidence, fit.error, rival / box.width)


def _is_face(picture: Picture, box: Box) -> bool:
    """A badge or a fold of cloth can please the detector once, but not when it looks again."""
    if box.confidence >= _BEYOND_DOUBT:
        return True
    fit = fit_landmarks(picture, box)
    return fit.error <= _GOOD_FIT and look_again(fit.canvas, 0.8, face_detector()) >= _CONFIRMED
