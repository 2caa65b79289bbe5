"""Where MediaPipe's landmarks lie on an average face, and the warp that puts them there.

This covers the half of the band that is on the left in the picture. The numbers are part of the
recipe: changing one changes the features.
"""

from functools import cache

import cv2
import numpy as np

from periocular.alignment import BAND

# Each landmark between the forehead, temple, upper cheek and nose, with its mean place in the band
# among FairFace's frontal faces.
PLACES = {
    3: (88, 80), 6: (95, 58), 7: (30, 55), 8: (96, 35), 9: (95, 22), 22: (57, 63), 23: (48, 64),
    24: (38, 63), 25: (26, 58), 26: (64, 61), 27: (43, 39), 28: (53, 40), 29: (34, 41),
    30: (28, 44), 31: (19, 64), 33: (26, 53), 35: (8, 58), 46: (14, 35), 47: (67, 78),
    52: (36, 25), 53: (23, 28), 55: (76, 33), 56: (62, 43), 63: (18, 22), 65: (53, 26),
    66: (51, 18), 68: (11, 12), 70: (8, 30), 71: (2, 25), 100: (58, 83), 105: (32, 17),
    107: (73, 21), 110: (30, 61), 111: (8, 71), 112: (69, 58), 113: (18, 47), 114: (74, 73),
    117: (15, 77), 118: (27, 80), 119: (45, 79), 120: (58, 76), 121: (67, 71), 122: (87, 61),
    124: (11, 46), 128: (74, 67), 130: (23, 53), 133: (69, 55), 144: (39, 58), 145: (48, 58),
    153: (55, 58), 154: (62, 56), 155: (67, 56), 156: (4, 43), 157: (61, 49), 158: (53, 47),
    159: (45, 46), 160: (37, 48), 161: (31, 50), 163: (34, 56), 168: (95, 46), 173: (66, 53),
    174: (80, 76), 188: (81, 66), 189: (76, 48), 190: (70, 50), 193: (84, 48), 195: (95, 79),
    196: (87, 71), 197: (96, 69), 217: (74, 82), 221: (68, 40), 222: (54, 35), 223: (41, 34),
    224: (30, 36), 225: (22, 40), 226: (17, 56), 228: (24, 68), 229: (33, 71), 230: (46, 71),
    231: (58, 69), 232: (66, 66), 233: (72, 63), 236: (80, 84), 243: (72, 55), 244: (77, 58),
    245: (80, 59), 246: (28, 51), 247: (23, 48), 468: (31, 53), 469: (34, 55), 470: (37, 57),
    471: (42, 58), 472: (49, 58), 473: (56, 57), 474: (62, 56), 475: (66, 56), 476: (67, 55),
    477: (32, 52), 478: (35, 50), 479: (39, 48), 480: (46, 47), 481: (53, 47), 482: (60, 50),
    483: (65, 53), 500: (47, 52), 501: (56, 52), 502: (47, 44), 503: (39, 52), 504: (48, 60),
}  # fmt: skip
BROW = [70, 63, 105, 66, 107, 55, 65, 52, 53, 46]
BRIDGE, OUTER_CORNER, _INNER_CORNER = 168, 468, 476
_AROUND_THE_EYE = [9, BRIDGE, 197, 193, 188, 156, 111, 118, 100, 230, 223]
# The lids and the iris are left free, so that a narrow eye stays narrow.
_ANCHORS = [*BROW, OUTER_CORNER, _INNER_CORNER, *_AROUND_THE_EYE]
_SIDE = BAND.height
_STIFFNESS = 0.02
_NEAR = 18


def warped(pixels: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """The band's left half in the average shape, which takes out most of the head's pose."""
    sources = (_spline() @ landmarks[_ANCHORS].astype(np.float32)).reshape(_SIDE, _SIDE, 2)
    return cv2.remap(pixels, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@cache
def neighbours() -> np.ndarray:
    """(2, pairs): the landmarks that lie near each other."""
    places = np.array(list(PLACES.values()))
    pairs = np.nonzero(np.triu(_squared_distances(places, places) < _NEAR**2, 1))
    return np.array(list(PLACES))[np.array(pairs)]


@cache
def _spline() -> np.ndarray:
    """(pixels, anchors): a thin-plate spline, as the weights of the anchors in each pixel's source.

    The average shape is fixed, so the equations are solved once and not for each face.
    """
    anchors = np.array([PLACES[index] for index in _ANCHORS]) / _SIDE
    pixels = np.indices((_SIDE, _SIDE))[::-1].reshape(2, -1).T / _SIDE

    def basis(points: np.ndarray) -> np.ndarray:
        squared = _squared_distances(points, anchors)
        return np.c_[squared * np.log(squared + 1e-12), np.ones(len(points)), points]

    count = len(anchors)
    fitted = basis(anchors) + _STIFFNESS * np.eye(count, count + 3)
    system = np.r_[fitted, np.c_[fitted[:, count:].T, np.zeros((3, 3))]]
    return (basis(pixels) @ np.linalg.inv(system)[:, :count]).astype(np.float32)


def _squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return ((first[:, None] - second) ** 2).sum(axis=2)
