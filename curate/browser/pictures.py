"""The pictures of a record, as JPEGs that any browser can show."""

import io

import numpy as np
from PIL import Image

from curate.common.bars import Purpose, may
from curate.corpus.stored import stored_face, thumbnail_of
from curate.db import Row
from curate.reports.drawing import scaled_to_fit
from curate.workspace import Workspace
from periocular.alignment import Frame

# The same part of the face as the stylesheet cuts from a thumbnail, with 2.5 times its pixels.
_EYES = Frame(440, 220, eye_distance=200, eye_height=124.5)
_LONGEST_SIDES = {"whole": 480, "original": 1600}
KINDS = ("face", "eyes", *_LONGEST_SIDES)


def can_be_shown(record: Row) -> bool:
    return bool(record["has_pixels"]) and may(record["cause"], Purpose.BROWSE)


def can_be_shown_whole(record: Row) -> bool:
    """Of a picture that may show a child, the face is enough to judge by."""
    return can_be_shown(record) and may(record["cause"], Purpose.SHOW_WHOLE)


def picture_of(workspace: Workspace, record: Row, kind: str) -> bytes | None:
    """None if the record has no picture that may be shown. No metadata of the file is passed on."""
    if not can_be_shown(record) or not (image := workspace.db.images.get(record["image_id"])):
        return None
    is_face_only = kind in _LONGEST_SIDES and not can_be_shown_whole(record)
    if kind == "face" or is_face_only or not image["landmarks"]:
        return thumbnail_of(workspace, image)
    face = stored_face(workspace, image["id"])
    picture = face.picture()
    if kind == "eyes":
        return _jpeg(_EYES.crop(picture, face.eyes))
    return _jpeg(scaled_to_fit(picture, _LONGEST_SIDES.get(kind, _EYES.width)))


def _jpeg(pixels: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=88)
    return buffer.getvalue()
