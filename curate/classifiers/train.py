"""Training the attribute models on the corpus, and testing them on its held-out faces."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version

import numpy as np

from attributes.accuracy import Accuracy, measure_accuracy
from attributes.features import DEFAULT_RECIPE, Recipe, recipe_named
from attributes.models import AttributeModels
from attributes.reducers import REDUCERS
from attributes.training import Fitted, train_attribute
from curate.classifiers.feature_cache import features_of
from curate.classifiers.saved import save_attribute_models
from curate.common.templating import render
from curate.corpus.decisions import follow_settings
from curate.corpus.demographics import perceived_groups
from curate.corpus.records import FEWEST_LABELS, label_counts
from curate.corpus.splits import Placement, place_faces
from curate.corpus.status import label_tally
from curate.db import Database
from curate.workspace import Workspace
from data_manifests.attributes import Catalogue
from data_manifests.errors import CurateError


@dataclass(frozen=True)
class TrainedAttribute:
    """`positives`, `negatives` and `origins` count training labels.

    `basis` is what `accuracy` was measured against: "verified" labels, which come from tables
    and randomly drawn reviews, or else "keywords". Both are None with too few held-out labels.
    """

    positives: int
    negatives: int
    origins: dict[str, int]
    likely_errors: int
    components: int
    cost: float
    basis: str | None
    accuracy: Accuracy | None
    by_group: dict[str, Accuracy]


@dataclass(frozen=True)
class Training:
    """`skipped` says why each other attribute has no model, and how to get it one."""

    features: str
    reducer: str
    seed: int
    version: str
    faces: int
    held_out: int
    attributes: dict[str, TrainedAttribute]
    skipped: dict[str, str]
    card: str


@dataclass(frozen=True)
class _Labels:
    """One attribute's known labels, as columns."""

    images: np.ndarray
    values: np.ndarray
    origins: np.ndarray
    drawn: np.ndarray
    held_out: np.ndarray
    people: np.ndarray

    def where(self, mask: np.ndarray) -> "_Labels":
        return _Labels(*(column[mask] for column in vars(self).values()))


def train_attributes(
    workspace: Workspace, *, features: str = DEFAULT_RECIPE, reducer: str = "pls", seed: int = 0
) -> Training:
    """Fit a model for each attribute that has enough labels, and write a model card.

    The same corpus and seed give the same models. If none can be fitted, the old ones stay.
    """
    recipe = recipe_named(features, workspace.finder)
    if reducer not in REDUCERS:
        raise CurateError(f"There is no reducer {reducer!r}. Choose from {', '.join(REDUCERS)}.")
    workspace.require_corpus()
    card = workspace.models / "attributes.md"
    workspace.require_replaceable(workspace.attributes_file, card)
    with workspace.writing() as db:
        follow_settings(workspace)
        with db.transaction():
            placements = place_faces(workspace)
            labels, tally = _read_labels(db, placements), label_tally(label_counts(workspace))
        skipped = {
            name: shortfall
            for name in workspace.catalogue
            if (shortfall := _shortfall(workspace.catalogue, name, labels.get(name)))
        }
        wanted = {name: labels[name] for name in workspace.catalogue if name not in skipped}
        if not wanted:
            nearest = max(skipped, key=lambda n: len(labels[n].values) if n in labels else 0)
            raise CurateError(f"No attribute has enough labels. {nearest}: {skipped[nearest]}")
        images = np.unique(np.concatenate([known.images for known in wanted.values()]))
        matrix = features_of(workspace, images.tolist(), recipe)

        groups = perceived_groups(workspace)
        predictions: list[tuple] = []
        fits: dict[str, Fitted] = {}
        results = {}
        for name, known in wanted.items():
            workspace.progress("Training", len(fits), len(wanted))
            columns = matrix[:, recipe.columns(workspace.catalogue[name].region)]
            train, test = known.where(~known.held_out), known.where(known.held_out)
            rows, test_rows = (np.searchsorted(images, part.images) for part in (train, test))
            fits[name] = fit = train_attribute(
                columns[rows], train.values, train.origins, train.people, reducer=reducer, seed=seed
            )
            scores = (
                fit.classifier.decision_function(columns[test_rows])
                if len(test_rows)
                else test_rows
            )
            predictions += _predictions(name, train, fit.scores, fit.suspects)
            predictions += _predictions(name, test, scores, np.zeros(len(scores), bool))
            results[name] = _describe(fit, train, test, scores, groups, seed)
        workspace.progress("Training", len(fits), len(wanted))

        about = features, reducer, seed, version("periocular-curate"), len(images)
        held_out = sum(placements[image].held_out for image in images.tolist())
        training = Training(*about, held_out, results, skipped, str(card))
        text = render("model_card.md", training=training, catalogue=workspace.catalogue)
        models = _gather(workspace, recipe, fits)
        save_attribute_models(workspace, models, asdict(training), predictions, tally)
        card.write_text(text, "utf-8")
    return training


