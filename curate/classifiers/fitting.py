"""Fitting and testing each attribute's model, or taking it from an earlier run."""

from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version

import numpy as np

from attributes.accuracy import Accuracy, measure_accuracy
from attributes.features import Recipe
from attributes.learner import Learner, Space
from attributes.noise import likely_wrong
from attributes.products import in_blocks
from attributes.training import (
    ORIGIN_WEIGHTS,
    are_hard_cases,
    calibrate_in_general,
    train_attribute,
)
from curate.classifiers.embeddings import Embeddings
from curate.classifiers.feature_cache import features_of
from curate.classifiers.labels import Labels, hash_of, random_faces
from curate.classifiers.results import TrainedAttribute
from curate.classifiers.run_file import Parts
from curate.classifiers.runs import stored_runs
from curate.corpus.demographics import perceived_groups
from curate.corpus.readiness import FEWEST_TO_LEVEL, PLENTY
from curate.corpus.records import BY_PEOPLE
from curate.workspace import Workspace

# Raise it whenever the same labels would give another model, figure or list of likely errors.
_METHOD = 2


@dataclass(frozen=True)
class Model:
    """One attribute's model. `weights` has an entry for every feature, seen by it or not."""

    weights: np.ndarray
    intercept: float
    calibration: tuple[float, float]
    summary: TrainedAttribute


