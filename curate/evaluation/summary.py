"""From the folds' scores to the figures of a method. Their names are those of ISO/IEC 19795-1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from curate.common.formatting import count
from curate.evaluation.folds import Experiment, Scores
from curate.evaluation.groups import Rejection, by_quality
from curate.evaluation.trials import Trial, parts, pooled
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

    A rate is None where some fold has too few pairs or probes to set its threshold.

    Attributes
    ----------
    fnmr, fnir
        The false non-match rate by false match rate, and the false negative identification rate
        by false positive identification rate. `open_set` is 1 - `fnir`.
    failure_to_acquire, failure_to_enrol
        The share of probes, and of the gallery's subjects, that gave no score.
    unscored
        The probes that had no face or no enrolled mate. They count as misses.
    gallery
        The most subjects enrolled in a fold.
    det
        The FNMR at each of `DET_RATES`.
    """

    rank1: float
    rank1_interval: tuple[float, float]
    eer: float | None
    d_prime: float | None
    fnmr: dict[str, float | None]
    fnir: dict[str, float | None]
    open_set: dict[str, float | None]
    failure_to_acquire: float
    failure_to_enrol: float
    probes: int
    unscored: int
    gallery: int
    cmc: list[float]
    det: list[float | None]
    by_quality: list[Rejection]


@dataclass(frozen=True)
class MethodResult:
    """`by_gallery` holds rank-1 and EER for each gallery condition, then each probe condition."""

    conditions: dict[str, Figures]
    by_gallery: dict[str, dict[str, dict[str, float | None]]]
    scatter_ratio: float | None
    scatter_between: float | None
    scatter_within: float | None


def conditions_of(experiment: Experiment, role: str) -> dict[str, np.ndarray]:
    """For each condition of the `probes` or of the `gallery`, a mask over all samples."""
    samples = np.concatenate([getattr(fold, role) for fold in experiment.folds])
    names = sorted(set(experiment.conditions[samples].tolist()))
    return {name: experiment.conditions == name for name in names}


def summarise(
    experiment: Experiment, folds: list[Scores], trials: list[Trial], quality: np.ndarray
) -> MethodResult:
    """`quality` is that of each sample."""

    def cell(some: list[Trial]) -> dict[str, float | None]:
        rank1 = float((pooled(some, "ranks") == 1).mean())
        return {"rank1": rank1, "eer": _over_folds(metrics.equal_error_rate, some)}

    scatters = [scores.scatter for scores in folds if scores.scatter and scores.scatter[1] > 0]
    probed = conditions_of(experiment, "probes")
    return MethodResult(
        {name: _figures(parts(trials, probes), quality) for name, probes in probed.items()},
        {
            enrolled: {
                name: cell(parts(trials, probes, gallery)) for name, probes in probed.items()
            }
            for enrolled, gallery in conditions_of(experiment, "gallery").items()
        },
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


def _figures(trials: list[Trial], quality: np.ndarray) -> Figures:
    ranks, genuine, impostor = (pooled(trials, name) for name in ("ranks", "genuine", "impostor"))
    gallery = max(trial.enrolled for trial in trials)
    pairs = sum(trial.impostor_pairs for trial in trials)
    det = (
        metrics.miss_rates_at(genuine, impostor, DET_RATES)
        if len(genuine) and len(impostor)
        else []
    )
    named = {str(rate): _open_set(trials, rate) for rate in FALSE_IDENTIFICATION_RATES}
    return Figures(
        rank1=float((ranks == 1).mean()),
        rank1_interval=metrics.subject_interval(ranks == 1, pooled(trials, "searched")),
        eer=_over_folds(metrics.equal_error_rate, trials),
        d_prime=_over_folds(metrics.d_prime, trials),
        fnmr={str(rate): _fnmr(trials, rate) for rate in FALSE_MATCH_RATES},
        fnir={rate: None if share is None else 1 - share for rate, share in named.items()},
        open_set=named,
        failure_to_acquire=float(pooled(trials, "unacquired").mean()),
        failure_to_enrol=float(
            np.average([t.unenrolled for t in trials], weights=[len({*t.listed}) for t in trials])
        ),
        probes=len(ranks),
        unscored=int(np.isinf(ranks).sum()),
        gallery=gallery,
        cmc=metrics.cumulative_match(ranks, min(gallery, _CMC_DEPTH)),
        det=[
            misses if metrics.supports(pairs, rate) else None
            for rate, misses in zip(DET_RATES, det, strict=False)
        ],
        by_quality=by_quality(trials, quality),
    )


def _open_set(trials: list[Trial], rate: float) -> float | None:
    known = sum(trial.known for trial in trials)
    strangers = min(int(np.isfinite(trial.best_other).sum()) for trial in trials)
    if not (known and metrics.supports(strangers, rate)):
        return None
    return sum(metrics.named_rightly(t.mated, t.best_other, rate) for t in trials) / known


def _fnmr(trials: list[Trial], rate: float) -> float | None:
    if not all(metrics.supports(t.impostor_pairs, rate) for t in trials if t.has_pairs):
        return None
    return _over_folds(partial(_miss_rate, rate), trials)


def _miss_rate(false_match_rate: float, genuine: np.ndarray, impostor: np.ndarray) -> float:
    return metrics.miss_rates_at(genuine, impostor, [false_match_rate])[0]


def _over_folds(
    metric: Callable[[np.ndarray, np.ndarray], float], trials: list[Trial]
) -> float | None:
    return _mean([metric(t.genuine, t.impostor) for t in trials if t.has_pairs])


def _mean(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if values else None
