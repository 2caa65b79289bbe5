"""The labels that a throwaway model contradicts. It learns and judges as training does."""

from collections.abc import Iterable

import numpy as np

from attributes.features import DEFAULT_RECIPE, Recipe, recipe_named
from attributes.noise import likely_wrong
from attributes.training import train_attribute
from curate.classifiers.audit import Doubt, once_each
from curate.classifiers.feature_cache import each_vector, features_of
from curate.classifiers.labels import label_columns
from curate.common.bars import Cause, Purpose, may
from curate.corpus.records import FEWEST_LABELS, ORIGINS
from curate.inspection.files import File, sole
from curate.inspection.leaks import grouped, people
from curate.inspection.results import LabelError
from curate.workspace import Workspace

# Of yes, and of no. More would cost time and memory, and find no more.
_MOST_TO_LEARN = 3000
# Lower than `audit`'s, since a dataset is inspected once. Here as many errors are missed as labels
# are wrongly doubted, on CelebA's photos 2,001 to 4,000 with a twentieth of their labels flipped.
_WORTH_A_LOOK = 0.25


def check_labels(
    workspace: Workspace, files: list[File], attributes: Iterable[str]
) -> tuple[list[LabelError], dict[str, int], dict[str, str]]:
    """The likely errors; and by attribute, the faces that were checked, or why none was."""
    # A face of poor quality teaches nothing, but its label is in the user's dataset all the same.
    usable = [f for f in files if may(f.cause, Purpose.CORPUS) or f.cause == Cause.QUALITY]
    usable = sorted((file for file in usable if file.face), key=lambda file: file.cause is not None)
    copies = {own[0].face: own for own in grouped(usable, lambda file: [file.photo]).values()}
    person, images = people(files), np.array(list(copies), int)
    teaches = np.array([may(own[0].cause, Purpose.CORPUS) for own in copies.values()], bool)
    persons = np.array([person[own[0].source] for own in copies.values()], int)
    recipe = recipe_named(DEFAULT_RECIPE, workspace.finder)
    doubts, checked, unchecked = [], {}, {}
    names = list(attributes)
    for done, name in enumerate(names):
        said = ((v for file in own for v in file.values.get(name, ())) for own in copies.values())
        labels = np.array(list(map(sole, said)), float)
        if workspace.catalogue[name].sensitive:
            unchecked[name] = "a sensitive attribute is never predicted"
        elif min((labels[teaches] == side).sum() for side in (0, 1)) < FEWEST_LABELS:
            unchecked[name] = f"it takes {FEWEST_LABELS} usable faces with yes and as many with no"
        else:
            known = ~np.isnan(labels)
            faces = images[known], labels[known] == 1, teaches[known], persons[known]
            doubts += _doubts(workspace, recipe, name, *faces)
            checked[name] = int(known.sum())
        workspace.progress("Checking labels", done + 1, len(names))
    doubts = sorted(once_each(workspace, doubts), key=lambda d: (d.attribute, -abs(d.score)))
    errors = [
        LabelError(file.source, doubt.attribute, doubt.label, doubt.score)
        for doubt in doubts
        for file in copies[doubt.image_id]
        if file.label(doubt.attribute) is not None
    ]
    return errors, checked, unchecked


def _doubts(
    workspace: Workspace,
    recipe: Recipe,
    name: str,
    images: np.ndarray,
    labels: np.ndarray,
    teaches: np.ndarray,
    persons: np.ndarray,
) -> list[Doubt]:
    """No face is scored by a model that has seen it."""
    learnt, columns = np.zeros(len(images), bool), recipe.columns(workspace.catalogue[name].region)
    # People are drawn whole, so that few of the faces that are only scored have one in the sample.
    order = np.argsort(np.random.default_rng(0).random(persons.max() + 1)[persons], kind="stable")
    for side in False, True:
        learnt[order[(teaches & (labels == side))[order]][:_MOST_TO_LEARN]] = True
    is_keyword = label_columns(workspace, name, images)[1] == ORIGINS.index("keyword")
    classifier = train_attribute(
        features_of(workspace, images[learnt].tolist(), recipe, columns),
        labels[learnt],
        np.where(is_keyword, "keyword", "table")[learnt],
        persons[learnt],
        key_feature=recipe.measure_column(name),
    ).classifier
    scores = np.empty(len(images))
    scores[learnt] = classifier.cv_scores_
    vectors = each_vector(workspace, images[~learnt].tolist(), recipe)
    scores[~learnt] = [v[columns] @ classifier.coef_ + classifier.intercept_ for v in vectors]
    return [
        Doubt(int(images[row]), name, bool(labels[row]), "", float(scores[row]))
        for row in np.flatnonzero(likely_wrong(scores, labels, is_keyword, _WORTH_A_LOOK))
    ]
