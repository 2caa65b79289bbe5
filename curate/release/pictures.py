"""The crops of a corpus face, cut from its stored original."""

import io
from collections.abc import Iterator, Sequence

from PIL import Image

from curate.common.workers import start_workers
from curate.corpus.stored import StoredFace, stored_face
from curate.release.items import Choice
from curate.workspace import Workspace
from periocular.named_crops import CROP_NAMES, named_crops

_QUALITY = 95


def each_jpeg(workspace: Workspace, faces: Sequence[Choice]) -> Iterator[dict[str, bytes]]:
    """Each face's pictures, which carry no metadata."""
    calls = ((stored_face(workspace, face.image_id).loaded(),) for face in faces)
    # Cropping costs about a third of what finding a face does.
    with start_workers(workspace.scheduler, len(faces) // 3) as workers:
        for done, jpegs in enumerate(workers.map(_jpegs, calls), 1):
            workspace.progress("Exporting", done, len(faces))
            yield jpegs


def _jpegs(face: StoredFace) -> dict[str, bytes]:
    jpegs = {}
    for kind, pixels in named_crops(*face.open(), CROP_NAMES).items():
        Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=_QUALITY)
        jpegs[kind] = buffer.getvalue()
    return jpegs
