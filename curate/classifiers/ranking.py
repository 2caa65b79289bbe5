"""Ordering faces by how likely they are to have an attribute. A score is never a label."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain, islice
from typing import Literal

import numpy as np

from attributes import measures
from attributes.models import AttributeModels
from curate.classifiers.saved import load_attribute_models
from curate.common.workers import start_workers
from curate.corpus.stored import StoredFace, stored_face
from curate.db.vectors import unpacked
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.crops import Band

DEFAULT_LIMIT = 50
_COMMIT_EVERY = 500
_BYTES_A_CALL = 250_000
# An image's id, file, finder and landmarks.
_Stored = tuple[int, StoredFace]


@dataclass(frozen=True)
class RankedFace:
    """`by` says where the score is from: a trained "model" or a built-in "measure"."""

    id: str
    source: str
    score: float
    by: str


@dataclass(frozen=True)
class Ranker:
    """Scores an eye band for one attribute. Higher is likelier. It can be sent to a worker.

    With `models` it uses the attribute's model, and without them its built-in measure.
    """

    attribute: str
    models: AttributeModels | None = None

    def __call__(self, band: Band) -> float:
        return float(self.all_scores(band)[self.names.index(self.attribute)])

    @property
    def by(self) -> Literal["model", "measure"]:
        return "model" if self.models else "measure"

    @property
    def names(self) -> Sequence[str]:
        """The attributes of `all_scores`."""
        return self.models.names if self.models else measures.MEASURED

    def all_scores(self, band: Band) -> np.ndarray:
        """Most of the cost is in reading a face, so all the attributes are scored at once."""
        if self.models:
            return self.models.scores(self.models.recipe(band))
        return measures.measure(band)


def rank(
    workspace: Workspace, attribute: str, *, limit: int | None = DEFAULT_LIMIT
) -> list[RankedFace]:
    """List the kept faces that have no yes or no for an attribute, the likeliest first.

    The attribute's trained model scores them or, until there is one, a built-in measure of the
    eye region. Nothing is labelled. Faces are never ranked by ethnicity.

    Parameters
    ----------
    workspace : Workspace
    attribute : str
        Its name or an alias.
    limit : int or None, default 50
        The most faces to return, or None for all.

    Returns
    -------
    list of RankedFace
        Each has its record's `id` and `source`, a `score`, and `by`: "model" or "measure". A
        model's score above 0 means present. A measure's only gives the order.

    Examples
    --------
    >>> for face in curate.rank(workspace, "thick eyebrows", limit=20):
    ...     print(face.source, face.score)
    """
    name = workspace.catalogue.resolve(attribute)
    if limit is not None and limit < 1:
        raise CurateError("The limit must be at least 1.")
    ranker = _require_ranker(workspace, name)
    workspace.require_corpus()
    faces = workspace.db.scores.unlabelled(name)
    scores = cached_scores(workspace, ranker, [image_id for image_id, _, _ in faces])
    best = np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()][:limit]
    return [
        RankedFace(faces[row]["record_id"], faces[row]["source"], float(scores[row]), ranker.by)
        for row in best
    ]


def ranker_for(workspace: Workspace, attribute: str) -> Ranker | None:
    """The attribute's model or else its measure; None if it has neither, or is sensitive."""
    catalogue = workspace.catalogue
    name = catalogue.resolve(attribute)
    if catalogue[name].sensitive:
        return None
    models = load_attribute_models(workspace)
    if models and name in models.names and models.recipe.finder == workspace.finder:
        return Ranker(name, models.only([n for n in models.names if not catalogue[n].sensitive]))
    return Ranker(name) if name in measures.MEASURED else None


def scores_of(workspace: Workspace, attribute: str, image_ids: Sequence[int]) -> np.ndarray:
    """The score of `ranker_for` for each image, or NaN where the image has no face to score."""
    name = workspace.catalogue.resolve(attribute)
    return cached_scores(workspace, _require_ranker(workspace, name), image_ids)


