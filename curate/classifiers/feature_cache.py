"""The attribute features of corpus faces, computed once."""

from collections.abc import Iterator, Sequence

import numpy as np

from attributes.features import Recipe
from curate.common.workers import start_workers
from curate.corpus.stored import StoredFace, stored_face
from curate.db.vectors import packed, unpacked
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.crops import Band

_COMMIT_EVERY = 500


def features_of(
    workspace: Workspace, image_ids: Sequence[int], recipe: Recipe, columns: slice = slice(None)
) -> np.ndarray:
    """(images, features), in half precision."""
    matrix = np.empty((len(image_ids), len(range(recipe.width)[columns])), np.float16)
    for row, vector in enumerate(each_vector(workspace, image_ids, recipe)):
        matrix[row] = vector[columns]
    return matrix


def each_vector(
    workspace: Workspace, image_ids: Sequence[int], recipe: Recipe
) -> Iterator[np.ndarray]:
    _compute_missing(workspace, image_ids, recipe)
    for image_id in image_ids:
        yield unpacked(workspace.db.features.vector(image_id, recipe.key), recipe)


def _compute_missing(workspace: Workspace, image_ids: Sequence[int], recipe: Recipe) -> None:
    cache = workspace.db.features
    missing = cache.missing(image_ids, recipe.key)
    if any(row["finder"] != recipe.finder for row in missing):
        raise CurateError(
            f"Some faces were not measured by the finder {recipe.finder}. Run `curate remeasure` "
            "to its end, and then `curate train-attributes`."
        )
    if not missing:
        return
    calls = ((stored_face(workspace, row["id"]).loaded(), recipe) for row in missing)
    batch = []
    with start_workers(workspace.scheduler, len(missing) // 4) as workers:
        for done, vector in enumerate(workers.map(_describe, calls), 1):
            batch.append((missing[done - 1]["id"], recipe.key, vector))
            if len(batch) == _COMMIT_EVERY or done == len(missing):
                cache.store(batch)
                batch.clear()
            workspace.progress("Measuring faces", done, len(missing))


def _describe(face: StoredFace, recipe: Recipe) -> bytes:
    return packed(recipe(Band.of(*face.open())), recipe)