def _read_labels(db: Database, placements: dict[int, Placement]) -> dict[str, _Labels]:
    order = {image_id: place for place, image_id in enumerate(placements)}
    rows = defaultdict(list)
    for name, image_id, value, origin, drawn in db.labels.known():
        placed = placements[image_id]
        rows[name].append(
            (image_id, bool(value), origin, bool(drawn), placed.held_out, placed.person)
        )
    return {
        name: _Labels(*map(np.array, zip(*sorted(own, key=lambda row: order[row[0]]), strict=True)))
        for name, own in rows.items()
    }


def _shortfall(catalogue: Catalogue, name: str, labels: _Labels | None) -> str | None:
    values = labels.values[~labels.held_out] if labels else np.zeros(0, bool)
    yes, no = int(values.sum()), int((~values).sum())
    if min(yes, no) >= FEWEST_LABELS:
        return None
    remedy, query = f"`curate review push {name}`", catalogue.suggested_query(name)
    if query and yes < FEWEST_LABELS:
        remedy = f'`curate crawl "{query}"` or {remedy}'
    return f"{yes} yes and {no} no to train on, and it takes {FEWEST_LABELS} of each. Run {remedy}."


def _predictions(
    name: str, labels: _Labels, scores: np.ndarray, suspects: np.ndarray
) -> list[tuple]:
    columns = labels.images, labels.held_out, labels.values, scores, suspects
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [(image_id, name, *rest) for image_id, *rest in rows]


def _describe(
    fit: Fitted,
    train: _Labels,
    test: _Labels,
    scores: np.ndarray,
    groups: dict[str, Sequence[int]],
    seed: int,
) -> TrainedAttribute:
    def accuracy_on(mask: np.ndarray) -> Accuracy | None:
        return measure_accuracy(scores[mask], test.values[mask], test.people[mask], seed)

    basis, fair = "verified", test.drawn & (test.origins != "keyword")
    if accuracy_on(fair) is None:
        basis, fair = "keywords", test.origins == "keyword"
    accuracy = accuracy_on(fair)
    by_group = {name: accuracy_on(fair & np.isin(test.images, ids)) for name, ids in groups.items()}
    origins, counts = np.unique(train.origins, return_counts=True)
    return TrainedAttribute(
        positives=int(train.values.sum()),
        negatives=int((~train.values).sum()),
        origins=dict(zip(origins.tolist(), counts.tolist(), strict=True)),
        likely_errors=int(fit.suspects.sum()),
        components=fit.classifier.n_components_,
        cost=fit.classifier.cost_,
        basis=basis if accuracy else None,
        accuracy=accuracy,
        by_group={name: figures for name, figures in by_group.items() if figures},
    )


def _gather(workspace: Workspace, recipe: Recipe, fits: dict[str, Fitted]) -> AttributeModels:
    weights = np.zeros((len(fits), recipe.width), np.float32)
    for row, (name, fit) in zip(weights, fits.items(), strict=True):
        row[recipe.columns(workspace.catalogue[name].region)] = fit.classifier.coef_
    return AttributeModels(
        recipe,
        list(fits),
        weights,
        np.array([fit.classifier.intercept_ for fit in fits.values()]),
        np.array([fit.classifier.calibration_ for fit in fits.values()]),
    )
