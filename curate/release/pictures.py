"""The crops of a corpus face, cut from its stored original."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from curate.common.workers import start_workers
from curate.release.items import Item
from curate.workspace import Workspace
from periocular.finders import finder_named
from periocular.image import Picture
from periocular.named_crops import CROP_NAMES, named_crops

_QUALITY = 95


def crops_of(
    data: bytes, landmarks: bytes, finder_id: str, kinds: Sequence[str] = CROP_NAMES
) -> dict[str, np.ndarray]:
    finder, picture = finder_named(finder_id), Picture(data, raw_preview=True)
    return named_crops(picture, finder.locate(picture, finder.scheme.from_bytes(landmarks)), kinds)


def each_jpeg(
    workspace: Workspace, items: Sequence[Item]
) -> Iterator[tuple[Item, dict[str, bytes]]]:
    """Each item with its pictures, which carry no metadata."""
    calls = (
        (
            workspace.read_original(item.source["sha256"]),
            workspace.db.features.landmarks(item.source["image_id"]),
            item.source["finder"],
        )
        for item in items
    )
    # Cropping costs about a third of what finding a face does.
    with start_workers(workspace.scheduler, len(items) // 3) as workers:
        for done, (jpegs, item) in enumerate(
            zip(workers.map(_jpegs, calls), items, strict=True), 1
        ):
            workspace.progress("Exporting", done, len(items))
            yield item, jpegs


def _jpegs(data: bytes, landmarks: bytes, finder: str) -> dict[str, bytes]:
    jpegs = {}
    for kind, pixels in crops_of(data, landmarks, finder).items():
        Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=_QUALITY)
        jpegs[kind] = buffer.getvalue()
    return jpegs
