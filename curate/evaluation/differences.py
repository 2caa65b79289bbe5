"""Whether one method is really better than another, judged on the same subjects."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from curate.evaluation.trials import Trial, parts, pooled
from periocular import metrics

_RESAMPLES = 2000


@dataclass(frozen=True)
class Difference:
    """The figures of `method` less those of `against`, with 95% intervals by subject.

    `wins` are the probes that only `method` ranks first, and `losses` those that only `against`
    does. `p_value` is that of rank-1, with no allowance for making many comparisons.
    """

    method: str
    against: str
    condition: str
    rank1: float
    rank1_interval: tuple[float, float]
    p_value: float
    wins: int
    losses: int
    eer: float | None
    eer_interval: tuple[float, float] | None


def differences(
    methods: dict[str, list[Trial]], conditions: dict[str, np.ndarray]
) -> list[Difference]:
    """For each condition, each method against each later one."""
    found = []
    for condition, probes in conditions.items() if len(methods) > 1 else ():
        hits, errors = {}, {}
        for name, trials in methods.items():
            some = parts(trials, probes)
            hits[name], errors[name] = pooled(some, "ranks") == 1, _equal_error_rates(some)
        subjects = pooled(some, "searched")
        for first, second in combinations(methods, 2):
            gains = hits[first].astype(int) - hits[second]
            found.append(
                Difference(
                    first,
                    second,
                    condition,
                    float(gains.mean()),
                    *metrics.paired_interval(gains, subjects),
                    int((gains > 0).sum()),
                    int((gains < 0).sum()),
                    *_eer_difference(errors[first], errors[second]),
                )
            )
    return found


def _equal_error_rates(trials: list[Trial]) -> np.ndarray | None:
    """The mean EER of the folds: first as it is, then for each resample of the probes' subjects.

    The seed depends only on the fold, so every method gets the same resamples.
    """
    rates = []
    for fold, trial in enumerate(trials):
        if trial.has_pairs:
            names, members = np.unique(trial.searched, return_inverse=True)
            shares = np.full(len(names), 1 / len(names))
            weights = np.random.default_rng(fold).multinomial(len(names), shares, _RESAMPLES)
            resampled = metrics.resampled_eers(trial.values, trial.is_mate, members, weights)
            observed = metrics.equal_error_rate(trial.genuine, trial.impostor)
            rates.append(np.r_[observed, resampled])
    return np.ma.masked_invalid(rates).mean(axis=0).filled(np.nan) if rates else None


def _eer_difference(
    first: np.ndarray | None, second: np.ndarray | None
) -> tuple[float | None, tuple[float, float] | None]:
    if first is None or second is None:
        return None, None
    gaps = first - second
    low, high = np.nanpercentile(gaps[1:], (2.5, 97.5)).tolist()
    return float(gaps[0]), (low, high)
