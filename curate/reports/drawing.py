"""Showing a stored picture and its landmarks to a person, in the report and in `browse`."""

import cv2
import numpy as np

from curate.db import Row
from periocular.alignment import scaling
from periocular.face import LandmarkScheme
from periocular.finders import finder_named
from periocular.image import Picture


def scaled_to_fit(picture: Picture, side: int) -> np.ndarray:
    """The whole picture, upright. It is never enlarged."""
    scale = min(1, side / max(picture.width, picture.height))
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    return picture.warp(scaling(scale), size)


def stored_landmarks(image: Row) -> tuple[LandmarkScheme, np.ndarray] | None:
    """The scheme and the (points, 2) landmarks of a row of `db.images.get`, if it has a face."""
    if not image["landmarks"]:
        return None
    scheme = finder_named(image["finder"]).scheme
    return scheme, scheme.from_bytes(image["landmarks"])[:, :2]


def outlines(scheme: LandmarkScheme, points: np.ndarray) -> list[np.ndarray]:
    """Lines along the brows and lids, and round the face.

    They show at a glance whether the landmarks fit, where hundreds of dots would hide the face.
    """
    lines = [points[scheme.regions[f"{side}_eye"]] for side in ("left", "right")]
    lines.append(cv2.convexHull(points.astype(np.float32))[:, 0].astype(float))
    closed = [np.vstack([line, line[:1]]) for line in lines]
    return closed + [points[scheme.regions[f"{side}_brow"]] for side in ("left", "right")]
