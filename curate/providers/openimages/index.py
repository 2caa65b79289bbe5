"""The index of one split: a row for each picture that is worth a download."""

import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from filelock import FileLock
from pydantic import ValidationError

from curate.common.licences import open_licence
from curate.common.names import digest
from curate.providers.base import ProviderError
from curate.providers.openimages import boxes
from curate.providers.openimages.splits import Split
from curate.providers.openimages.tables import MissingTableError, RemoteTable
from curate.web.transport import Transport
from curate.workspace import Progress
from data_manifests.artworks import speaks_of_an_artwork
from data_manifests.minors import speaks_of_a_child
from periocular.storage import replacing

_CREDITS = ("OriginalURL", "OriginalLandingURL", "License", "Author", "Title")
# Text is read as bytes, so that one badly encoded title does not spoil its table.
_CREDIT_COLUMNS = {"ImageID": pa.string(), "Rotation": pa.float32()} | dict.fromkeys(
    _CREDITS, pa.binary()
)
_SCHEMA = pa.schema(
    {"ImageID": pa.string(), "Rotation": pa.int16(), "marks": pa.string()}
    | dict.fromkeys(_CREDITS, pa.string())
)


def read_index(
    path: Path, split: Split, transport: Transport, origin: str, progress: Progress
) -> Iterator[tuple[Any, ...]]:
    """Each picture's id, rotation, marks and credit. A missing or damaged index is built first."""
    unfinished = path.with_suffix(".unfinished")
    try:
        index = _load(path)
        if index is None:
            stage = f"Reading Open Images' {split.name} tables, about {split.size}"
            progress(stage, 0, None)  # Said before the first byte, and before any wait.
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                # A crawl in another workspace may have built it while this one waited.
                if (index := _load(path)) is None:
                    index = _build(unfinished, split, transport, origin, progress, stage)
                    with replacing(path) as file:
                        pq.write_table(index, file, compression="zstd")
                    shutil.rmtree(unfinished)
    except (pa.ArrowInvalid, ValidationError) as error:
        shutil.rmtree(unfinished)
        raise ProviderError(
            "its unfinished index was damaged, and has been deleted. Crawl again to rebuild it."
        ) from error
    except OSError as error:
        raise ProviderError(
            f"its index cannot be kept in {path.parent} ({error.strerror}). Make room there, or "
            "name another folder in CURATE_OPENIMAGES_CACHE."
        ) from error
    return _rows(index)


def _load(path: Path) -> pa.Table | None:
    with suppress(FileNotFoundError, pa.ArrowInvalid):
        return pq.ParquetFile(path).read()
    return None


def _rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    for batch in table.to_batches(10_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _build(
    folder: Path, split: Split, transport: Transport, origin: str, progress: Progress, stage: str
) -> pa.Table:
    def read(
        kind: str, columns: Mapping[str, pa.DataType], select: Callable[[pa.Table], pa.Table]
    ) -> pa.Table:
        def report(done: int, size: int | None) -> None:
            what = f"{stage}: {kind.replace('_', ' ')} (MB)"
            progress(what, done // 10**6, size and -(-size // 10**6))

        url = origin + getattr(split, kind)
        # A lost row of credits loses one picture, but a lost box could let a child in.
        is_lenient = kind == "credits"
        return RemoteTable(
            transport, url, folder / kind, columns, select, report, is_lenient
        ).read()

    marks = boxes.lone_faces(read("boxes", boxes.BOX_COLUMNS, boxes.relevant_boxes))
    pa.default_memory_pool().release_unused()  # Arrow would keep what the boxes took.
    # These labels only add to what the boxes say, so a mirror may do without them.
    for kind in "labels", "all_labels":
        with suppress(MissingTableError):
            for (image_id,) in _rows(read(kind, boxes.LABEL_COLUMNS, boxes.child_labels)):
                marks.pop(image_id, None)
    wanted = pa.array(marks, pa.string())
    credits = read(
        "credits", _CREDIT_COLUMNS, lambda rows: rows.filter(pc.is_in(rows["ImageID"], wanted))
    )
    rows = {}
    for image_id, rotation, *fields in _rows(credits):
        original, page, licence, author, title = (f.decode("utf-8", "replace") for f in fields)
        is_safe_in_url = re.fullmatch(r"[\w-]+", image_id, re.ASCII)
        is_ruled_out = speaks_of_a_child(title) or speaks_of_an_artwork(title)
        if is_safe_in_url and open_licence(licence) and not is_ruled_out:
            degrees = int(rotation) if rotation in (90, 180, 270) else 0
            credit = original, page, licence, author, title
            rows[image_id] = image_id, degrees, marks[image_id], *credit
    shuffled = [rows[image_id] for image_id in sorted(rows, key=digest)]
    return pa.table([[row[n] for row in shuffled] for n in range(len(_SCHEMA))], schema=_SCHEMA)
