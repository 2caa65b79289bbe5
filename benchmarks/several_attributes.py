"""What it costs to ask several attributes of the same faces, replaying CelebA's labels.

Each push sends 240 faces an attribute, of which the test share teaches nothing.
"""

import math
from dataclasses import replace

import numpy as np
from sklearn.metrics import average_precision_score

from attributes.selection import Pool, choose_together, looks_of
from attributes.training import train_attribute
from benchmarks.common import arguments, table
from benchmarks.labelled import problems, workspace_of
from curate.review.choosing import DRAWN_SHARE
from curate.review.planning import question_sets
from curate.workflows.push import DEFAULT_LIMIT
from labelstudio.forms import faces_a_screen

_ATTRIBUTES = "arched_eyebrows", "thick_eyebrows", "narrow_eyes", "bags_under_eyes", "eyeglasses"
_PUSHES = 2


def pushes(together, seed):
    """For each push and attribute, the average precision after it."""
    random, asked = np.random.default_rng(seed), np.empty(0, int)
    chances, precisions = [None] * len(together), np.zeros((_PUSHES, len(together)))
    for push in range(_PUSHES):
        rest = np.setdiff1d(np.flatnonzero(~together[0].held_out), asked)
        no, pools = np.zeros(len(rest), bool), []
        for problem, own in zip(together, chances, strict=True):
            pool = Pool(no + np.nan, no, no, measures=problem.features[rest, problem.key_feature])
            if own is not None:
                pool = replace(pool, chances=own[rest], looks=looks_of(problem.features)[rest])
            pools.append(pool)
        count = round((1 - DRAWN_SHARE) * DEFAULT_LIMIT)
        asked = np.r_[asked, rest[choose_together(pools, count, random)]]
        for n, problem in enumerate(together):
            data = problem.features[asked], problem.truth[asked], np.full(len(asked), "annotator")
            model = train_attribute(*data, seed=seed, key_feature=problem.key_feature).classifier
            chances[n], test = model.predict_proba(problem.features)[:, 1], problem.held_out
            precisions[push, n] = average_precision_score(problem.truth[test], chances[n][test])
    return precisions


def screens(sets):
    return sum(math.ceil(DEFAULT_LIMIT / faces_a_screen("grid", len(own))) for own in sets)


def report(each, seeds):
    alone = np.mean([np.hstack([pushes([p], s) for p in each]) for s in range(seeds)], axis=0)
    rows = []
    for count in 3, 5:
        names = _ATTRIBUTES[:count]
        joint = np.mean([pushes(each[:count], seed) for seed in range(seeds)], axis=0)
        for way, sets, found in (
            ("one push each", [[name] for name in names], alone[:, :count]),
            ("together", question_sets(names, "grid"), joint),
        ):
            figures = (f"{precision:.3f}" for precision in found.mean(axis=1))
            rows.append((f"{count}, {way}", screens(sets), *figures))
    table(("Attributes", "Screens a round", "Mean AP after 240 faces", "After 480"), rows)


def main():
    options = arguments(__doc__, "celeba", "work", seeds=6)
    workspace = workspace_of("celeba", options.celeba, options.work)
    found = problems(workspace, _ATTRIBUTES, same_faces=True)
    report([replace(p, features=p.features.astype(np.float32)) for _, p in found], options.seeds)


if __name__ == "__main__":
    main()
