"""Descriptions of faces as a table with a row for each."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from curate.common.names import absolute
from curate.tables.cells import write_csv
from data_manifests.errors import CurateError
from periocular.storage import replacing

if TYPE_CHECKING:
    import pyarrow as pa

    from curate.classifiers.describe import Description

_BOX = ("left", "top", "right", "bottom")
_FIRST = ("source", "face", *_BOX, "reason")


def checked_target(output: str | Path) -> Path:
    """Only an earlier table of scores is replaced, so that a slip costs nobody their labels."""
    target = absolute(output)
    if target.suffix.lower() not in (".csv", ".parquet"):
        raise CurateError(f"The table's name must end in .csv or .parquet, unlike {target.name}.")
    if not target.parent.is_dir():
        raise CurateError(f"There is no folder {target.parent}.")
    if target.exists() and target.stat().st_size and not _is_ours(target):
        raise CurateError(f"{target} exists, and is no table from `describe`. Name a new file.")
    return target


def write_scores(target: Path, faces: Sequence["Description"], names: Sequence[str]) -> None:
    with replacing(target) as file:
        if target.suffix.lower() == ".csv":
            file.write(write_csv(list(_columns(names)), _rows(faces, names)))
        else:
            import pyarrow.parquet as pq

            pq.write_table(arrow_table(faces, names), file)


def arrow_table(faces: Sequence["Description"], names: Sequence[str]) -> "pa.Table":
    import pyarrow as pa

    columns = zip(_columns(names).items(), zip(*_rows(faces, names), strict=True), strict=True)
    return pa.table({name: pa.array(cells, kind) for (name, kind), cells in columns})


def _columns(names: Sequence[str]) -> dict[str, str]:
    """No column bears an attribute's bare name, so `add` never takes a prediction for a label."""
    columns = dict.fromkeys(_FIRST, "int32") | {"source": "string", "reason": "string"}
    kinds = {"score": "double", "probability": "double", "predicted": "bool"}
    return columns | {f"{name}_{ending}": kind for name in names for ending, kind in kinds.items()}


def _rows(faces: Sequence["Description"], names: Sequence[str]) -> Iterator[list[object]]:
    for face in faces:
        row: list[object] = [face.source, face.face, *(face.box or [None] * 4), face.reason]
        for name in names:
            row += (own.get(name) for own in (face.scores, face.probabilities, face.present))
        yield row


def _is_ours(path: Path) -> bool:
    try:
        if path.suffix.lower() == ".csv":
            with path.open("rb") as file:
                header = file.readline(100_000).decode().strip().split(",")
        else:
            import pyarrow.parquet as pq

            header = pq.read_schema(path).names
    except (OSError, ValueError):
        return False
    names = [name.removesuffix("_score") for name in header[len(_FIRST) :: 3]]
    return header == list(_columns(names))
