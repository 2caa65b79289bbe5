"""Attribute training against scikit-learn on the same grid, and at the paper's size."""

import shutil
import time

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import curate
from attributes.classifier import COSTS, AttributeClassifier
from attributes.reducers import REDUCERS
from benchmarks.common import arguments, run_curate, scratch, table
from benchmarks.labelled import problems, workspace_of

_PAPER_FACES = 39_612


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
    """Repeat the cached features as new images, each with a label for all 15 attributes."""
    root.mkdir()
    shutil.copy(source.database, root)
    workspace = curate.Workspace(root)
    with workspace.writing() as db:
        query = "SELECT vector FROM features WHERE recipe LIKE 'rich%'"
        vectors = np.array([np.frombuffer(row[0], "<f2") for row in db.execute(query)])
        (recipe,) = db.execute("SELECT max(recipe) FROM features").fetchone()
        db.execute("DELETE FROM images")
        random, names = np.random.default_rng(0), list(workspace.catalogue)
        # Each label follows one feature, loosely, so that there is something to learn.
        cues = vectors[:, random.integers(vectors.shape[1], size=len(names))].astype(float)
        cues = (cues - cues.mean(axis=0)) / cues.std(axis=0)
        for n in range(faces):
            name, image = f"{n:064}", "?1, ?2, '', 1, 1, 1, 0, '', ?1, NULL, NULL, ?1, ?2"
            db.execute(f"INSERT INTO images VALUES ({image})", (n, name))
            source = "(id, source, crawled, image_id, added_at) VALUES (?2, ?2, 0, ?1, '')"
            db.execute(f"INSERT INTO sources {source}", (n, name))
            db.execute(
                "INSERT INTO features VALUES (?, ?, ?)",
                (n, recipe, vectors[n % len(vectors)].tobytes()),
            )
            values = (cues[n % len(cues)] + 0.5 * random.normal(size=len(names)) > 0.5).tolist()
            db.executemany(
                "INSERT INTO labels VALUES (?1, ?2, 1, ?3, 'table', 0, 1)",
                [(n, *pair) for pair in zip(names, values, strict=True)],
            )
    workspace.close()
    return root


def growth(source):
    for faces in _PAPER_FACES // 10, _PAPER_FACES:
        with scratch() as folder:
            run = run_curate("train-attributes", "-w", enlarge(source, folder / "w", faces))
        yield f"{faces:,}", len(run.result["attributes"]), round(run.seconds), f"{run.peak:.2f}"


def main():
    options = arguments(__doc__, "fairface", "work")
    workspace = workspace_of("fairface", options.fairface, options.work)
    table(("FairFace `male`", "Seconds", "Times ours", "Balanced accuracy"), race(workspace))
    workspace.close()
    table(("Faces, features cached", "Attributes", "Seconds", "Peak GB"), growth(workspace))


if __name__ == "__main__":
    main()