def cached_scores(workspace: Workspace, ranker: Ranker, image_ids: Sequence[int]) -> np.ndarray:
    """Takes no lock and writes in short transactions, so it can run beside a crawl."""
    key, stamp = f"scores-by-{ranker.by}", _stamp(ranker)
    stored = workspace.db.scores.vectors(image_ids, key)
    known = {image: vector for image, vector in stored.items() if vector.startswith(stamp)}
    missing = [image for image in dict.fromkeys(image_ids) if image not in known]
    fresh = _computed(workspace, ranker, missing)
    while batch := {
        image: stamp + scores.astype("<f4").tobytes()
        for image, scores in islice(fresh, _COMMIT_EVERY)
    }:
        workspace.db.scores.store(key, batch.items())
        known |= batch
    faceless = stamp + np.full(len(ranker.names), np.nan, "<f4").tobytes()
    joined = b"".join(known.get(image, faceless)[len(stamp) :] for image in image_ids)
    table = np.frombuffer(joined, "<f4").reshape(-1, len(ranker.names))
    return table[:, ranker.names.index(ranker.attribute)].astype(float)


def _require_ranker(workspace: Workspace, name: str) -> Ranker:
    if ranker := ranker_for(workspace, name):
        return ranker
    if workspace.catalogue[name].sensitive:
        raise CurateError(
            f"{name} is sensitive. Faces are never ranked by ethnicity, or by any other "
            "sensitive attribute."
        )
    raise CurateError(
        f"{name} has no built-in measure, and no model for these faces yet. Label some with "
        f"`curate review push {name}`, and then run `curate train-attributes`."
    )


def _stamp(ranker: Ranker) -> bytes:
    """Starts each cached vector, so that one from an earlier model or measure is replaced."""
    digest = sha256(repr((measures.VERSION, list(ranker.names))).encode())
    if ranker.models:
        digest.update(ranker.models.weights.tobytes() + ranker.models.intercepts.tobytes())
    return digest.digest()[:8]


def _computed(
    workspace: Workspace, ranker: Ranker, image_ids: list[int]
) -> Iterator[tuple[int, np.ndarray]]:
    """The scores of the images that have a face: from stored features, or else from pixels."""
    db, unread = workspace.db, image_ids
    if models := ranker.models:
        unread = []
        for start in range(0, len(image_ids), _COMMIT_EVERY):
            part = image_ids[start : start + _COMMIT_EVERY]
            vectors = db.scores.vectors(part, models.recipe.key)
            unread += [image for image in part if image not in vectors]
            for image, vector in vectors.items():
                yield image, models.scores(unpacked(vector, models.recipe))
    if not unread:
        return
    # A model's features depend on the finder. The measures work with any.
    finder = models.recipe.finder if models else None
    faces = (
        (image, stored_face(workspace, image).loaded())
        for image in unread
        if (face := db.images.face(image)) and finder in (None, face["finder"])
    )
    calls = ((some, ranker.all_scores) for some in _handfuls(faces))
    with start_workers(workspace.scheduler, len(unread) // 16) as workers:
        for done, result in enumerate(chain.from_iterable(workers.map(_score, calls)), 1):
            workspace.progress("Ranking faces", done, len(unread))
            yield result


def _handfuls(faces: Iterable[_Stored]) -> Iterator[list[_Stored]]:
    """Small files go to a worker together, since a call costs a fifth as much as scoring one."""
    handful, size = [], 0
    for face in faces:
        handful.append(face)
        size += len(face[1].data or b"")
        if size >= _BYTES_A_CALL:
            yield handful
            handful, size = [], 0
    if handful:
        yield handful


def _score(
    faces: list[_Stored], score: Callable[[Band], np.ndarray]
) -> list[tuple[int, np.ndarray]]:
    return [(image, score(Band.of(*face.open()))) for image, face in faces]
