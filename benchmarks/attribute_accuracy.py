"""Held-out accuracy of the attribute models: by features, by reducer, and with wrong labels."""

import numpy as np
from sklearn.metrics import balanced_accuracy_score

import curate
from attributes.training import train_attribute
from benchmarks.common import parser_of, table
from benchmarks.labelled import ATTRIBUTES, problems, workspace_of

_WRONG = 0.3
_RUNS = {
    "`paper`": {"features": "paper"},
    "PCA": {"reducer": "pca"},
    "LDA": {"reducer": "lda"},
    "Default": {},
}


def plant_errors(truth, random):
    """Rows and labels in which 30% of the positives are really negatives.

    They take the place of true positives, so there are no more positives than before. At most half
    of the negatives are used up.
    """
    yes, no = (random.permutation(np.flatnonzero(truth == side)) for side in (True, False))
    planted = min(round(_WRONG * len(yes)), len(no) // 2)
    rows = np.sort(np.r_[yes[: round(planted * (1 - _WRONG) / _WRONG)], no])
    return rows, truth[rows] | np.isin(rows, no[:planted])


def with_errors(problem):
    """Balanced accuracy, and the audit's precision and recall."""
    train, test = np.flatnonzero(~problem.held_out), problem.held_out
    rows, labels = plant_errors(problem.truth[train], np.random.default_rng(0))
    rows = train[rows]
    data = problem.features[rows], labels, np.full(len(rows), "keyword"), problem.people[rows]
    fit = train_attribute(*data, key_feature=problem.key_feature)
    wrong, predicted = labels != problem.truth[rows], fit.classifier.predict(problem.features[test])
    return (
        balanced_accuracy_score(problem.truth[test], predicted),
        wrong[fit.suspects].mean(),
        fit.suspects[wrong].mean(),
    )


def default_table(name, workspace, attributes):
    training = curate.train_attributes(workspace)
    tested = {attribute: training.attributes[attribute].accuracy for attribute in attributes}
    rows = [(k, a.positives, a.negatives, a.balanced_accuracy) for k, a in tested.items()]
    title = f"{name}: {training.faces:,} faces, {training.held_out:,} held out"
    mean = np.mean([row[-1] for row in rows])
    table((title, "Yes", "No", "Balanced accuracy"), [*rows, ("**Mean**", "", "", mean)])


def variants_table(name, workspace, attributes):
    runs = [curate.train_attributes(workspace, **options).attributes for options in _RUNS.values()]
    rows = {
        attribute: (
            *(run[attribute].accuracy.balanced_accuracy for run in runs),
            *with_errors(problem),
        )
        for attribute, problem in problems(workspace, attributes)
    }
    rows["**Mean**"] = np.mean(list(rows.values()), axis=0)
    header = name, *_RUNS, "30% wrong", "Audit precision", "Audit recall"
    table(header, ((k, *v) for k, v in rows.items()))


def main():
    parser = parser_of(__doc__, "fairface", "celeba", "work")
    parser.add_argument("--variants", action="store_true", help="not only the default settings")
    options = parser.parse_args()
    for name, attributes in ATTRIBUTES.items():
        workspace = workspace_of(name, getattr(options, name), options.work)
        default_table(name, workspace, attributes)
        if options.variants:
            variants_table(name, workspace, attributes)


if __name__ == "__main__":
    main()
