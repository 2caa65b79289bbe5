"""A user's own vectors for the corpus's faces, in place of curate's features."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from curate.common.formatting import count
from curate.common.names import expanded
from curate.formats.vectors import read_vectors
from curate.workspace import Workspace
from data_manifests.attributes import Region
from data_manifests.errors import CurateError

# Their squares are summed in single precision.
_LARGEST = 1e15


class Embeddings:
    """The rows that belong to kept faces. A duplicate's row stands in if the kept copy has none."""

    def __init__(
        self,
        workspace: Workspace,
        vectors: ArrayLike | os.PathLike,
        record_ids: Iterable[str] | None,
    ) -> None:
        if isinstance(vectors, str | os.PathLike):
            if record_ids is not None:
                raise CurateError("A file of embeddings holds its own ids, so give no others.")
            record_ids, vectors = read_vectors(expanded(os.fsdecode(vectors)), "ids")
        if record_ids is None or isinstance(record_ids, str):
            raise CurateError("Give a list of the record ids that the embeddings' rows belong to.")
        ids = [str(record_id) for record_id in record_ids]
        self._vectors = _checked(vectors, ids)
        self._rows = _rows_of_faces(workspace, ids)

    @property
    def width(self) -> int:
        return self._vectors.shape[1]

    @property
    def images(self) -> list[int]:
        return list(self._rows)

    def columns(self, region: Region) -> slice:
        """Unlike with a `Recipe`, every attribute sees them all."""
        return slice(None)

    def measure_column(self, attribute: str) -> int | None:
        """Unlike a `Recipe`, they hold no built-in measure."""
        return None

    def matrix(self, image_ids: Sequence[int]) -> np.ndarray:
        return self._vectors[[self._rows[image] for image in image_ids]]

    def digest(self, image_ids: Sequence[int]) -> str:
        return hashlib.sha256(self.matrix(image_ids).tobytes()).hexdigest()


def _checked(vectors: ArrayLike, ids: list[str]) -> np.ndarray:
    try:
        array = np.asarray(vectors)
    except ValueError as error:
        raise CurateError("The embeddings' rows are not all of the same length.") from error
    if array.dtype.kind not in "biuf":
        raise CurateError(f"The embeddings must be numbers, and are of the type {array.dtype}.")
    if array.ndim != 2 or len(array) != len(ids) or not array.size:
        raise CurateError(
            f"The embeddings have the shape {array.shape}, and there are "
            f"{count(len(ids), 'record id')}. Give one row of numbers for each id."
        )
    if len(wrong := np.flatnonzero(~(np.abs(array) < np.float64(_LARGEST)).all(axis=1))):
        raise CurateError(
            f"The embeddings hold NaN, infinite or huge values in {count(len(wrong), 'row')}, such "
            f"as that of {ids[wrong[0]]}. Leave those rows and their ids out."
        )
    return array.astype(np.float32, copy=False)


def _rows_of_faces(workspace: Workspace, ids: list[str]) -> dict[int, int]:
    repeated, times = Counter(ids).most_common(1)[0]
    if times > 1:
        raise CurateError(f"The record id {repeated} is given for {times} rows of the embeddings.")
    records = {record["id"]: record for record in workspace.db.records.of(ids)}
    if unknown := [record_id for record_id in ids if record_id not in records]:
        raise CurateError(
            f"The workspace has no record for {len(unknown):,} of the embeddings' ids, such as "
            f"{unknown[0]!r}. Use the `id` of each record, as `curate list` shows it."
        )
    row_of = {record_id: row for row, record_id in enumerate(ids)}
    return {
        record["kept_id"]: row_of[record["id"]]
        for status in ("duplicate", "kept")
        for record in records.values()
        if record["status"] == status
    }
