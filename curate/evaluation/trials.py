"""What became of each probe: the step between a fold's scores and every figure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curate.evaluation.folds import Experiment, Scores
from periocular import metrics


@dataclass(frozen=True)
class Trial:
    """Some of a fold's probes against some of its gallery. Each array has a row for each probe.

    `probes` and `gallery` are numbers of samples, and `searched` and `listed` their subjects.
    """

    probes: np.ndarray
    gallery: np.ndarray
    searched: np.ndarray
    listed: np.ndarray
    values: np.ndarray
    # The share of the fold's listed subjects for whom no gallery photo could be used.
    unenrolled: float

    @classmethod
    def of(cls, experiment: Experiment, scores: Scores) -> "Trial":
        probes, gallery = scores.fold.probes, scores.fold.gallery
        searched, listed = experiment.subjects[probes], experiment.subjects[gallery]
        enrolled = set(listed[~np.isnan(scores.values).all(axis=0)])
        unenrolled = 1 - len(enrolled) / len(set(listed))
        return cls(probes, gallery, searched, listed, scores.values, unenrolled)

    def part(self, probes: np.ndarray, gallery: np.ndarray | None = None) -> "Trial":
        """With only the samples that these masks over all samples mark."""
        rows = probes[self.probes]
        columns = slice(None) if gallery is None else gallery[self.gallery]
        return Trial(
            self.probes[rows],
            self.gallery[columns],
            self.searched[rows],
            self.listed[columns],
            self.values[rows][:, columns],
            self.unenrolled,
        )

    @cached_property
    def is_mate(self) -> np.ndarray:
        return self.searched[:, None] == self.listed

    @cached_property
    def genuine(self) -> np.ndarray:
        return self.values[self.is_mate & ~np.isnan(self.values)]

    @cached_property
    def impostor(self) -> np.ndarray:
        return self.values[~self.is_mate & ~np.isnan(self.values)]

    @cached_property
    def impostor_pairs(self) -> int:
        """Two photos that are probe and gallery in turn are compared twice, but are one pair."""
        both_ways = np.ix_(np.isin(self.probes, self.gallery), np.isin(self.gallery, self.probes))
        twice = ~self.is_mate[both_ways] & ~np.isnan(self.values[both_ways])
        return len(self.impostor) - int(twice.sum()) // 2

    @property
    def unacquired(self) -> np.ndarray:
        """Whether each probe gave no score at all."""
        return np.isnan(self.values).all(axis=1)

    @property
    def has_pairs(self) -> bool:
        return bool(len(self.genuine) and len(self.impostor))

    @cached_property
    def mated(self) -> np.ndarray:
        return np.fmax.reduce(np.where(self.is_mate, self.values, np.nan), axis=1, initial=np.nan)

    @cached_property
    def best_other(self) -> np.ndarray:
        return np.fmax.reduce(self._other_subjects, axis=1, initial=np.nan)

    @cached_property
    def ranks(self) -> np.ndarray:
        return metrics.ranks(self.mated, self._other_subjects)

    @property
    def enrolled(self) -> int:
        return len(set(self.listed[~np.isnan(self.values).all(axis=0)]))

    @property
    def known(self) -> int:
        """The probes whose subject has a gallery row, usable or not. The others are strangers."""
        return int(self.is_mate.any(axis=1).sum())

    def closest(self, mates: bool) -> np.ndarray:
        """Each probe's best gallery sample, of its own subject or of another. None is -1."""
        is_wanted = (self.is_mate == mates) & ~np.isnan(self.values)
        best = np.where(is_wanted, self.values, -np.inf).argmax(axis=1)
        return np.where(is_wanted.any(axis=1), self.gallery[best], -1)

    @cached_property
    def _other_subjects(self) -> np.ndarray:
        """(probes, subjects): the best score with each subject but the probe's own."""
        order = np.argsort(self.listed, kind="stable")
        names, starts = np.unique(self.listed[order], return_index=True)
        best = np.fmax.reduceat(self.values[:, order], starts, axis=1)
        return np.where(self.searched[:, None] == names, np.nan, best)


def parts(
    trials: list[Trial], probes: np.ndarray, gallery: np.ndarray | None = None
) -> list[Trial]:
    """The part of each fold that has any of these probes."""
    return [trial.part(probes, gallery) for trial in trials if probes[trial.probes].any()]


def pooled(trials: list[Trial], name: str) -> np.ndarray:
    return np.concatenate([getattr(trial, name) for trial in trials])
