"""Copies among pictures that have no face to align them by, cropped, framed or turned."""

from collections import Counter
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

_MOST_POINTS, _FEWEST_MATCHES, _CANDIDATES, _LONGEST = 120, 5, 3, 512
# The least share of one picture that the other must show, and how well their details must agree.
_OVERLAP, _AGREEMENT = 0.6, 0.85


def copies_by_keypoints(views: Sequence[np.ndarray]) -> Iterator[tuple[int, int]]:
    """The indices of each pair that is one photograph. `views` are small and grey."""
    sift = cv2.SIFT_create(_MOST_POINTS, contrastThreshold=0.015)
    found = [sift.detectAndCompute(view[:_LONGEST, :_LONGEST], None) for view in views]
    rich = [n for n, (points, _) in enumerate(found) if len(points) >= _FEWEST_MATCHES]
    if len(rich) < 2:
        return
    owners = np.concatenate([[n] * len(found[n][0]) for n in rich])
    cv2.setRNGSeed(0)
    index = cv2.flann.Index(np.vstack([found[n][1] for n in rich]), {"algorithm": 1, "trees": 2})
    pairs = set()
    for n in rich:
        nearest = owners[index.knnSearch(found[n][1], 3, params={"checks": 32})[0]]
        votes = Counter(nearest[nearest != n].tolist())
        pairs |= {(min(n, other), max(n, other)) for other, _ in votes.most_common(_CANDIDATES)}
    for first, second in sorted(pairs):
        matrix = _mapping(found[first], found[second])
        if matrix is not None and _agreement(views[first], views[second], matrix) >= _AGREEMENT:
            yield first, second


def _mapping(first: tuple, second: tuple) -> np.ndarray | None:
    """From the first picture's pixels to the second's."""
    matches = cv2.BFMatcher(crossCheck=True).match(first[1], second[1])
    if len(matches) < _FEWEST_MATCHES:
        return None
    start = np.array([first[0][match.queryIdx].pt for match in matches])
    end = np.array([second[0][match.trainIdx].pt for match in matches])
    matrix, inliers = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=1.5)
    return matrix if matrix is not None and inliers.sum() >= _FEWEST_MATCHES else None


def _agreement(first: np.ndarray, second: np.ndarray, matrix: np.ndarray) -> float:
    """The correlation of their details. Coarse shapes agree in any two shots from one studio."""
    zoom = np.linalg.det(matrix[:, :2])
    if not 1 / 9 < zoom < 9:
        return 0.0
    if zoom > 1:  # Compare at the smaller size, which both can show.
        first, second, matrix, zoom = second, first, cv2.invertAffineTransform(matrix), 1 / zoom
    size = second.shape[::-1]
    moved = cv2.warpAffine(first, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    shared = cv2.warpAffine(np.ones_like(first), matrix, size)
    if shared.sum() < _OVERLAP * min(second.size, first.size * zoom):
        return 0.0
    inner = cv2.erode(shared, np.ones((7, 7), np.uint8), borderValue=0) > 0
    one, other = (_details(view)[inner] for view in (moved, second))
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))


def _details(view: np.ndarray) -> np.ndarray:
    """Faint ones count nearly as much as strong ones, so that an outline cannot decide alone."""
    fine, coarse = (cv2.GaussianBlur(view.astype(np.float32), (0, 0), s) for s in (1, 2.5))
    return np.tanh((fine - coarse) / 4)
