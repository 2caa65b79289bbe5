"""The pictures of a face that annotators see, and their names on a server."""

import io
from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np
from PIL import Image

from curate.corpus.stored import stored_face
from curate.review.link import upload_name
from curate.workspace import Workspace
from labelstudio.forms import Form, Pictures
from periocular.alignment import Frame
from periocular.image import Picture

_EYES = Frame(384, 240, eye_distance=176, eye_height=134)
_WHOLE_FACE = Frame(384, 448, eye_distance=124, eye_height=190)


def picture_names(sha256: str, form: Form) -> Pictures:
    """The one-face form has no picture of the eye region alone, so none is uploaded for it."""
    name = upload_name(sha256)
    return Pictures(f"eyes-{name}" if form == "grid" else name, name)


def jpeg_reader(workspace: Workspace, images: Mapping[str, int]) -> Callable[[str], bytes]:
    """A function from an upload's name to its JPEG, for these image ids by their hashes.

    The pictures are cut from the originals, since the stored thumbnails are too coarse for a brow.
    """
    cuts: dict[str, tuple[int, Frame]] = {}
    for sha256, image_id in images.items():
        names = picture_names(sha256, "grid")
        cuts |= {names.eyes: (image_id, _EYES), names.face: (image_id, _WHOLE_FACE)}

    @lru_cache(maxsize=1)  # A face's two pictures are asked for in turn.
    def opened(image_id: int) -> tuple[Picture, np.ndarray]:
        face = stored_face(workspace, image_id)
        return face.picture(), face.eyes

    def read_jpeg(name: str) -> bytes:
        image_id, frame = cuts[name]
        picture, eyes = opened(image_id)
        pixels = picture.view(frame.matrix(eyes), (frame.width, frame.height), black=True)
        jpeg = io.BytesIO()
        Image.fromarray(pixels).save(jpeg, "JPEG", quality=85)
        return jpeg.getvalue()

    return read_jpeg
