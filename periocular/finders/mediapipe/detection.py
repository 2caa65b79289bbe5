"""The two BlazeFace detectors, which propose where faces may be."""

import numpy as np

from periocular.finders.mediapipe.networks import (
    FAR_DETECTOR,
    NEAR_DETECTOR,
    Network,
    Square,
    angle_of,
)
from periocular.image import Picture


def _anchors(size: int, *grids: tuple[int, int]) -> np.ndarray:
    """What a detector's boxes are relative to. A grid is (cells a side, boxes a cell)."""
    parts = []
    for cells, boxes in grids:
        rows, columns = np.divmod(np.arange(cells * cells).repeat(boxes), cells)
        parts.append((np.column_stack([columns, rows]) + 0.5) * size / cells)
    return np.concatenate(parts)


_ANCHORS = {
    NEAR_DETECTOR.name: _anchors(NEAR_DETECTOR.size, (16, 2), (8, 6)),
    FAR_DETECTOR.name: _anchors(FAR_DETECTOR.size, (48, 1)),
}


def detect(detector: Network, picture: Picture, square: Square, weakest: float) -> list[Square]:
    """The faces' boxes in a square, each turned to the line of its eyes. Scores run from 0 to 1."""
    outputs, logits = detector.run(detector.view(picture, square, black=True))
    found = np.flatnonzero(logits > np.log(weakest / (1 - weakest)))
    scores = 1 / (1 + np.exp(-logits[found].astype(float)))
    # Of each: the box's centre, its size, and the two eyes.
    boxes = outputs.reshape(-1, 8, 2)[found, :4].astype(float)
    boxes[:, [0, 2, 3]] += _ANCHORS[detector.name][found, None]
    detections = []
    while len(scores):
        best = scores.argmax()
        # Neighbouring anchors report the same face, and their mean is steadier than any one.
        same = np.linalg.norm(boxes[:, 0] - boxes[best, 0], axis=1) <= 0.4 * abs(boxes[best, 1, 0])
        mean = np.average(boxes[same], axis=0, weights=scores[same])
        points = square.to_picture(mean[[0, 2, 3]], detector.size)
        side = max(mean[1].max(), 1) * square.side / detector.size
        detections.append(Square(points[0], side, angle_of(points[1:])))
        boxes, scores = boxes[~same], scores[~same]
    return detections


def best_guess(detector: Network, picture: Picture, square: Square) -> tuple[float, np.ndarray]:
    """The detector's highest logit for a face in the square, and where it puts that face's eyes."""
    outputs, logits = detector.run(detector.view(picture, square))
    best = logits.argmax()
    eyes = outputs.reshape(-1, 8, 2)[best, 2:4] + _ANCHORS[detector.name][best]
    return float(logits[best]), square.to_picture(eyes, detector.size)
