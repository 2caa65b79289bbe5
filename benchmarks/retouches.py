"""Changes to the eye region alone, as in a before-and-after pair.

Each takes a PIL image and its `Face`, and returns a PIL image.
"""

from functools import partial

import cv2
import numpy as np
from PIL import Image

from periocular.alignment import eye_distance


def _outlines(face, part, lift=0.0):
    """The left and right brow or eye, moved up by `lift` eye distances."""
    dx, dy = face.eyes[1] - face.eyes[0]
    regions = (face.scheme.regions[f"{side}_{part}"] for side in ("left", "right"))
    points = (face.landmarks[region, :2] + lift * np.array([dy, -dx]) for region in regions)
    return [cv2.convexHull(outline.round().astype(np.int32)) for outline in points]


def _area(image, face, part, lift=0.0):
    return cv2.fillPoly(np.zeros(image.size[::-1], np.float32), _outlines(face, part, lift), 1)


def _painted(image, face, area, colour, opacity=1.0, softness=0.012):
    alpha = opacity * cv2.GaussianBlur(area, (0, 0), softness * eye_distance(face.eyes))[..., None]
    return Image.fromarray((np.asarray(image) * (1 - alpha) + alpha * colour).astype(np.uint8))


def _skin(image, face):
    return np.median(np.asarray(image)[_area(image, face, "eye", -0.3) > 0], axis=0)


def _darker_brows(image, face, opacity):
    return _painted(image, face, _area(image, face, "brow"), (0, 0, 0), opacity, 0.02)


def _thicker_brows(image, face):
    colour = np.percentile(np.asarray(image)[_area(image, face, "brow") > 0], 15, axis=0)
    area = np.maximum(_area(image, face, "brow", 0.05), _area(image, face, "brow"))
    return _painted(image, face, area, colour, 0.8)


def _thinner_brows(image, face):
    area = _area(image, face, "brow", 0.04)
    return _painted(image, face, area, _skin(image, face), 0.9)


def _eye_shadow(image, face, colour, opacity):
    lids = np.maximum(_area(image, face, "eye", 0.05), _area(image, face, "eye", 0.1))
    return _painted(image, face, lids * (1 - _area(image, face, "eye")), colour, opacity, 0.02)


def _tinted_lids(image, face):
    """Eye shadow that changes the colour and leaves the brightness."""
    tinted = np.array(_eye_shadow(image, face, (40, 140, 160), 0.35).convert("YCbCr"))
    tinted[..., 0] = np.asarray(image.convert("YCbCr"))[..., 0]
    return Image.fromarray(cv2.cvtColor(tinted[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB))


def _liner(image, face, colour):
    area = np.zeros(image.size[::-1], np.float32)
    width = max(1, round(0.025 * eye_distance(face.eyes)))
    cv2.polylines(area, _outlines(face, "eye"), True, 1, width)
    return _painted(image, face, area, colour, 0.8, 0.005)


def _glasses(image, face):
    area, unit = np.zeros(image.size[::-1], np.float32), eye_distance(face.eyes)
    for centre in face.eyes.round().astype(int).tolist():
        axes = round(0.42 * unit), round(0.3 * unit)
        cv2.ellipse(area, centre, axes, 0, 0, 360, 1, max(1, round(0.02 * unit)))
    return _painted(image, face, area, (50, 45, 40), 0.9, 0.005)


def _tinted_lenses(image, face):
    area, unit = np.zeros(image.size[::-1], np.float32), eye_distance(face.eyes)
    for centre in face.eyes.round().astype(int).tolist():
        cv2.circle(area, centre, round(0.5 * unit), 1, cv2.FILLED)
    return _painted(image, face, area, (60, 40, 20), 0.3)


def _bar(image, face):
    left, right = face.eyes.round().astype(int).tolist()
    area = np.zeros(image.size[::-1], np.float32)
    cv2.line(area, left, right, 1, round(0.3 * eye_distance(face.eyes)))
    return _painted(image, face, area, (0, 0, 0), 1, 0.005)


def _blink(image, face):
    area = np.maximum(_area(image, face, "eye"), _area(image, face, "eye", 0.025))
    return _painted(image, face, area, 0.8 * _skin(image, face))


RETOUCHES = {
    "darker brows": partial(_darker_brows, opacity=0.5),
    "slightly darker brows": partial(_darker_brows, opacity=0.2),
    "thicker brows": _thicker_brows,
    "thinner brows": _thinner_brows,
    "eye shadow": partial(_eye_shadow, colour=(110, 40, 140), opacity=0.6),
    "faint eye shadow": partial(_eye_shadow, colour=(70, 45, 40), opacity=0.3),
    "tinted lids": _tinted_lids,
    "black liner": partial(_liner, colour=(10, 10, 10)),
    "blue liner": partial(_liner, colour=(20, 70, 170)),
    "glasses": _glasses,
    "tinted lenses": _tinted_lenses,
    "bar": _bar,
    "blink": _blink,
}
