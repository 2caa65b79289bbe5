"""Training the attribute models on the corpus, and testing them on its held-out faces."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np
from numpy.typing import ArrayLike

from attributes.features import DEFAULT_RECIPE, recipe_named
from curate.classifiers.definitions import definitions_of
from curate.classifiers.embeddings import Embeddings
from curate.classifiers.fitting import Fitter
from curate.classifiers.labels import Labels, hash_of, read_labels
from curate.classifiers.results import EMBEDDINGS, Training
from curate.classifiers.run_file import Run
from curate.classifiers.runs import keep_run, kept_runs
from curate.classifiers.training_photos import TrainingPhotos
from curate.common.formatting import now
from curate.common.templating import render
from curate.corpus.decisions import follow_settings
from curate.corpus.readiness import crawled_attributes, label_tally
from curate.corpus.records import FEWEST_LABELS, label_counts
from curate.workspace import Workspace
from data_manifests.attributes import Catalogue
from data_manifests.errors import CurateError


@dataclass(frozen=True)
class TrainingData:
    """What a run is trained on. `skipped` says why each other attribute gets no model."""

    workspace: Workspace
    fitter: Fitter
    skipped: dict[str, str]
    tally: dict[str, list[int]]
    without_embedding: int

    def train(self, reducer: str) -> Run:
        """Keep a new run. The caller holds the workspace for writing."""
        workspace, labels, source = self.workspace, self.fitter.labels, self.fitter.source
        parts = {name: self.fitter.parts(name, reducer) for name in labels}
        models, fitted = self.fitter.models(parts, reducer)
        learnt = _faces(known.train for known in labels.values())
        held_out = _faces(known.test for known in labels.values())
        training = Training(
            features=EMBEDDINGS if isinstance(source, Embeddings) else source.name,
            reducer=reducer,
            seed=self.fitter.seed,
            version=version("periocular-curate"),
            faces=len(learnt) + len(held_out),
            held_out=len(held_out),
            attributes={name: model.summary for name, model in models.items()},
            skipped=self.skipped,
            date=now(),
            finder=workspace.finder,
            fingerprint=hash_of(
                *((name, own.train.digest(), own.test.digest()) for name, own in labels.items())
            ),
            fitted=fitted,
            without_embedding=self.without_embedding,
        )
        state = {
            "recipe": EMBEDDINGS if isinstance(source, Embeddings) else source.key,
            "names": list(models),
            "weights": np.array([model.weights for model in models.values()]),
            "intercepts": np.array([model.intercept for model in models.values()]),
            "calibration": np.array([model.calibration for model in models.values()]),
        }
        card = render("model_card.md", training=training, recipe=state["recipe"])
        sampled = (self.fitter.population(name).tolist() for name in labels)
        photos = TrainingPhotos.of(workspace, set(learnt).union(*sampled))
        own = definitions_of(workspace, models)
        run = Run(state, training, card, photos, parts, self.tally, definitions=own)
        return keep_run(workspace, run)


def gather_data(
    workspace: Workspace,
    features: str,
    seed: int,
    vectors: ArrayLike | os.PathLike | None = None,
    record_ids: Iterable[str] | None = None,
) -> TrainingData:
    """Read the labels as they are now. The caller holds the workspace for writing."""
    if not 0 <= seed < 2**32:
        raise CurateError(f"The seed must be from 0 to {2**32 - 1}.")
    if vectors is None and record_ids is not None:
        raise CurateError("Record ids were given without the embeddings that belong to them.")
    if vectors is not None and features != DEFAULT_RECIPE:
        raise CurateError(f"Embeddings replace the features, so {features!r} cannot apply too.")
    recipe = recipe_named(features, workspace.finder)
    follow_settings(workspace)
    kept_runs(workspace)  # A model that is no run yet must become one before it is replaced.
    embeddings = None if vectors is None else Embeddings(workspace, vectors, record_ids)
    with workspace.db.transaction():
        labels, tally = read_labels(workspace), label_tally(label_counts(workspace))
    missing = 0
    if embeddings:
        missing = len(set(_faces(labels.values())) - set(embeddings.images))
        labels = {n: own.where(np.isin(own.images, embeddings.images)) for n, own in labels.items()}
    skipped = {
        name: shortfall
        for name, known in labels.items()
        if (shortfall := _shortfall(workspace.catalogue, name, known))
    }
    wanted = {name: known for name, known in labels.items() if name not in skipped}
    if not wanted:
        crawled_for = crawled_attributes(workspace)
        nearest = max(skipped, key=lambda name: (len(labels[name]), name in crawled_for))
        cause = f" {missing:,} labelled faces have no embedding." if missing else ""
        raise CurateError(f"No attribute has enough labels.{cause} {nearest}: {skipped[nearest]}")
    fitter = Fitter(workspace, wanted, embeddings or recipe, seed)
    return TrainingData(workspace, fitter, skipped, tally, missing)


def _faces(labels: Iterable[Labels]) -> list[int]:
    return np.unique(np.concatenate([known.images for known in labels])).tolist()


def _shortfall(catalogue: Catalogue, name: str, labels: Labels) -> str | None:
    values = labels.values[~labels.held_out]
    yes, no = int(values.sum()), int((~values).sum())
    if min(yes, no) >= FEWEST_LABELS:
        return None
    remedy, query = f"`curate review push {name}`", catalogue.suggested_query(name)
    if query and yes < FEWEST_LABELS:
        remedy = f'`curate crawl "{query}"` or {remedy}'
    return f"{yes} yes and {no} no to train on, and it takes {FEWEST_LABELS} of each. Run {remedy}."
