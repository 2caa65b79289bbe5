"""The attribute features of corpus faces, computed once."""

from collections.abc import Iterator, Sequence

import numpy as np

from attributes.features import Recipe
from curate.common.workers import start_workers
from curate.workspace import AMONG, Workspace, among
from data_manifests.errors import CurateError
from periocular.crops import Band
from periocular.finders import finder_named
from periocular.image import Picture

_COMMIT_EVERY = 500


def features_of(workspace: Workspace, image_ids: Sequence[int], recipe: Recipe) -> np.ndarray:
    """(images, features), in half precision."""
    matrix = np.empty((len(image_ids), recipe.width), np.float16)
    for row, vector in enumerate(each_vector(workspace, image_ids, recipe)):
        matrix[row] = vector
    return matrix


def each_vector(
    workspace: Workspace, image_ids: Sequence[int], recipe: Recipe
) -> Iterator[np.ndarray]:
    _compute_missing(workspace, image_ids, recipe)
    query = "SELECT vector FROM features WHERE image_id = ? AND recipe = ?"
    for image_id in image_ids:
        yield np.frombuffer(
            workspace.db.execute(query, (image_id, recipe.key)).fetchone()[0], "<f2"
        )


def _compute_missing(workspace: Workspace, image_ids: Sequence[int], recipe: Recipe) -> None:
    db = workspace.db
    missing = db.execute(
        f"""
        SELECT id, sha256, landmarks FROM images JOIN faces ON image_id = id WHERE id {AMONG}
        AND NOT EXISTS (SELECT 1 FROM features WHERE image_id = id AND recipe = ?)
        """,
        (among(image_ids), recipe.key),
    ).fetchall()
    if not missing:
        return
    calls = ((read_original(workspace, sha256), points, recipe) for _, sha256, points in missing)
    with start_workers(workspace.scheduler, len(missing) // 4) as workers:
        for done, vector in enumerate(workers.map(_describe, calls), 1):
            entry = missing[done - 1]["id"], recipe.key, vector
            db.execute("INSERT INTO features VALUES (?, ?, ?)", entry)
            if done % _COMMIT_EVERY == 0 or done == len(missing):
                db.commit()
            workspace.progress("Measuring faces", done, len(missing))


def read_original(workspace: Workspace, sha256: str) -> bytes:
    path = workspace.original(sha256)
    if not path.exists():
        raise CurateError(f"The stored image {path} is missing. Restore it from a backup.")
    return path.read_bytes()


def _describe(data: bytes, landmarks: bytes, recipe: Recipe) -> bytes:
    finder, picture = finder_named(recipe.finder), Picture(data)
    location = finder.locate(picture, finder.scheme.from_bytes(landmarks))
    return recipe(Band.of(picture, location)).astype("<f2").tobytes()
