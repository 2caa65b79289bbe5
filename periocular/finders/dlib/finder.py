"""Finding faces with dlib."""

import numpy as np

from data_manifests.model_files import locate_model
from periocular.face import Face, FaceFinder, Location
from periocular.finders.dlib.landmarks import CANVAS, box_fitting, fit_landmarks, median_landmarks
from periocular.finders.dlib.scanning import (
    SMALLEST_BOX,
    Box,
    face_detector,
    largest_scale,
    look_again,
    scan,
    scans,
)
from periocular.finders.dlib.scheme import SCHEME
from periocular.image import Picture

# From this width on, a face shows at least as a weak detection.
_SMALLEST_HINT = 58
# A rival this wide, as a share of the main face, must not go unseen.
_RIVAL_SHARE = 0.6
_BEYOND_DOUBT, _CERTAIN, _SURE, _WEAKEST = 0.9, 0.6, 0.2, -0.7
# Ears and hair give weak detections too, but not again once they are levelled and mirrored.
_CREDIBLE, _CONFIRMED = -0.45, 0.3
_GOOD_FIT = 0.07
# The middle of the lids' landmarks lies this many eye distances below the pupil.
_PUPIL_TO_CENTRE = 0.04


class DlibFinder(FaceFinder):
    id = "dlib"
    scheme = SCHEME

    def prepare(self) -> None:
        locate_model("dlib_landmarks")

    def find(self, picture: Picture) -> Face | None:
        found = _search(picture)
        return found[0] if found else None

    def find_all(self, picture: Picture) -> list[Face]:
        if not (found := _search(picture)):
            return []
        main, box, boxes = found
        faces, taken = [main], [box]
        for other in sorted(boxes, key=lambda other: -other.width):
            is_new = other.confidence >= 0 and all(map(other.is_apart_from, taken))
            if is_new and _is_face(picture, other):
                faces.append(_face_in(picture, other, boxes))
                taken.append(other)
        return faces

    def locate(self, picture: Picture, landmarks: np.ndarray) -> Location:
        """The predictor's landmarks jitter, which matters for matching, so several are pooled."""
        box = box_fitting(landmarks.astype(np.float32).astype(float))  # As precise as when stored.
        pooled = median_landmarks(box, lambda matrix: picture.sketch(matrix, CANVAS))
        return Location(SCHEME, SCHEME.eye_centres(pooled), pooled, SCHEME.head_pose(pooled)[0])

    def locate_pupils(self, picture: Picture, pupils: np.ndarray) -> Location:
        dx, dy = pupils[1] - pupils[0]
        eyes = pupils + _PUPIL_TO_CENTRE * np.array([-dy, dx])
        landmarks = fit_landmarks(picture, Box.around(eyes, 0)).landmarks
        return Location(SCHEME, eyes, landmarks, SCHEME.head_pose(landmarks)[0])


def _search(picture: Picture) -> tuple[Face, Box, list[Box]] | None:
    """The main face, its box, and every box that was seen on the way.

    A small copy is scanned first, and larger or turned ones only while nothing is sure.
    """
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
            return _face_in(picture, main, seen + boxes), main, seen + boxes
        if not angle:
            seen += boxes
    doubtful = sorted(seen, key=lambda box: -box.confidence)[:2]
    tried = ((_face_in(picture, box, seen), box, seen) for box in doubtful)
    return next((found for found in tried if found[0].confidence >= _CREDIBLE), None)


def _face_in(picture: Picture, box: Box, boxes: list[Box]) -> Face:
    fit, confidence = fit_landmarks(picture, box), box.confidence
    if confidence < _SURE:
        confidence = (confidence + 2 * look_again(fit.canvas, 0.8, face_detector())) / 3
    others = (b for b in sorted(boxes, key=lambda b: -b.width) if b.is_apart_from(box))
    rival = next((b.width for b in others if b.confidence >= 0 and _is_face(picture, b)), 0)
    return Face(SCHEME, fit.landmarks, confidence, fit.error, rival / box.width)


def _is_face(picture: Picture, box: Box) -> bool:
    """A badge or a fold of cloth can please the detector once, but not when it looks again."""
    if box.confidence >= _BEYOND_DOUBT:
        return True
    fit = fit_landmarks(picture, box)
    return fit.error <= _GOOD_FIT and look_again(fit.canvas, 0.8, face_detector()) >= _CONFIRMED
