"""Comparing training runs on the same held-out faces."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from attributes.accuracy import Difference, Paired, can_score, measure_differences
from attributes.features import DEFAULT_RECIPE
from attributes.matcher import AttributeMatcher
from attributes.models import AttributeModels
from attributes.products import in_blocks
from curate.classifiers.feature_cache import features_of
from curate.classifiers.figures import accuracy_files, reducer_files
from curate.classifiers.labels import Labels, read_labels
from curate.classifiers.models import current_number
from curate.classifiers.results import EMBEDDINGS
from curate.classifiers.run_file import Run
from curate.classifiers.runs import add_files, find_run, kept_runs
from curate.common.bars import Purpose
from curate.extraction import read_faces
from curate.photos import Photo
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.crops import Framing

_COMPARED_REDUCERS = "pls", "pca", "lda"
# Each attribute's score of each image.
_Scores = dict[str, dict[int, float]]


@dataclass(frozen=True)
class Comparison:
    """The runs numbered `first` and `second`, on today's labels of the same faces.

    Attributes
    ----------
    faces
        How many held-out faces were scored. Neither run learnt from any of them.
    attributes, mean
        Both balanced accuracies, and the second less the first with its 95% interval.
    against_keywords
        The attributes that had too few verified labels, and were compared on keywords.
    skipped
        Why each other attribute could not be compared.
    """

    first: int
    second: int
    faces: int
    attributes: dict[str, Difference]
    mean: Difference
    against_keywords: list[str]
    skipped: dict[str, str]


@dataclass(frozen=True)
class ReducerComparison:
    """Each reducer's run, how PCA and LDA fare `against_pls`, and the paths of tables and plots."""

    runs: dict[str, int]
    against_pls: dict[str, Comparison]
    files: list[str]


def compare_models(
    workspace: Workspace, first: int | None = None, second: int | None = None, *, seed: int = 0
) -> Comparison:
    """Compare two kept runs, face by face, on held-out faces that neither learnt from.

    Parameters
    ----------
    workspace : Workspace
    first, second : int, optional
        The runs' numbers. `second` defaults to the current run, and `first` to the newest other.
    seed : int
        For the intervals, which resample subjects.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> mean = curate.compare_models(workspace, 1, 2).mean
    >>> mean.difference, mean.interval
    """
    workspace.require_corpus()
    later = find_run(workspace, current_number(workspace) if second is None else second)
    if first is None:
        first = next((run.number for run in kept_runs(workspace) if run.uid != later.uid), None)
    if first is None:
        raise CurateError("There is only one run. Train again, or import a model to compare with.")
    earlier = find_run(workspace, first)
    if earlier.uid == later.uid:
        raise CurateError(f"That would compare run {first} with itself. Name two runs.")
    with workspace.writing():
        return _compare(workspace, earlier, later, read_labels(workspace), seed)


def compare_reducers(
    workspace: Workspace,
    *,
    features: str = DEFAULT_RECIPE,
    seed: int = 0,
    embeddings: ArrayLike | os.PathLike | None = None,
    record_ids: Iterable[str] | None = None,
) -> ReducerComparison:
    """Train with PLS, PCA and LDA on the same labels, and compare them on held-out faces.

    All three are kept as runs, for `use_model`. The current run does not change.

    Parameters
    ----------
    workspace : Workspace
    features, seed, embeddings, record_ids
        As for `train_attributes`.

    Returns
    -------
    ReducerComparison

    Examples
    --------
    >>> result = curate.compare_reducers(workspace)
    >>> result.against_pls["pca"].mean.difference
    >>> curate.use_model(workspace, result.runs["lda"])
    """
    from curate.classifiers.train import gather_data  # It loads scikit-learn.

    workspace.require_corpus()
    with workspace.writing():
        data = gather_data(workspace, features, seed, embeddings, record_ids)
        labels = data.fitter.labels
        if not any(can_score(_testable(known.test).values) for known in labels.values()):
            raise CurateError("No attribute has enough held-out labels for a comparison.")
        runs = [data.train(reducer) for reducer in _COMPARED_REDUCERS]
        for run in runs:
            add_files(workspace, run.number, accuracy_files(run.training))
        pls, *others = runs
        return ReducerComparison(
            {run.training.reducer: run.number for run in runs},
            {run.training.reducer: _compare(workspace, pls, run, labels, seed) for run in others},
            add_files(workspace, pls.number, reducer_files([run.training for run in runs])),
        )


