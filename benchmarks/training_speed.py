"""Attribute training against scikit-learn on the same grid, and again after review."""

import os
import sqlite3
import time
from contextlib import closing

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import curate
from attributes.classifier import COSTS, AttributeClassifier
from attributes.features import DEFAULT_RECIPE, recipe_named
from attributes.reducers import REDUCERS
from benchmarks.common import arguments, run_curate, scratch, table
from benchmarks.labelled import problems, workspace_of
from curate.classifiers.feature_cache import features_of
from curate.corpus.decisions import follow_settings

_PAPER_FACES = 39_612
_ROUND = 240
# No command makes faces without photos, so they are written straight into the database.
_IMAGE = """
    INSERT INTO images (id, sha256, finder, format, width, height, quantisation, merit, cluster,
        kept_id, record_id)
    VALUES (?1, ?2, ?3, '', 1, 1, 1, 0, ?1, ?1, ?2)
"""
_SOURCE = """
    INSERT INTO sightings (id, source, crawled, state, status, image_id, added_at)
    VALUES (?2, ?2, 0, 'here', 'kept', ?1, '')
"""
_LABEL = "INSERT INTO labels VALUES (?1, ?2, 1, ?3, 'table', 0, 1)"
_ANSWERS = """
    UPDATE labels SET origin = 'annotator', value = iif(image_id % 4, value, NOT value)
    WHERE attribute = ? AND image_id <= ?
"""


def scikit_learn(features, truth):
    """As thrifty as it can be: one PLS fit a fold serves every number of components."""
    scaler, counts = StandardScaler().fit(features), REDUCERS["pls"][1]
    data, grid = (
        scaler.transform(features),
        [(k, cost / features.shape[1]) for k in counts for cost in COSTS],
    )
    scores = np.zeros((len(grid), len(truth)))

    def axes_of(rows):
        return PLSRegression(counts[-1], scale=False).fit(data[rows], truth[rows]).x_weights_

    def svm(values, rows, cost):
        return LinearSVC(C=cost, class_weight="balanced", intercept_scaling=30).fit(
            values[rows], truth[rows]
        )

    for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(data, truth):
        values = data @ axes_of(train)
        for row, (count, cost) in zip(scores, grid, strict=True):
            row[test] = svm(values[:, :count], train, cost).decision_function(values[test, :count])
    count, cost = grid[np.argmax([roc_auc_score(truth, row) for row in scores])]
    axes = axes_of(slice(None))[:, :count]
    final = svm(data @ axes, slice(None), cost)
    return lambda new: final.predict(scaler.transform(new) @ axes)


def ours(features, truth):
    return AttributeClassifier().fit(features, truth).predict


def race(workspace):
    ((_, problem),) = problems(workspace, ["male"])
    features, train, test = problem.features.astype(np.float32), ~problem.held_out, problem.held_out
    times = []
    for name, fit in ("curate", ours), ("scikit-learn", scikit_learn):
        started = time.perf_counter()
        predict = fit(features[train], problem.truth[train])
        times.append(time.perf_counter() - started)
        accuracy = balanced_accuracy_score(problem.truth[test], predict(features[test]))
        yield name, f"{times[-1]:.1f}", f"{times[-1] / times[0]:.1f}", accuracy


def enlarge(source, root, faces):
    """A workspace of the source's features, repeated, with a label for every attribute."""
    recipe, random = recipe_named(DEFAULT_RECIPE, source.finder), np.random.default_rng(0)
    vectors = features_of(source, list(source.db.features.kept_hashes())[:faces], recipe)
    workspace = curate.Workspace(root)
    with workspace.writing() as db:
        db.notes.set("finder", source.finder)
        follow_settings(workspace)
    names = list(workspace.catalogue)
    workspace.close()
    # Each label follows one feature, loosely, so that there is something to learn.
    cues = vectors[:, random.integers(vectors.shape[1], size=len(names))].astype(float)
    cues = (cues - cues.mean(axis=0)) / (cues.std(axis=0) + 1e-9)
    with closing(sqlite3.connect(workspace.database)) as db, db:
        for n in range(1, faces + 1):
            name, row = random.bytes(32).hex(), n % len(vectors)
            db.execute(_IMAGE, (n, name, source.finder))
            db.execute(_SOURCE, (n, name))
            db.execute("INSERT INTO faces VALUES (?, x'', ?)", (n, random.bytes(96)))
            db.execute("INSERT INTO features VALUES (?, ?, ?)", (n, recipe.key, vectors[row].data))
            values = (cues[row] + 0.5 * random.normal(size=len(names)) > 0.5).tolist()
            db.executemany(_LABEL, [(n, *pair) for pair in zip(names, values, strict=True)])
    return workspace


def review_round(workspace, attribute):
    """Leave the labels as a round of answers would, on training and held-out faces."""
    with closing(sqlite3.connect(workspace.database)) as db, db:
        db.execute(_ANSWERS, (attribute, _ROUND))


def timed_training(workspace):
    """Its result, and its seconds on the clock and of the processor."""
    before = sum(os.times()[2:4])
    run = run_curate("train-attributes", "-w", workspace.root)
    return run, np.array([run.seconds, sum(os.times()[2:4]) - before])


def retraining(source, faces):
    with scratch() as folder:
        workspace, first = enlarge(source, folder / "workspace", faces), None
        for attribute in None, "narrow_eyes", "thick_eyebrows":
            if attribute:
                review_round(workspace, attribute)
            run, seconds = timed_training(workspace)
            first = seconds if first is None else first
            step = f"After a review round of `{attribute}`" if attribute else "First training"
            figures = *(f"{s:.1f}" for s in seconds), *(seconds / first), f"{run.peak:.2f}"
            yield step, len(run.result["fitted"]), *figures


def main():
    options = arguments(__doc__, "fairface", "work", faces=_PAPER_FACES)
    workspace = workspace_of("fairface", options.fairface, options.work)
    table(("FairFace `male`", "Seconds", "Times ours", "Balanced accuracy"), race(workspace))
    header = "Fitted", "Seconds", "CPU seconds", "Share", "Share of CPU", "Peak GB"
    table((f"{options.faces:,} faces", *header), retraining(workspace, options.faces))


if __name__ == "__main__":
    main()
