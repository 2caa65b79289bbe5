"""Mistakes in who is who: one person under two names, and a photo under the wrong name.

How alike strangers look depends on the people and the camera. So a match counts here by how far it
stands out from the next best ones, in standard deviations of these subjects' own scores.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from periocular.matchers.base import Matcher
from periocular.matchers.cross_fitting import FEWEST_SUBJECTS

_PHOTOS_EACH, _RUNNERS_UP, _BLOCK = 10, 4, 512
# A subject whose photos differ much scores lower with everyone. This share of that is given back.
_CREDIT = 0.3
# Limits for `_evidence`. One sitting's photos are so alike that a wider gap tells nothing more.
_LEAD, _GAP_WEIGHT, _WIDEST_GAP = 2.7, 2, 2
# A single photo must lead by more, and fit its own subject this much worse than the other.
_PHOTO_LEAD, _WORSE_FIT = 4.2, 2.0
# Or it gets only this share of the way from a stranger's score to that of its subject's other
# photos, and stays that far under them.
_STRANGER, _AGREEMENT = 0.15, 3.5


class Suspects(NamedTuple):
    """`pairs` of subjects, the clearest first. For `misfiled` photos, whom each resembles."""

    pairs: list[tuple[str, str]]
    misfiled: dict[int, str | None]


def find_suspects(
    matcher: Matcher,
    templates: np.ndarray,
    subjects: np.ndarray,
    sure_match: float | None,
    among: Collection[str] | None = None,
) -> Suspects:
    """Look through photos' `templates`, each of which is said to show one of `subjects`.

    Parameters
    ----------
    sure_match
        A score that strangers hardly ever reach. It decides where the subjects are too few to show
        how strangers score.
    among
        Look only for mistakes that involve these subjects, which in a large gallery is quicker.
    """
    names, members = np.unique(subjects, return_inverse=True)
    is_crowd = len(names) >= FEWEST_SUBJECTS
    if len(names) < 2 or not (is_crowd or sure_match is not None):
        return Suspects([], {})
    asked = np.flatnonzero([among is None or name in among for name in names.tolist()])
    scores = _Scores(matcher, templates, members)
    between = scores.between(asked)
    if not np.isfinite(between).any():
        return Suspects([], {})
    low, usual, high = np.percentile(between[np.isfinite(between)], (16, 50, 84))
    spread = max((high - low) / 2, 1e-9)
    # In a crowd the best scores lie closer together, so a smaller lead means as much.
    unit = spread / len(names) ** 0.3
    if is_crowd:
        rivals = np.union1d(asked, between.argmax(axis=1))
        evidence = _evidence(scores, rivals, spread, unit)[np.searchsorted(rivals, asked)]
    else:
        rivals, evidence = np.arange(len(names)), between - sure_match
    pairs = {
        (min(asked[row], rivals[column]), max(asked[row], rivals[column])): evidence[row, column]
        for row, column in np.argwhere(evidence > 0)
    }

    misfiled: dict[int, str | None] = {}
    for subject in asked.tolist():
        photos, own, others = scores.of_photos(subject)
        others[:, [b if a == subject else a for a, b in pairs if subject in (a, b)]] = -np.inf
        best = others.max(axis=1)
        if is_crowd:
            leads = best > _runners_up(others) + _PHOTO_LEAD * unit
            is_other = leads & (best > own + _WORSE_FIT * spread)
        else:
            is_other = (best > sure_match) & (own < sure_match) & (best > own + _WORSE_FIT * spread)
        for place in np.flatnonzero(is_other):
            misfiled[int(photos[place])] = str(names[others[place].argmax()])
        if is_crowd and len(photos) > 2 and np.isfinite(own).all():
            # The mean score among the rest, from each photo's mean score with all the others.
            rest = (own.sum() - 2 * own.min()) / (len(own) - 2)
            is_apart = rest > own.min() + _AGREEMENT * spread
            if is_apart and own.min() < usual + _STRANGER * (rest - usual):
                misfiled.setdefault(int(photos[own.argmin()]), None)
    ranked = sorted(pairs, key=lambda pair: -pairs[pair])
    return Suspects([(str(names[a]), str(names[b])) for a, b in ranked], misfiled)


def _evidence(scores: "_Scores", subjects: np.ndarray, spread: float, unit: float) -> np.ndarray:
    """For each pair of these subjects, a number that is positive if they look like one person.

    They must stand out from the runners-up of both. Look-alikes of a rare type do too, but are
    not as close to each other as to themselves.
    """
    credited = scores.between(subjects, _CREDIT)
    bar = _runners_up(credited)
    with np.errstate(invalid="ignore"):  # Some subjects may have no scores at all.
        leads = (credited[:, subjects] - (bar[:, None] + bar) / 2) / unit
    own = scores.within[subjects]
    gaps = ((own[:, None] + own) / 2 - scores.between(subjects)[:, subjects]) / spread
    return leads - _LEAD - _GAP_WEIGHT * np.nan_to_num(gaps, nan=1).clip(0, _WIDEST_GAP)


def _runners_up(scores: np.ndarray) -> np.ndarray:
    return np.sort(scores)[:, -1 - _RUNNERS_UP : -1].mean(axis=1)


class _Scores:
    """Mean scores with each subject, who is known by a few photos. What has none is -inf."""

    def __init__(self, matcher: Matcher, templates: np.ndarray, members: np.ndarray) -> None:
        self._matcher, self._templates = matcher, templates
        order = np.argsort(members, kind="stable")
        self._photos = np.split(order, np.cumsum(np.bincount(members))[:-1])
        self._some = [own[:: -(-len(own) // _PHOTOS_EACH)] for own in self._photos]
        self._sizes = np.array([len(own) for own in self._some])
        self._known = templates[np.concatenate(self._some)]
        self._means: dict[int, np.ndarray] = {}
        inner = [matcher.compare(templates[own], templates[own]) for own in self._some]
        self._variety = np.nan_to_num([own.diagonal().mean() - own.mean() for own in inner])
        pairs = np.where(self._sizes > 1, self._sizes * (self._sizes - 1), np.nan)
        within = np.array([own.sum() - own.trace() for own in inner]) / pairs
        known = within[np.isfinite(within)]
        # Each subject's mean score among their own photos or, with one photo, the usual such score.
        self.within = np.nan_to_num(within, nan=np.median(known) if len(known) else np.nan)

    def between(self, subjects: np.ndarray, credit: float = 0) -> np.ndarray:
        """(these subjects, all subjects)."""
        self._compare([subject for subject in subjects if subject not in self._means])
        means = np.array([self._means[subject].mean(axis=0) for subject in subjects])
        return means + credit * (self._variety[subjects, None] + self._variety) / 2

    def of_photos(self, subject: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The subject's photos, and each one's mean score with their others and with everyone."""
        photos, some = self._photos[subject], self._some[subject]
        scores = self._matcher.compare(self._templates[photos], self._templates[some])
        is_other = photos[:, None] != some
        own = np.ma.masked_array(scores, ~is_other).mean(axis=1).filled(np.nan)
        return photos, own, self._means[subject].copy()

    def _compare(self, subjects: list[int]) -> None:
        if not subjects:
            return
        photos = np.concatenate([self._photos[subject] for subject in subjects])
        starts, blocks = np.cumsum(self._sizes) - self._sizes, []
        for start in range(0, len(photos), _BLOCK):
            scores = self._matcher.compare(
                self._templates[photos[start : start + _BLOCK]], self._known
            )
            blocks.append((np.add.reduceat(scores, starts, axis=1) / self._sizes).astype("f4"))
        means = np.nan_to_num(np.vstack(blocks), nan=-np.inf, copy=False)
        ends = np.cumsum([len(self._photos[subject]) for subject in subjects])
        for subject, own in zip(subjects, np.split(means, ends[:-1]), strict=True):
            own[:, subject] = -np.inf
            self._means[subject] = own
