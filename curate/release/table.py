"""The faces of an export as one typed table, for Parquet and pandas."""

import json
from collections.abc import Sequence
from dataclasses import fields

import numpy as np
import pyarrow as pa

from curate.release.items import CREDITS, Item
from curate.workspace import Workspace
from periocular.alignment import FACE, transform
from periocular.finders import finder_named
from periocular.measures import Measures
from periocular.named_crops import CROP_NAMES


def face_table(
    workspace: Workspace,
    items: Sequence[Item],
    attributes: Sequence[str],
    *,
    private: bool,
    files: bool = True,
) -> pa.Table:
    """A row for each item. Only a `private` table names sources and subjects."""

    def text(values: object) -> pa.Array:
        return pa.array(values, pa.string())

    columns = {"id": text(i.id for i in items), "split": text(i.split for i in items)}
    if private:
        columns["record_id"] = text(item.source["id"] for item in items)
        columns["source"] = text(item.source["source"] for item in items)
        columns["subject"] = text(item.subject for item in items)
    for kind in CROP_NAMES if files else ():
        columns[f"{kind}_file"] = text(item.files.get(kind) for item in items)
    for name in attributes:
        columns[name] = pa.array((item.value(name) for item in items), pa.bool_())
        columns[f"{name}_origin"] = text(
            i.labels[name].origin if name in i.labels else None for i in items
        )
    for name in items[0].scores if items else ():
        columns[f"{name}_score"] = pa.array((item.scores[name] for item in items), pa.float32())
    columns["url"] = text(item.url for item in items)
    credits = [item.credits for item in items]
    columns |= {name: text(own[name] for own in credits) for name in CREDITS}
    columns["finder"] = text(item.source["finder"] for item in items)
    columns |= _landmarks(workspace, items, private)
    measures = [json.loads(item.source["measures"]) for item in items] if private else []
    for field in fields(Measures) if private else ():
        columns[field.name] = pa.array((own.get(field.name) for own in measures), pa.float32())
    return pa.table(columns)


def _landmarks(workspace: Workspace, items: Sequence[Item], private: bool) -> dict[str, pa.Array]:
    """In the aligned face's pixels and, for the user's own work, in the original's too."""
    aligned, original = [], []
    for item in items:
        scheme = finder_named(item.source["finder"]).scheme
        points = scheme.from_bytes(workspace.db.features.landmarks(item.image_id))[:, :2]
        moved = transform(points, FACE.matrix(scheme.eye_centres(points)))
        # The shape of a face is part of its picture, and stays behind where that does.
        aligned.append(moved.astype(np.float32) if item.files else np.empty((0, 2), np.float32))
        original += [points.astype(np.float32)] * private
    columns = {"landmarks": _point_lists(aligned)}
    return columns | ({"source_landmarks": _point_lists(original)} if private else {})


def _point_lists(faces: list[np.ndarray]) -> pa.Array:
    values = np.concatenate([np.empty((0, 2), np.float32), *faces]).ravel()
    offsets = np.cumsum([0, *map(len, faces)], dtype=np.int32)
    return pa.ListArray.from_arrays(offsets, pa.FixedSizeListArray.from_arrays(values, 2))
