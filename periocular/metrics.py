"""Error rates of identification and verification. Higher scores are closer matches."""

from collections.abc import Iterable

import numpy as np

_MISSES_TO_TRUST = 20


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
    strangers = np.sort(best_other[~np.isnan(best_other)])[::-1]
    threshold = (
        strangers[int(false_identification_rate * len(strangers))] if len(strangers) else np.inf
    )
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


def scatter(templates: np.ndarray, subjects: np.ndarray) -> tuple[float, float]:
    """The first paper's Table 3: the traces of the between-class and the within-class scatter."""
    members = np.unique(subjects, return_inverse=True)[1]
    means = np.array([templates[members == k].mean(axis=0) for k in range(members.max() + 1)])
    within = ((templates - means[members]) ** 2).sum()
    between = np.bincount(members) @ ((means - templates.mean(axis=0)) ** 2).sum(axis=1)
    return float(between), float(within)