class Fitter:
    """Makes the models for these labels, reading only the features that it turns out to need."""

    def __init__(
        self,
        workspace: Workspace,
        labels: dict[str, Labels],
        source: Recipe | Embeddings,
        seed: int,
    ) -> None:
        self.labels, self.source, self.seed = labels, source, seed
        self._workspace = workspace
        self._groups = {name: np.array(ids) for name, ids in perceived_groups(workspace).items()}
        # The features that were read, each image's row of them, and the column where they start.
        self._matrix = np.zeros((0, source.width))
        self._rows: dict[int, int] = {}
        self._first = 0

    def parts(self, name: str, reducer: str) -> Parts:
        train, test = self.labels[name].train, self.labels[name].test
        release = version("periocular-curate"), _METHOD
        settings = release, name, self._columns(name), reducer, self.seed
        sample = self.population(name)
        faces = self._identity(np.r_[train.images, sample]), train.digest(), sample
        fit = hash_of(settings, *faces)
        groups = (np.isin(test.images, ids) for ids in self._groups.values())
        return Parts(
            fit, hash_of(fit, self._identity(test.images), test.digest(), *self._groups, *groups)
        )

    def population(self, name: str) -> np.ndarray:
        """The random faces that set the threshold or reckon the gain. Mostly none are needed."""
        origins = self.labels[name].train.origin_names
        answers = np.isin(origins, BY_PEOPLE).sum()
        if are_hard_cases(origins) or FEWEST_TO_LEVEL <= answers < PLENTY:
            return self._random_faces
        return np.zeros(0, int)

    def models(self, parts: dict[str, Parts], reducer: str) -> tuple[dict[str, Model], list[str]]:
        """Each attribute's model, and the names of those that had to be fitted."""
        models, tested = self._earlier(parts)
        unfitted = [name for name in self.labels if name not in models]
        untested = [name for name in self.labels if name not in tested]
        self._load(
            [(name, self.labels[name].train.images) for name in unfitted]
            + [(name, self.population(name)) for name in unfitted]
            + [(name, self.labels[name].test.images) for name in untested]
        )
        for done, name in enumerate(untested):
            self._workspace.progress("Training", done, len(untested))
            model = models.get(name) or self._fit(name, reducer, parts[name].train)
            models[name] = self._test(name, model, parts[name])
        self._workspace.progress("Training", len(untested), len(untested))
        return {name: models[name] for name in self.labels}, unfitted

    @cached_property
    def _random_faces(self) -> np.ndarray:
        known = self.source.images if isinstance(self.source, Embeddings) else None
        return random_faces(self._workspace, known)

    def _earlier(self, parts: dict[str, Parts]) -> tuple[dict[str, Model], set[str]]:
        """The models that kept runs have for these labels, and those whose test also stands."""
        sizes = self._workspace.db.features.part_sizes()
        models: dict[str, Model] = {}
        tested: set[str] = set()
        for run in stored_runs(self._workspace):
            for row, name in enumerate(run.models["names"]):
                own, theirs = parts.get(name), run.parts.get(name)
                if name in tested or not (own and theirs and own.train == theirs.train):
                    continue
                # A photo that was erased and added again has lost its predictions.
                held_out = self.labels[name].held_out
                if sizes.get(own.train) == (~held_out).sum():
                    arrays = (run.models[k][row] for k in ("weights", "intercepts", "calibration"))
                    weights, intercept, calibration = arrays
                    summary = run.training.attributes[name]
                    models[name] = Model(weights, float(intercept), tuple(calibration), summary)
                    if own.test == theirs.test and sizes.get(own.test, 0) == held_out.sum():
                        tested.add(name)
            if len(tested) == len(parts):
                break
        return models, tested

    def _fit(self, name: str, reducer: str, part: str) -> Model:
        train = self.labels[name].train
        origins, sample = train.origin_names, self.population(name)
        fit = train_attribute(
            self._features(name, train.images),
            train.values,
            origins,
            train.people,
            reducer=reducer,
            seed=self.seed,
            key_feature=self.source.measure_column(name),
            population=self._features(name, sample) if len(sample) else None,
        )
        self._store(part, train, fit.scores, fit.suspects)
        classifier, weights = fit.classifier, np.zeros(self.source.width, np.float32)
        weights[self._columns(name)] = classifier.coef_
        kinds, counts = np.unique(origins, return_counts=True)
        summary = TrainedAttribute(
            positives=int(train.values.sum()),
            negatives=int((~train.values).sum()),
            origins=dict(zip(kinds.tolist(), counts.tolist(), strict=True)),
            likely_errors=int(fit.suspects.sum()),
            components=classifier.n_components_,
            cost=classifier.cost_,
            expected_gain=self._expected_gain(name),
        )
        return Model(weights, classifier.intercept_, classifier.calibration_, summary)

    def _expected_gain(self, name: str) -> float | None:
        """By the learner of the teaching view, so that `status` says what the view said."""
        train, sample = self.labels[name].train, self.population(name)
        answers = (train.origin_names != "keyword").sum()
        if not len(sample) or not FEWEST_TO_LEVEL <= answers < PLENTY:
            return None
        train = train.where(np.argsort(-train.origins, kind="stable")[:PLENTY])
        population = self._features(name, sample)
        space = Space.of(population, self.source.measure_column(name))
        points = space.place(self._features(name, train.images))
        trust = np.array([ORIGIN_WEIGHTS[origin] for origin in train.origin_names])
        return Learner(points, train.values, trust, space.place(population)).expected_gain()

    def _test(self, name: str, model: Model, parts: Parts) -> Model:
        test, weights = self.labels[name].test, model.weights[self._columns(name)]
        scores = in_blocks(self._features(name, test.images), weights) + model.intercept
        basis, fair = test.for_testing()
        labels, every = self.labels[name], self._unseen_scores(name, parts.train, scores)
        suspects = likely_wrong(every, labels.values, labels.origin_names == "keyword")
        self._store(parts.test, test, scores, suspects[labels.held_out])
        if np.mean(labels.train.origin_names == "table") < 0.5:  # A table's mix is the general one.
            test_weights = np.zeros(len(labels))
            test_weights[labels.held_out] = test.weights * fair * (basis == "verified")
            used = ~labels.held_out | (test_weights > 0)
            columns = every, labels.values, labels.origin_names, test_weights
            model = replace(model, calibration=calibrate_in_general(*(c[used] for c in columns)))

        def accuracy_on(mask: np.ndarray) -> Accuracy | None:
            own = test.where(mask)
            return measure_accuracy(scores[mask], own.values, own.people, self.seed, own.weights)

        accuracy = accuracy_on(fair)
        by_group = {
            group: figures
            for group, ids in self._groups.items()
            if (figures := accuracy_on(fair & np.isin(test.images, ids)))
        }
        summary = replace(
            model.summary, basis=basis if accuracy else None, accuracy=accuracy, by_group=by_group
        )
        return replace(model, summary=summary)

    def _unseen_scores(self, name: str, train_part: str, held_out: np.ndarray) -> np.ndarray:
        """Each labelled face's score, from a model that did not see it."""
        labels, stored = self.labels[name], self._workspace.db.features.run_scores(train_part)
        scores = np.array([stored.get(image, 0.0) for image in labels.images.tolist()])
        scores[labels.held_out] = held_out
        return scores

    def _store(self, part: str, labels: Labels, scores: np.ndarray, suspects: np.ndarray) -> None:
        order = np.argsort(labels.images)
        columns = (c[order].tolist() for c in (labels.images, labels.values, scores, suspects))
        self._workspace.db.features.add_run_predictions(part, zip(*columns, strict=True))

    def _columns(self, name: str) -> slice:
        return self.source.columns(self._workspace.catalogue[name].region)

    def _identity(self, images: np.ndarray) -> str:
        """What decides these faces' features, besides their photos."""
        if isinstance(self.source, Embeddings):
            return self.source.digest(images.tolist())
        return self.source.key

    def _load(self, needed: list[tuple[str, np.ndarray]]) -> None:
        """Read these attributes' columns of these images, in the order in which they are given."""
        images = dict.fromkeys(image for _, own in needed for image in own.tolist())
        if not images:
            return
        columns = [range(self.source.width)[self._columns(name)] for name, _ in needed]
        span = slice(min(own.start for own in columns), max(own.stop for own in columns))
        is_read = (span.start, span.stop) == (self._first, self._first + self._matrix.shape[1])
        if is_read and list(images) == list(self._rows):  # Another reducer has just used them.
            return
        self._matrix = np.zeros((0, 0))  # So that an earlier one is freed first.
        self._rows, self._first = {image: row for row, image in enumerate(images)}, span.start
        if isinstance(self.source, Embeddings):
            self._matrix = self.source.matrix(list(images))[:, span]
        else:
            self._matrix = features_of(self._workspace, list(images), self.source, span)

    def _features(self, name: str, images: np.ndarray) -> np.ndarray:
        own = range(self.source.width)[self._columns(name)]
        matrix = self._matrix[:, own.start - self._first : own.stop - self._first]
        rows = [self._rows[image] for image in images.tolist()]
        # A copy may be most of a gigabyte, and the first attribute's faces need none.
        return matrix[: len(rows)] if rows == list(range(len(rows))) else matrix[rows]
