"""How many answers the chosen order needs to match 2,000 random ones, replaying CelebA's labels."""

import numpy as np
from sklearn.metrics import average_precision_score

from attributes.selection import Pool, choose, looks_of
from attributes.training import train_attribute
from benchmarks.common import arguments, table
from benchmarks.labelled import problems, workspace_of
from curate.corpus.records import FEWEST_LABELS

_ATTRIBUTES = "thick_eyebrows", "narrow_eyes", "bags_under_eyes", "eyeglasses", "eye_makeup"
_RANDOM_LABELS, _BATCH = 2000, 96


def answers_needed(problem, seed):
    """It starts with no keyword and no model. One that never gets there counts as 2,000."""
    random, pool = np.random.default_rng(seed), np.flatnonzero(~problem.held_out)
    looks = looks_of(problem.features)

    def learn(rows):
        origins = np.full(len(rows), "annotator")
        fit = train_attribute(problem.features[rows], problem.truth[rows], origins, seed=seed)
        chances, test = fit.classifier.predict_proba(problem.features)[:, 1], problem.held_out
        scores = fit.classifier.decision_function(problem.features[test])
        return chances, average_precision_score(problem.truth[test], scores)

    _, goal = learn(random.choice(pool, _RANDOM_LABELS, replace=False))
    asked, chances = np.empty(0, int), None
    while len(asked) < _RANDOM_LABELS:
        rest = np.setdiff1d(pool, asked)
        none, model = (
            np.zeros(len(rest), bool),
            () if chances is None else (chances[rest], looks[rest]),
        )
        asked = np.r_[
            asked,
            rest[choose(Pool(np.full(len(rest), np.nan), none, none, *model), _BATCH, random)],
        ]
        if np.bincount(problem.truth[asked], minlength=2).min() >= FEWEST_LABELS:
            chances, precision = learn(asked)
            if precision >= goal:
                break
    return goal, min(len(asked), _RANDOM_LABELS)


def main():
    options = arguments(__doc__, "celeba", "work", seeds=3)
    rows, needed = [], []
    for name, problem in problems(
        workspace_of("celeba", options.celeba, options.work), _ATTRIBUTES
    ):
        goals, counts = zip(
            *(answers_needed(problem, seed) for seed in range(options.seeds)), strict=True
        )
        rows.append((name, f"{np.mean(goals):.3f}", ", ".join(map(str, counts))))
        needed += counts
    table(
        ("Attribute", "AP of 2,000 random labels", "Answers to match it, by seed"),
        [*rows, ("**Mean**", "", round(np.mean(needed)))],
    )


if __name__ == "__main__":
    main()
