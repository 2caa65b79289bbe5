"""Finding the main face of a picture, and its 68 landmarks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import cv2
import dlib
import numpy as np

from periocular.alignment import MIRRORED, eye_centres, eye_distance, transform
from periocular.landmark_model import locate_model
from periocular.reading import Picture
from periocular.unmasking import unmasked

_FIRST_SCAN_PIXELS = 90_000
_LAST_SCAN_PIXELS = 4_000_000
# The detector sees faces from about 72 px wide; a face with 28 px between the eyes has about 62.
_SMALLEST_BOX = 72
# From this width on, a face shows at least as a weak detection.
_SMALLEST_HINT = 58
_MOST_ENLARGED = 1.3
# A rival this wide, as a share of the main face, must not go unseen.
_RIVAL_SHARE = 0.6
_BEYOND_DOUBT, _CERTAIN, _SURE, _WEAKEST = 0.9, 0.6, 0.2, -0.7
_GOOD_FIT = 0.07
_FAINTEST, _FAINT_TO_TRY, _CREDIBLE_IF_MASKED = -1.6, 8, -0.6
# Ears and hair give weak detections too, but not again once they are levelled and mirrored.
_CREDIBLE = -0.45
_TURNS = (40, -40, 90, -90, 180)
_BOX, _CANVAS = 120, 200


@dataclass(frozen=True)
class Face:
    """A found face.

    `landmarks` is (68, 2), in the picture's pixels. `confidence` is the detector's margin, with 0
    its usual threshold. `fit_error` is the mean gap, in eye distances, between the landmarks and
    those found in the mirror image. `rival` is the next face's width as a share of this one's.
    """

    landmarks: np.ndarray
    confidence: float
    fit_error: float
    rival: float

    @property
    def eyes(self) -> np.ndarray:
        return eye_centres(self.landmarks)


@dataclass(frozen=True)
class _Box:
    centre: np.ndarray
    width: float
    angle: float
    confidence: float

    def is_apart_from(self, other: "_Box") -> bool:
        gap = np.linalg.norm(self.centre - other.centre)
        return bool(gap > 0.6 * max(self.width, other.width))


def find_face(picture: Picture, *, lenient: bool = False) -> Face | None:
    """Scan a small copy first, and larger or turned ones only while nothing is sure.

    `lenient` is for photos that are meant to show a face, which may be masked.
    """
    seen: list[_Box] = []
    faint: list[_Box] = []
    for scale, angle in _scans(picture):
        boxes = _scan(picture, scale, angle, _FAINTEST if lenient else _WEAKEST)
        faint += [] if angle else boxes
        boxes = [box for box in boxes if box.confidence >= _WEAKEST]
        if sure := [box for box in boxes if box.confidence >= (_CERTAIN if angle else _SURE)]:
            widest = sorted(sure, key=lambda box: -box.width)
            main = next((b for b in widest if len(sure) == 1 or _is_face(picture, b)), widest[0])
            hinted = any(box.is_apart_from(main) for box in boxes)
            visible = _SMALLEST_BOX if hinted else _SMALLEST_HINT
            needed = min(_SMALLEST_BOX / (_RIVAL_SHARE * main.width), _largest_scale(picture))
            if _RIVAL_SHARE * main.width * scale < visible and needed > 1.05 * scale:
                boxes += _scan(picture, needed, angle)
            return _place_landmarks(picture, main, seen + boxes)
        if not angle:
            seen += boxes
    doubtful = sorted(seen, key=lambda box: -box.confidence)[:2]
    faces = (_place_landmarks(picture, box, seen) for box in doubtful)
    face = next((face for face in faces if face.confidence >= _CREDIBLE), None)
    if lenient and (face is None or face.fit_error > _GOOD_FIT):
        return _masked_face(picture, faint) or face
    return face


def face_around(picture: Picture, eyes: np.ndarray) -> Face:
    """The landmarks of the face that has its eyes here, without asking the detector."""
    return _place_landmarks(picture, _box_around(eyes, _SURE), [])


@cache
def _detector() -> Any:
    return dlib.get_frontal_face_detector()


@cache
def _predictor() -> Any:
    return dlib.shape_predictor(str(locate_model()))


def _largest_scale(picture: Picture) -> float:
    wanted = max(_MOST_ENLARGED, 200 / max(picture.width, picture.height))
    return min(wanted, math.sqrt(_LAST_SCAN_PIXELS / (picture.width * picture.height)))


def _scans(picture: Picture) -> Iterator[tuple[float, float]]:
    largest = _largest_scale(picture)
    first = scale = min(math.sqrt(_FIRST_SCAN_PIXELS / (picture.width * picture.height)), largest)
    if min(picture.width, picture.height) * largest < _SMALLEST_BOX / 2:
        return
    while scale < largest / 1.2:
        yield scale, 0
        scale *= 1.9
    yield largest, 0
    # The detector's pyramid is coarse: a face between two of its steps may show at this one.
    yield first * 0.75, 0
    for angle in _TURNS:
        yield first, angle


def _upright(centre: np.ndarray, scale: float, angle: float, size: tuple[int, int]) -> np.ndarray:
    matrix = cv2.getRotationMatrix2D(tuple(centre), angle, scale)
    matrix[:, 2] += (np.array(size) - 1) / 2 - centre
    return matrix


def _scan(picture: Picture, scale: float, angle: float, weakest: float = _WEAKEST) -> list[_Box]:
    width, height = picture.width * scale, picture.height * scale
    if angle % 180:
        width = height = math.hypot(width, height) * 0.85
    # The margin lets the detector's window reach a face that fills the frame.
    size = (round(width) + 24, round(height) + 24)
    matrix = _upright(np.array([picture.width - 1, picture.height - 1]) / 2, scale, angle, size)
    canvas = picture.sketch(matrix, size)
    back = cv2.invertAffineTransform(matrix)
    rectangles, confidences, _ = _detector().run(canvas, 0, weakest)
    return [
        _Box(transform(np.array([r.center().x, r.center().y]), back), r.width() / scale, angle, c)
        for r, c in zip(rectangles, confidences, strict=True)
    ]


def _place_landmarks(picture: Picture, box: _Box, boxes: list[_Box]) -> Face:
    """Place them twice: in the detector's box, then in a level box fitted to the first result.

    The second pass makes the landmarks nearly independent of where the box happened to fall.
    """
    size = (_CANVAS, _CANVAS)
    matrix = _upright(box.centre, _BOX / box.width, box.angle, size)
    rough = _predict(picture.sketch(matrix, size))
    rough = transform(rough, cv2.invertAffineTransform(matrix))

    inner = rough[17:]
    centre = inner.mean(axis=0)
    spread = math.sqrt(((inner - centre) ** 2).sum(axis=1).mean())
    dx, dy = np.diff(eye_centres(rough), axis=0)[0]
    matrix = _upright(centre, _BOX / (3.45 * spread), math.degrees(math.atan2(dy, dx)), size)
    canvas = picture.sketch(matrix, size)
    landmarks, error = _predict_both_ways(canvas, matrix)
    confidence = box.confidence
    if confidence < _SURE:
        confidence = float(np.mean([confidence, *_look_again(canvas, 0.8)]))
    others = (b for b in sorted(boxes, key=lambda b: -b.width) if b.is_apart_from(box))
    rival = next((b.width for b in others if b.confidence >= 0 and _is_face(picture, b)), 0)
    return Face(landmarks, confidence, error, rival / box.width)


def _masked_face(picture: Picture, boxes: list[_Box]) -> Face | None:
    """The box that makes the best face once a nose and mouth are drawn into it."""
    size, best, found = (_CANVAS, _CANVAS), _CREDIBLE_IF_MASKED, None
    for box in sorted(boxes, key=lambda box: -box.confidence)[:_FAINT_TO_TRY]:
        for _ in range(2):
            matrix = _upright(box.centre, _BOX / box.width, box.angle, size)
            canvas = unmasked(picture.sketch(matrix, size))
            landmarks, error = _predict_both_ways(canvas, matrix)
            box = _box_around(eye_centres(landmarks), box.confidence)
        evidence = box.confidence + np.mean(_look_again(canvas, 0.55)) - 10 * error
        if evidence > best:
            best, found = evidence, Face(landmarks, box.confidence, error, 0)
    return found


def _box_around(eyes: np.ndarray, confidence: float) -> _Box:
    dx, dy = eyes[1] - eyes[0]
    centre = eyes.mean(axis=0) + 0.5 * np.array([-dy, dx])
    return _Box(
        centre, 2.25 * max(eye_distance(eyes), 1), math.degrees(math.atan2(dy, dx)), confidence
    )


def _is_face(picture: Picture, box: _Box) -> bool:
    """A badge or a fold of cloth can please the detector once, but no landmarks fit it."""
    if box.confidence >= _BEYOND_DOUBT:
        return True
    face = _place_landmarks(picture, replace(box, confidence=0), [])
    return face.confidence >= _SURE and face.fit_error <= _GOOD_FIT


def _look_again(canvas: np.ndarray, scale: float) -> list[float]:
    small = cv2.resize(canvas, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return [max(_detector().run(v, 0, -2)[1], default=-2) for v in (small, cv2.flip(small, 1))]


def _predict_both_ways(canvas: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """The mean with the mirror image's landmarks, in the picture's pixels, and their gap."""
    direct = _predict(canvas)
    mirrored = _predict(cv2.flip(canvas, 1))[MIRRORED] * (-1, 1) + (_CANVAS - 1, 0)
    mean = (direct + mirrored) / 2
    gap = np.linalg.norm(direct - mirrored, axis=1)[17:48].mean()
    error = float(gap / max(eye_distance(eye_centres(mean)), 1))
    return transform(mean, cv2.invertAffineTransform(matrix)), error


def _predict(canvas: np.ndarray) -> np.ndarray:
    start = (_CANVAS - _BOX) // 2
    shape = _predictor()(canvas, dlib.rectangle(start, start, start + _BOX - 1, start + _BOX - 1))
    return np.array([(point.x, point.y) for point in shape.parts()], float)
