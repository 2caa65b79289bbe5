"""How many answers the chosen order needs to match 2,000 random ones, replaying CelebA's labels.

There are two goals: the model that curate trains on 2,000 random labels, and a plain one that has
no help from the attribute's built-in measure.
"""

from dataclasses import replace

import numpy as np
from sklearn.metrics import average_precision_score

from attributes.selection import Pool, choose, looks_of
from attributes.training import train_attribute
from benchmarks.common import arguments, table
from benchmarks.labelled import problems, workspace_of
from curate.corpus.records import FEWEST_LABELS

_ATTRIBUTES = "thick_eyebrows", "narrow_eyes", "bags_under_eyes", "eyeglasses", "eye_makeup"
_RANDOM_LABELS, _BATCH = 2000, 96


def learn(problem, rows, seed):
    """Every face's probability, and the average precision on the held-out faces."""
    data = problem.features[rows], problem.truth[rows], np.full(len(rows), "annotator")
    fit = train_attribute(*data, seed=seed, key_feature=problem.key_feature)
    chances, test = fit.classifier.predict_proba(problem.features)[:, 1], problem.held_out
    return chances, average_precision_score(problem.truth[test], chances[test])


def review(problem, random, seed):
    """The number of answers and the precision after each round, from no keyword and no model."""
    features, truth, pool = problem.features, problem.truth, np.flatnonzero(~problem.held_out)
    asked, chances, looks = np.empty(0, int), None, looks_of(features)
    while len(asked) < _RANDOM_LABELS:
        rest = np.setdiff1d(pool, asked)
        no = np.zeros(len(rest), bool)
        faces = Pool(no + np.nan, no, no, measures=features[rest, problem.key_feature])
        if chances is not None:
            faces = replace(faces, chances=chances[rest], looks=looks[rest])
        asked = np.r_[asked, rest[choose(faces, _BATCH, random)]]
        if np.bincount(truth[asked], minlength=2).min() >= FEWEST_LABELS:
            chances, precision = learn(problem, asked, seed)
            yield len(asked), precision


def trial(problem, seed):
    """Both goals, the answers that reach them (2,000 at most), and the fewest to be expected.

    A label with the probability p teaches a logistic model in proportion to p(1 - p), which is a
    quarter at most. That limits how many random labels one chosen answer can replace.
    """
    random = np.random.default_rng(seed)
    drawn = random.choice(np.flatnonzero(~problem.held_out), _RANDOM_LABELS, replace=False)
    chances, goal = learn(problem, drawn, seed)
    goals = np.array([goal, learn(replace(problem, key_feature=None), drawn, seed)[1]])
    needed = np.full(2, _RANDOM_LABELS)
    for answers, precision in review(problem, random, seed):
        needed = np.where(precision >= goals, np.minimum(needed, answers), needed)
        if needed.max() < _RANDOM_LABELS:
            break
    return *goals, *needed, 4 * _RANDOM_LABELS * np.mean(chances * (1 - chances))


def main():
    options = arguments(__doc__, "celeba", "work", seeds=3)
    workspace, rows, means = workspace_of("celeba", options.celeba, options.work), [], []
    for name, problem in problems(workspace, _ATTRIBUTES):
        problem = replace(problem, features=problem.features.astype(np.float32))
        trials = np.array([trial(problem, seed) for seed in range(options.seeds)])
        goal, plain_goal, *_, fewest = trials.mean(axis=0)
        needed, plain = (", ".join(f"{n:.0f}" for n in trials[:, column]) for column in (2, 3))
        rows.append((name, f"{goal:.3f}", needed, round(fewest), f"{plain_goal:.3f}", plain))
        means.append(trials[:, 2:].mean(axis=0))
    needed, plain, fewest = map(round, np.mean(means, axis=0))
    header = "Attribute", "AP of 2,000 random labels", "Answers to match it, by seed", "Limit"
    table(
        (*header, "AP of the plain model", "Answers to match that"),
        [*rows, ("**Mean**", "", needed, fewest, "", plain)],
    )


if __name__ == "__main__":
    main()
