"""The pictures of a record, as JPEGs that any browser can show."""

import io

import numpy as np
from PIL import Image

from curate.corpus.records import cause_of
from curate.db import Row
from curate.reports.drawing import scaled_to_fit, stored_landmarks
from curate.workspace import Workspace
from periocular.alignment import Frame
from periocular.image import Picture

# The same part of the face as the stylesheet cuts from a thumbnail, with 2.5 times its pixels.
_EYES = Frame(440, 220, eye_distance=200, eye_height=124.5)
_LONGEST_SIDES = {"whole": 480, "original": 1600}
KINDS = ("face", "eyes", *_LONGEST_SIDES)


def may_be_of_a_minor(record: Row) -> bool:
    return cause_of(record["reason"] or "") == "minor"


def can_be_shown(record: Row) -> bool:
    return bool(record["has_pixels"]) and not may_be_of_a_minor(record)


def picture_of(workspace: Workspace, record: Row, kind: str) -> bytes | None:
    """None if the record has no picture that may be shown. No metadata of the file is passed on."""
    if not can_be_shown(record) or not (image := workspace.db.images.get(record["image_id"])):
        return None
    if kind == "face":
        return image["jpeg"]
    picture = Picture(workspace.read_original(image["sha256"]), raw_preview=True)
    if kind == "eyes" and (face := stored_landmarks(image)):
        scheme, points = face
        return _jpeg(_EYES.crop(picture, scheme.eye_centres(points)))
    return _jpeg(scaled_to_fit(picture, _LONGEST_SIDES.get(kind, _EYES.width)))


def _jpeg(pixels: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=88)
    return buffer.getvalue()
