"""Copies among pictures that have no face to align them by, cropped, framed or turned."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np

_MOST_POINTS, _FEWEST_MATCHES, _CANDIDATES, _LONGEST = 120, 5, 3, 512
# The index holds only the main axes of the descriptors, as so many pictures show them.
_AXES, _SAMPLE = 24, 100
# The least share of one picture that the other must show, and how well their details must agree.
_OVERLAP, _AGREEMENT = 0.6, 0.85


def copies_by_keypoints(views: Sequence[np.ndarray]) -> Iterator[tuple[int, int]]:
    """The indices of each pair that is one photograph. `views` are small and grey."""
    sift = cv2.SIFT_create(_MOST_POINTS, contrastThreshold=0.015)
    found = {n: own for n, view in enumerate(views) if (own := _keypoints(sift, view))}
    pairs = _candidates({n: descriptors for n, (_, descriptors) in found.items()})
    for first, second in sorted(pairs):
        matrix = _mapping(found[first], found[second])
        if matrix is not None and _agreement(views[first], views[second], matrix) >= _AGREEMENT:
            yield first, second


def _keypoints(sift: cv2.SIFT, view: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Their places and descriptors. SIFT's values are whole numbers, so bytes lose nothing."""
    points, descriptors = sift.detectAndCompute(view[:_LONGEST, :_LONGEST], None)
    if len(points) < _FEWEST_MATCHES:
        return None
    return cv2.KeyPoint_convert(points), descriptors.astype(np.uint8)


def _candidates(descriptors: Mapping[int, np.ndarray]) -> set[tuple[int, int]]:
    """Each picture, with the few that own most of its keypoints' nearest neighbours."""
    if len(descriptors) < 2:
        return set()
    sample = np.vstack(list(descriptors.values())[:: len(descriptors) // _SAMPLE + 1])
    axes = np.linalg.eigh(np.cov(sample.T))[1][:, -_AXES:].astype(np.float32)
    owners = np.repeat(list(descriptors), [len(own) for own in descriptors.values()])
    cv2.setRNGSeed(0)
    points = np.vstack([own @ axes for own in descriptors.values()])
    index, pairs = cv2.flann.Index(points, {"algorithm": 1, "trees": 2}), set()
    for n, own in descriptors.items():
        nearest = owners[index.knnSearch(own @ axes, 3, params={"checks": 32})[0]]
        votes = Counter(nearest[nearest != n].tolist())
        pairs |= {(min(n, other), max(n, other)) for other, _ in votes.most_common(_CANDIDATES)}
    return pairs


def _mapping(first: tuple, second: tuple) -> np.ndarray | None:
    """From the first picture's pixels to the second's."""
    descriptors = (own[1].astype(np.float32) for own in (first, second))
    matches = cv2.BFMatcher(crossCheck=True).match(*descriptors)
    if len(matches) < _FEWEST_MATCHES:
        return None
    start = first[0][[match.queryIdx for match in matches]]
    end = second[0][[match.trainIdx for match in matches]]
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
