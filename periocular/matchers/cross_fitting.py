"""Scores on subjects that a matcher has not seen, from its training set alone."""

from collections.abc import Iterator

import numpy as np

from periocular.matchers.base import Features, Matcher, some_of, subset

FEWEST_SUBJECTS = 8
_FOLDS, _MOST_PHOTOS = 4, 800
# With this many held-out subjects there are pairs enough, and further folds only cost time.
_ENOUGH_SUBJECTS = 200


def cross_fit(
    matcher: Matcher, features: Features, subjects: np.ndarray, repeats: int = 1
) -> Iterator[tuple[Features, np.ndarray, np.ndarray]]:
    """Fit `matcher` without each fold of subjects in turn. It is left fitted to the last.

    Yields the fold's features and two (photos, photos) masks: which pairs show the same subject,
    and which count, so that each counts once. Too few subjects yield nothing.
    """
    names, members = np.unique(subjects, return_inverse=True)
    if len(names) < FEWEST_SUBJECTS:
        return
    seen = 0
    for repeat in range(repeats):
        fold_of = np.random.default_rng(repeat).permutation(len(names)) % _FOLDS
        for fold in range(_FOLDS):
            inside = fold_of[members] == fold
            if (np.bincount(members[~inside]) > 1).sum() < 2:
                continue
            matcher.refit(subset(features, ~inside), subjects[~inside])
            rows = np.flatnonzero(inside)[some_of(int(inside.sum()), _MOST_PHOTOS)]
            same = members[rows, None] == members[rows]
            yield subset(features, rows), same, np.triu(np.ones_like(same), 1)
            seen += len(set(members[rows]))
            if seen >= _ENOUGH_SUBJECTS:
                return
