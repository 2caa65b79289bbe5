"""Training and scoring each fold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from curate.common.formatting import count
from curate.evaluation.protocol import BOTH, Row
from curate.recognition.train import require_training_set
from data_manifests.errors import CurateError
from periocular.matchers.base import Features, Matcher, subset
from periocular.metrics import scatter


@dataclass(frozen=True)
class Fold:
    """Indices of samples. A photo of a folder is both in `probes` and in `gallery`."""

    name: str
    train: np.ndarray
    probes: np.ndarray
    gallery: np.ndarray


@dataclass(frozen=True)
class Scores:
    """`values` is (probes, gallery), with NaN where a pair cannot or may not be compared."""

    fold: Fold
    values: np.ndarray
    # Between and within the subjects, for a method whose templates are points of one space.
    scatter: tuple[float, float] | None = None


class OutsideModel(Protocol):
    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """(probes, gallery) scores of the samples with these numbers."""


class Experiment:
    """A protocol's samples. A sample is a photo or a pair of eye images, given by its first row."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.subjects = np.array([row.portrait.subject for row in rows])
        self.conditions = np.array([row.condition for row in rows])
        self._sessions = np.array([row.session for row in rows])

    @cached_property
    def folds(self) -> list[Fold]:
        roles, names = (np.array([getattr(row, k) for row in self.rows]) for k in ("role", "fold"))
        _, members, counts = np.unique(self.subjects, return_inverse=True, return_counts=True)
        # In a folder, a subject's only photo has nothing to be found by.
        searched = (roles == "probe") | ((roles == BOTH) & (counts[members] > 1))
        enrolled = np.isin(roles, ("gallery", BOTH))
        folds = []
        for name in sorted(set(names[searched]), key=lambda name: (len(name), name)):
            inside = names == name
            train = ~inside if (~inside).any() else roles == "train"
            if shared := set(self.subjects[train]) & set(
                self.subjects[inside & (roles != "train")]
            ):
                raise CurateError(
                    f"Subject {min(shared)} is both trained on and tested. Train on other people."
                )
            if len(set(self.subjects[inside & enrolled])) < 2:
                raise CurateError(f"Fold {name} needs gallery rows of at least two subjects.")
            masks = train, inside & searched, inside & enrolled
            folds.append(Fold(str(name), *map(np.flatnonzero, masks)))
        if not folds:
            remedy = "subjects a second photo" if BOTH in roles else "rows the role `probe`"
            raise CurateError(f"There is no probe to search for. Give some {remedy}.")
        return folds

    def session_cautions(self) -> list[str]:
        """Of probes whose every enrolled mate is of their own session. If all are, this raises."""
        mated = stranded = 0
        for fold in self.folds:
            mates = self.subjects[fold.probes, None] == self.subjects[fold.gallery]
            mated += int(mates.any(axis=1).sum())
            stranded += int(
                (mates.any(axis=1) & ~(mates & ~self._same_sitting(fold)).any(axis=1)).sum()
            )
        if not stranded:
            return []
        cause = (
            f"For {stranded:,} of {count(mated, 'probe')}, all the subject's gallery photos are of "
            "the probe's own `session`, and photos of one session are not compared."
        )
        if stranded == mated:
            raise CurateError(f"{cause} Give the probes another session, or remove that column.")
        return [f"{cause} Such probes count as misses."]

    def score(self, matcher: Matcher, fold: Fold, features: Features, usable: np.ndarray) -> Scores:
        """`features` has a row for each of the `usable` samples, in order."""

        def rows_of(samples: np.ndarray) -> np.ndarray:
            return np.flatnonzero(np.isin(usable, samples))

        train, probes, gallery = map(rows_of, (fold.train, fold.probes, fold.gallery))
        values = np.full((len(fold.probes), len(fold.gallery)), np.nan, np.float32)
        if not (len(probes) and len(gallery)):
            return Scores(fold, values)
        if matcher.needs_training:
            require_training_set(self.subjects[usable[train]])
        elif len(train) < 2:
            train = gallery
        own = {descriptor.name: features[descriptor.name] for descriptor in matcher.descriptors}
        matcher.fit(subset(own, train), self.subjects[usable[train]])
        tested = np.union1d(probes, gallery)
        templates = matcher.encode(subset(own, tested))
        values[np.ix_(np.isin(fold.probes, usable), np.isin(fold.gallery, usable))] = (
            matcher.compare(
                *(templates[np.searchsorted(tested, rows)] for rows in (probes, gallery))
            )
        )
        values[self._same_sitting(fold)] = np.nan
        if not matcher.has_vector_templates:
            return Scores(fold, values)
        complete = templates[:, np.isfinite(templates).all(axis=0)]
        return Scores(fold, values, scatter(complete, self.subjects[usable[tested]]))

    def score_outside(self, name: str, model: OutsideModel) -> list[Scores]:
        """Each fold's scores. The model may have failed on a photo, but must skip no other pair."""
        folds = []
        for fold in self.folds:
            values, left_out = model.compare(fold.probes, fold.gallery), self._same_sitting(fold)
            values[left_out] = np.nan
            scored = ~np.isnan(values)
            gaps = np.argwhere(
                ~scored & ~left_out & scored.any(axis=1)[:, None] & scored.any(axis=0)
            )
            if len(gaps):
                pair = fold.probes[gaps[0, 0]], fold.gallery[gaps[0, 1]]
                example = " with ".join(self.rows[row].portrait.photo.name for row in pair)
                raise CurateError(
                    f"{name} has no score for {len(gaps):,} of fold {fold.name}'s pairs, such as "
                    f"{example}. Ranks need every probe scored against every gallery photo."
                )
            folds.append(Scores(fold, values))
        return folds

    def _same_sitting(self, fold: Fold) -> np.ndarray:
        def same(column: np.ndarray) -> np.ndarray:
            return column[fold.probes, None] == column[fold.gallery]

        named = (self._sessions != "")[fold.probes, None]
        return (named & same(self._sessions) & same(self.subjects)) | (
            fold.probes[:, None] == fold.gallery
        )
