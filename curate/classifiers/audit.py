"""The labels that the models strongly contradict, whoever gave them."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from attributes.models import AttributeModels
from curate.classifiers.models import current_number
from curate.classifiers.ranking import Ranker, cached_scores
from curate.classifiers.runs import find_run
from curate.classifiers.saved import load_attribute_models
from curate.workspace import Workspace
from data_manifests.errors import CurateError


@dataclass(frozen=True)
class Doubt:
    image_id: int
    attribute: str
    label: bool
    origin: str
    score: float


@dataclass(frozen=True)
class Suspect:
    """A record's `label`, and the `score` against it from a model that did not see the face."""

    id: str
    source: str
    attribute: str
    label: bool
    origin: str
    score: float


@dataclass(frozen=True)
class Audit:
    """`counts` covers every attribute; `suspects` leaves out the sensitive ones."""

    counts: dict[str, int]
    suspects: list[Suspect]


def audit(workspace: Workspace, attribute: str | None = None) -> Audit:
    """List the labels that the current models strongly contradict, whoever gave them.

    No label is changed. One that a person has confirmed, by giving it again, is not listed.

    Parameters
    ----------
    workspace : Workspace
    attribute : str, optional
        The default is every attribute that has a model.

    Returns
    -------
    Audit
        With each attribute's worst labels first.

    Examples
    --------
    >>> for suspect in curate.audit(workspace, "eyeglasses").suspects:
    ...     print(suspect.source, suspect.label)
    """
    run = find_run(workspace, current_number(workspace))
    if run.is_imported:
        raise CurateError(
            "The current attribute models were trained in another workspace, and have not seen the "
            "labels of this one. Run `curate train-attributes`."
        )
    names = [name for name in run.models["names"] if name in workspace.catalogue]
    if attribute:
        if (wanted := workspace.catalogue.resolve(attribute)) not in names:
            raise CurateError(
                f"{wanted} has no model. `curate train-attributes` says what it lacks."
            )
        names = [wanted]
    doubts = doubted_labels(workspace, names, load_attribute_models(workspace))
    doubts.sort(key=lambda doubt: (doubt.attribute, -abs(doubt.score)))
    records = workspace.db.scores.records(doubt.image_id for doubt in doubts)
    counts = Counter(doubt.attribute for doubt in doubts)
    return Audit(
        {name: counts[name] for name in names},
        [
            Suspect(*records[d.image_id], d.attribute, d.label, d.origin, d.score)
            for d in doubts
            if d.image_id in records and not workspace.catalogue[d.attribute].sensitive
        ],
    )


def doubted_labels(
    workspace: Workspace,
    names: list[str],
    models: AttributeModels | None,
    images: Collection[int] | None = None,
    most_to_score: int | None = None,
) -> list[Doubt]:
    """Training has judged the labels that it saw. Those given since are judged by `models`.

    A face that training never saw has to be scored first, and at most `most_to_score` are.
    """
    queries = workspace.db.scores
    doubts = [_doubt(*row) for row in queries.suspects(images) if row["attribute"] in names]
    if models and models.recipe.finder == workspace.finder:
        newer = defaultdict(list)
        for row in queries.newer_labels(set(names) & set(models.names), images):
            newer[row["attribute"]].append(_doubt(*row))
        for name, labels in newer.items():
            doubts += _contradicted(workspace, models, name, labels, most_to_score)
    return once_each(workspace, doubts)


def _doubt(image_id: int, attribute: str, value: int, origin: str, score: float | None) -> Doubt:
    return Doubt(image_id, attribute, bool(value), origin, np.nan if score is None else score)


def _contradicted(
    workspace: Workspace, models: AttributeModels, name: str, labels: list[Doubt], most: int | None
) -> list[Doubt]:
    catalogue = workspace.catalogue
    scores = np.array([label.score for label in labels])
    if not catalogue[name].sensitive:  # No score of a sensitive attribute is ever cached.
        unscored = np.flatnonzero(np.isnan(scores))[:most]
        ranker = Ranker(name, models.only([n for n in models.names if not catalogue[n].sensitive]))
        scores[unscored] = cached_scores(workspace, ranker, [labels[i].image_id for i in unscored])
    values, known = np.array([label.label for label in labels]), np.flatnonzero(~np.isnan(scores))
    wrong = models.only([name]).contradicts(scores[known], values[known])
    return [replace(labels[row], score=float(scores[row])) for row in known[wrong]]


def once_each(workspace: Workspace, doubts: list[Doubt]) -> list[Doubt]:
    """A wrong `male` is a wrong `female` too: one error, which one confirmation settles."""
    catalogue, order = workspace.catalogue, list(workspace.catalogue)
    listed = workspace.db.scores.confirmed({doubt.image_id for doubt in doubts})
    kept = []
    for doubt in sorted(doubts, key=lambda doubt: order.index(doubt.attribute)):
        opposites = ((name, not doubt.label) for name in catalogue.excluded_by(doubt.attribute))
        same = (doubt.attribute, doubt.label), *opposites
        if not any((doubt.image_id, *label) in listed for label in same):
            listed.add((doubt.image_id, doubt.attribute, doubt.label))
            kept.append(doubt)
    return kept
