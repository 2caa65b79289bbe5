"""The crops of a corpus face, cut from its stored original."""

import io
from collections.abc import Iterator, Sequence

from PIL import Image

from curate.common.workers import start_workers
from curate.corpus.stored import StoredFace, stored_face
from curate.release.items import Item
from curate.workspace import Workspace
from periocular.named_crops import CROP_NAMES, named_crops

_QUALITY = 95


def each_jpeg(
    workspace: Workspace, items: Sequence[Item]
) -> Iterator[tuple[Item, dict[str, bytes]]]:
    """Each item with its pictures, which carry no metadata."""
    calls = ((stored_face(workspace, item.source["image_id"]).loaded(),) for item in items)
    # Cropping costs about a third of what finding a face does.
    with start_workers(workspace.scheduler, len(items) // 3) as workers:
        for done, (jpegs, item) in enumerate(
            zip(workers.map(_jpegs, calls), items, strict=True), 1
        ):
            workspace.progress("Exporting", done, len(items))
            yield item, jpegs


def _jpegs(face: StoredFace) -> dict[str, bytes]:
    jpegs = {}
    for kind, pixels in named_crops(*face.open(), CROP_NAMES).items():
        Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=_QUALITY)
        jpegs[kind] = buffer.getvalue()
    return jpegs
