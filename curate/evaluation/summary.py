"""From the folds' scores to the figures of a method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from curate.common.formatting import count
from curate.evaluation.folds import Experiment, Scores
from periocular import metrics

FALSE_MATCH_RATES = (0.01, 0.001)
FALSE_IDENTIFICATION_RATES = (0.01, 0.1)
# Where the DET curve is sampled.
DET_RATES = tuple(np.geomspace(1e-4, 0.5, 60).tolist())
_CMC_DEPTH = 20
_SMALL_GALLERY = 20


@dataclass(frozen=True)
class Figures:
    """One probe condition. Ranks are pooled; rates of pairs are means over the folds.

    `gallery` is the most subjects enrolled in a fold. `unscored` probes had no face or no enrolled
    mate, and count as misses. `fnmr` is keyed by the false match rate, and `open_set`, the share
    named rightly, by the share of strangers named. `det` is the FNMR at each of `DET_RATES`.
    """

    rank1: float
    rank1_interval: tuple[float, float]
    eer: float | None
    d_prime: float | None
    fnmr: dict[str, float | None]
    open_set: dict[str, float | None]
    probes: int
    unscored: int
    gallery: int
    cmc: list[float]
    det: list[float]


@dataclass(frozen=True)
class MethodResult:
    """`by_gallery` holds rank-1 and EER for each gallery condition, then each probe condition."""

    conditions: dict[str, Figures]
    by_gallery: dict[str, dict[str, dict[str, float | None]]]
    scatter_ratio: float | None
    scatter_between: float | None
    scatter_within: float | None


@dataclass(frozen=True)
class _Trial:
    """Some of a fold's probes against some of its gallery."""

    subjects: np.ndarray
    ranks: np.ndarray
    mated: np.ndarray
    best_other: np.ndarray
    genuine: np.ndarray
    impostor: np.ndarray
    enrolled: int
    # The probes whose subject has a gallery row, usable or not. The others are strangers.
    known: int


def summarise(experiment: Experiment, folds: list[Scores]) -> MethodResult:
    def conditions_of(role: str) -> list[str]:
        samples = np.concatenate([getattr(scores.fold, role) for scores in folds])
        return sorted(set(experiment.conditions[samples].tolist()))

    def trials(probe: str, gallery: str | None = None) -> list[_Trial]:
        found = (_trial(experiment, scores, probe, gallery) for scores in folds)
        return [trial for trial in found if len(trial.ranks)]

    def cell(some: list[_Trial]) -> dict[str, float | None]:
        rank1 = float((np.concatenate([trial.ranks for trial in some]) == 1).mean())
        return {"rank1": rank1, "eer": _over_folds(metrics.equal_error_rate, some)}

    scatters = [scores.scatter for scores in folds if scores.scatter and scores.scatter[1] > 0]
    probed = conditions_of("probes")
    return MethodResult(
        {probe: _figures(trials(probe)) for probe in probed},
        {g: {probe: cell(trials(probe, g)) for probe in probed} for g in conditions_of("gallery")},
        _mean([between / within for between, within in scatters]),
        _mean([between for between, _ in scatters]),
        _mean([within for _, within in scatters]),
    )


def cautions(conditions: dict[str, Figures]) -> list[str]:
    """What a reader must know so as not to make too much of these figures."""
    gallery = max(figures.gallery for figures in conditions.values())
    if not 0 < gallery < _SMALL_GALLERY:
        return []
    return [
        f"The gallery holds only {count(gallery, 'subject')}, so guessing would score "
        f"{1 / gallery:.0%} at rank 1. Expect lower figures with more people enrolled."
    ]


def _trial(experiment: Experiment, scores: Scores, probe: str, gallery: str | None) -> _Trial:
    fold = scores.fold
    rows = experiment.conditions[fold.probes] == probe
    columns = (experiment.conditions[fold.gallery] == gallery) | (gallery is None)
    values = scores.values[np.ix_(rows, columns)]
    searched, listed = (
        experiment.subjects[fold.probes[rows]],
        experiment.subjects[fold.gallery[columns]],
    )
    names = np.unique(listed)
    best = np.full((len(searched), len(names)), np.nan, values.dtype)
    for column, name in enumerate(names):
        best[:, column] = np.fmax.reduce(values[:, listed == name], axis=1)
    is_own = searched[:, None] == names
    own, others = np.where(is_own, best, np.nan), np.where(is_own, np.nan, best)
    mated, best_other = (np.fmax.reduce(part, axis=1, initial=np.nan) for part in (own, others))
    same, scored = searched[:, None] == listed, ~np.isnan(values)
    enrolled = int((~np.isnan(best)).any(axis=0).sum())
    ranks = metrics.ranks(mated, others)
    return _Trial(
        searched,
        ranks,
        mated,
        best_other,
        values[same & scored],
        values[~same & scored],
        enrolled,
        int(is_own.any(axis=1).sum()),
    )


def _figures(trials: list[_Trial]) -> Figures:
    ranks, subjects, genuine, impostor = (
        np.concatenate([getattr(trial, name) for trial in trials])
        for name in ("ranks", "subjects", "genuine", "impostor")
    )
    gallery = max(trial.enrolled for trial in trials)
    det = (
        metrics.miss_rates_at(genuine, impostor, DET_RATES)
        if len(genuine) and len(impostor)
        else []
    )
    return Figures(
        rank1=float((ranks == 1).mean()),
        rank1_interval=metrics.subject_interval(ranks == 1, subjects),
        eer=_over_folds(metrics.equal_error_rate, trials),
        d_prime=_over_folds(metrics.d_prime, trials),
        fnmr={
            str(rate): _over_folds(partial(_miss_rate, rate), trials) for rate in FALSE_MATCH_RATES
        },
        open_set={str(rate): _open_set(trials, rate) for rate in FALSE_IDENTIFICATION_RATES},
        probes=len(ranks),
        unscored=int(np.isinf(ranks).sum()),
        gallery=gallery,
        cmc=metrics.cumulative_match(ranks, min(gallery, _CMC_DEPTH)),
        det=det,
    )


def _open_set(trials: list[_Trial], rate: float) -> float | None:
    named = sum(metrics.named_rightly(trial.mated, trial.best_other, rate) for trial in trials)
    known = sum(trial.known for trial in trials)
    return named / known if known else None


def _miss_rate(false_match_rate: float, genuine: np.ndarray, impostor: np.ndarray) -> float:
    return metrics.miss_rates_at(genuine, impostor, [false_match_rate])[0]


def _over_folds(
    metric: Callable[[np.ndarray, np.ndarray], float], trials: list[_Trial]
) -> float | None:
    return _mean(
        [metric(t.genuine, t.impostor) for t in trials if len(t.genuine) and len(t.impostor)]
    )


def _mean(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if values else None