def _testable(labels: Labels) -> Labels:
    return labels.where(labels.for_testing()[1])


def _compare(
    workspace: Workspace, first: Run, second: Run, labels: dict[str, Labels], seed: int
) -> Comparison:
    runs = first, second
    skipped: dict[str, str] = {}
    for run, other in runs, runs[::-1]:
        alone = set(run.models["names"]).intersection(labels).difference(other.models["names"])
        skipped |= dict.fromkeys(sorted(alone), f"only run {run.number} has a model of it")
    names = [name for name in labels if all(name in run.models["names"] for run in runs)]
    held_out = {image for name in names for image in labels[name].test.images.tolist()}
    unseen = sorted(
        held_out - _seen(workspace, first, held_out) - _seen(workspace, second, held_out)
    )
    scores = [_scores(workspace, run, names, unseen) for run in runs]

    pairs, on_keywords, faces = {}, [], set()
    for name in names:
        scored = set(unseen).intersection(*(own[name] for own in scores))
        test = labels[name].where(np.isin(labels[name].images, list(scored)))
        basis, test = test.for_testing()[0], _testable(test)
        if not can_score(test.values):
            skipped[name] = "too few held-out labels on faces that neither run learnt from"
            continue
        images = test.images.tolist()
        earlier, later = (np.array([own[name][image] for image in images]) for own in scores)
        pairs[name] = Paired(earlier, later, test.values, test.people, test.weights)
        on_keywords += [name] * (basis == "keywords")
        faces.update(images)
    if not pairs:
        raise CurateError(
            f"Runs {first.number} and {second.number} share no attribute with enough labelled, "
            "held-out faces that neither learnt from."
        )
    differences, mean = measure_differences(pairs, seed)
    numbers = first.number, second.number
    return Comparison(*numbers, len(faces), differences, mean, on_keywords, skipped)


def _seen(workspace: Workspace, run: Run, images: set[int]) -> set[int]:
    """Those of the images that the run learnt from. Another workspace may have had a copy."""
    if not run.photos.hashes:
        raise CurateError(
            f"Run {run.number} does not say which photos it learnt from, so no face is known to be "
            "new to it. Export it from the workspace that trained it, and import that file."
        )
    hashes = workspace.db.features.kept_hashes()
    chunks = workspace.db.clusters.fingerprints(images) if run.is_imported else ()
    fingerprints = {row[0]: row[1] for rows in chunks for row in rows}
    listed = {i for i, id_ in workspace.db.releases.listed_faces() if run.photos.holds(id_, None)}
    return {
        i for i in images if i in listed or run.photos.holds(hashes.get(i), fingerprints.get(i))
    }


def _scores(workspace: Workspace, run: Run, names: list[str], images: list[int]) -> _Scores:
    """The run's scores of as many of these faces as it can score."""
    if run.models["recipe"] == EMBEDDINGS:
        if run.is_imported:
            raise CurateError(
                f"Run {run.number} was trained on embeddings in another workspace, so it cannot "
                "score the faces of this one."
            )
        return {name: workspace.db.features.run_scores(run.parts[name].test) for name in names}
    models = AttributeModels.from_state(run.models)
    if models.recipe.finder == workspace.finder:
        features = features_of(workspace, images, models.recipe)
        rows = dict(
            zip(images, in_blocks(features, models.weights.T) + models.intercepts, strict=True)
        )
    else:
        rows = _with_own_finder(workspace, models, images)
    columns = {name: models.names.index(name) for name in names}
    return {name: {i: row[column] for i, row in rows.items()} for name, column in columns.items()}


def _with_own_finder(
    workspace: Workspace, models: AttributeModels, images: list[int]
) -> dict[int, np.ndarray]:
    hashes, matcher = workspace.db.features.kept_hashes(), AttributeMatcher(models)
    images = [image for image in images if image in hashes]
    photos = [Photo(hashes[image], workspace.original(hashes[image])) for image in images]
    readings = read_faces(
        workspace,
        photos,
        matcher.descriptors,
        Framing(),
        models.recipe.finder,
        main_only=True,
        purpose=Purpose.DESCRIBE,
    )
    return {
        image: matcher.encode(face.features)[0]
        for image, (face,) in zip(images, readings, strict=True)
        if face.features
    }
