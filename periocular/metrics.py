"""Error rates of identification and verification. Higher scores are closer matches."""

from collections.abc import Iterable

import numpy as np

_MISSES_TO_TRUST = 20
_MOST_THRESHOLDS = 500


def supports(trials: int, rate: float) -> bool:
    """Whether a rate can be told from so many trials. With fewer, even one error exceeds it."""
    return trials * rate >= 1 - 1e-9


def threshold_at(impostor: np.ndarray, rate: float) -> float:
    """The lowest threshold that at most this share of the scores lie above."""
    return np.sort(impostor)[-1 - int(rate * len(impostor) + 1e-9)] if len(impostor) else np.inf


def error_curve(genuine: np.ndarray, impostor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False match and false non-match rates at each threshold, from the strictest down."""
    thresholds = np.append(np.inf, np.unique(np.concatenate([genuine, impostor]))[::-1])
    false_matches = 1 - np.searchsorted(np.sort(impostor), thresholds) / len(impostor)
    return false_matches, np.searchsorted(np.sort(genuine), thresholds) / len(genuine)


def equal_error_rate(genuine: np.ndarray, impostor: np.ndarray) -> float:
    """Where the two error rates cross, interpolating between thresholds."""
    false_matches, misses = error_curve(genuine, impostor)
    return float(np.interp(0, false_matches - misses, false_matches))


def miss_rates_at(
    genuine: np.ndarray, impostor: np.ndarray, false_match_rates: Iterable[float]
) -> list[float]:
    """For each limit, the lowest false non-match rate whose false match rate is within it."""
    false_matches, misses = error_curve(genuine, impostor)
    limits = np.fromiter(false_match_rates, float) + 1e-12
    return misses[np.searchsorted(false_matches, limits) - 1].tolist()


def d_prime(genuine: np.ndarray, impostor: np.ndarray) -> float:
    spread = np.sqrt((genuine.var() + impostor.var()) / 2)
    return float(abs(genuine.mean() - impostor.mean()) / spread) if spread else 0.0


def ranks(mated: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Each probe's rank, from its own subject's score and the other subjects' (probes, subjects).

    A tie counts against the probe, and one with no mated score has rank infinity.
    """
    return np.where(np.isnan(mated), np.inf, 1 + (others >= mated[:, None]).sum(axis=1))


def cumulative_match(probe_ranks: np.ndarray, depth: int) -> list[float]:
    return [float((probe_ranks <= rank).mean()) for rank in range(1, depth + 1)]


def named_rightly(
    mated: np.ndarray, best_other: np.ndarray, false_identification_rate: float
) -> int:
    """The probes that get their name, at a threshold that names at most this share of strangers.

    Each probe stands in for a stranger too, by leaving its own subject out of the gallery.
    """
    threshold = threshold_at(best_other[~np.isnan(best_other)], false_identification_rate)
    return int(((mated > threshold) & ~(best_other >= mated)).sum())


def subject_interval(hits: np.ndarray, subjects: np.ndarray) -> tuple[float, float]:
    """A 95% interval for the mean of `hits`, allowing that a subject's probes go together.

    It is Clopper and Pearson's, on Korn and Graubard's effective number of probes. That number lies
    between the subjects and the probes, and depends on how much the subjects differ. A few misses
    cannot show how much, so they count as going together until there are more.
    """
    from scipy.special import betaincinv

    members = np.unique(subjects, return_inverse=True)[1]
    right, total = np.bincount(members, hits), np.bincount(members)
    rate = float(hits.mean())
    # How many times the variance is that of independent probes: at most, and as seen.
    most = (total**2).sum() / len(hits)
    rarer = min(hits.sum(), len(hits) - hits.sum())
    seen = ((right - rate * total) ** 2).sum() / (len(hits) * rate * (1 - rate)) if rarer else most
    trust = rarer / (rarer + _MISSES_TO_TRUST)
    count = len(hits) / np.clip(trust * seen + (1 - trust) * most, 1, most)
    low = betaincinv(count * rate, count * (1 - rate) + 1, 0.025) if rate > 0 else 0
    high = betaincinv(count * rate + 1, count * (1 - rate), 0.975) if rate < 1 else 1
    return float(low), float(high)


def paired_interval(gains: np.ndarray, subjects: np.ndarray) -> tuple[tuple[float, float], float]:
    """A 95% interval for the mean of `gains`, which are 1, 0 or -1, and the p-value of its being 0.

    The variance is the cluster-robust one, by subject. As Bonett and Price do, it counts one more
    gain and one more loss, or two methods that agree on a few probes would seem surely equal.
    """
    from scipy.special import stdtr, stdtrit

    members = np.unique(subjects, return_inverse=True)[1]
    people, mean = members.max() + 1, gains.mean()
    if people < 2:
        return (-1.0, 1.0), 1.0
    residuals = np.bincount(members, gains - mean)
    error = np.sqrt(people / (people - 1) * (residuals**2).sum() + 2) / len(gains)
    low, high = np.clip(mean + stdtrit(people - 1, [0.025, 0.975]) * error, -1, 1).tolist()
    return (low, high), float(2 * stdtr(people - 1, -abs(mean) / error))


def resampled_eers(
    scores: np.ndarray, is_mate: np.ndarray, members: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The EER for each row of `weights`, which says how often each subject's probes are counted.

    `scores` and `is_mate` are (probes, gallery), and `members` gives each probe's subject. A row
    that leaves no pair of one kind gives NaN.
    """
    scored = ~np.isnan(scores)
    # The rate of misses changes only at a genuine score, so thresholds on both sides of each
    # find the crossing exactly.
    steps = np.unique(scores[scored & is_mate])
    steps = steps[:: -(-len(steps) // _MOST_THRESHOLDS)]
    thresholds = np.r_[-np.inf, np.c_[steps, np.nextafter(steps, np.inf)].ravel(), np.inf]

    def share_below(pairs: np.ndarray) -> np.ndarray:
        places = np.searchsorted(thresholds, scores[pairs], side="right")
        cells = members[np.nonzero(pairs)[0]] * len(thresholds) + places
        counts = np.bincount(cells, minlength=weights.shape[1] * len(thresholds))
        below = weights.astype(float) @ counts.reshape(-1, len(thresholds)).cumsum(
            axis=1, dtype=float
        )
        return below / np.where(below[:, -1:], below[:, -1:], np.nan)

    misses, false_matches = share_below(scored & is_mate), 1 - share_below(scored & ~is_mate)
    pairs = zip(misses, false_matches, strict=True)
    found = np.array([np.interp(0, missed - matched, missed) for missed, matched in pairs])
    return np.where(np.isnan(false_matches[:, 0]), np.nan, found)


def scatter(templates: np.ndarray, subjects: np.ndarray) -> tuple[float, float]:
    """The first paper's Table 3: the traces of the between-class and the within-class scatter."""
    members = np.unique(subjects, return_inverse=True)[1]
    means = np.array([templates[members == k].mean(axis=0) for k in range(members.max() + 1)])
    within = ((templates - means[members]) ** 2).sum()
    between = np.bincount(members) @ ((means - templates.mean(axis=0)) ** 2).sum(axis=1)
    return float(between), float(within)
