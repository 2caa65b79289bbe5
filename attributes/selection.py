"""Which faces an annotator should see next."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

# At most this share of a batch goes to labels that the model doubts, unless nothing else is left.
_MOST_SUSPECTS = 0.25
# The batch is picked, for variety, from this many times as many doubtful faces.
_SHORTLIST = 2


@dataclass(frozen=True)
class Pool:
    """Faces that no person has answered about. Each array has one entry a face.

    Attributes
    ----------
    claims
        What keywords or a table say: 1, 0 or NaN.
    settled
        Whether a table labels the face. Such faces come last.
    suspects
        Whether training found its label likely to be wrong.
    chances, looks
        With a model: its probability, and `looks_of` the face's features. Doubt goes by the
        probability and not the score, since for a rare attribute a score of 0 is still a likely no.
    measures
        Without a model: the attribute's built-in measure, if it has one.
    """

    claims: np.ndarray
    settled: np.ndarray
    suspects: np.ndarray
    chances: np.ndarray | None = None
    looks: np.ndarray | None = None
    measures: np.ndarray | None = None


def looks_of(features: np.ndarray) -> np.ndarray:
    """A few of the features, which is enough to tell which faces are alike."""
    return features[..., ::50].astype(np.float32)


def choose(pool: Pool, count: int, random: np.random.Generator) -> list[int]:
    """Up to `count` entries, the most useful first."""
    shuffled = random.permutation(len(pool.claims))
    unsettled = shuffled[~pool.settled[shuffled]]
    if pool.chances is not None and pool.looks is not None:
        suspects, sureness = np.flatnonzero(pool.suspects), np.abs(pool.chances - 0.5)
        worst = suspects[np.argsort(-sureness[suspects])][: int(_MOST_SUSPECTS * count) + 1]
        doubtful = unsettled[np.argsort(sureness[unsettled])][: _SHORTLIST * count]
        first = [*worst, *doubtful[_spread_out(pool.looks[doubtful], count)], *suspects]
    elif pool.measures is not None:
        order = unsettled[_favouring_high(pool.measures[unsettled], count, random)]
        claims = pool.claims[order]
        first = _in_turn(order[claims == 1], order[claims == 0], order[np.isnan(claims)])
    else:
        first = _in_turn(*(unsettled[pool.claims[unsettled] == side] for side in (1, 0)))
    return [int(entry) for entry in dict.fromkeys(chain(first, unsettled, shuffled))][:count]


def choose_together(pools: Sequence[Pool], count: int, random: np.random.Generator) -> list[int]:
    """As `choose`, for faces that are asked about several attributes. Each has a pool of them."""
    picks = _in_turn(*(np.array(choose(pool, count, random), int) for pool in pools))
    return [int(entry) for entry in dict.fromkeys(picks)][:count]


def _favouring_high(measures: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """A random order in which the face of rank r is drawn in proportion to 1 / (r + count).

    The best faces alone would give hardly any negatives, and only the positives that the measure
    already knows. This way most come from near the top, and the rest from all the way down.
    """
    ranked = np.argsort(-measures, kind="stable")
    waits = random.standard_exponential(len(ranked)) * (np.arange(len(ranked)) + max(count, 1))
    return ranked[np.argsort(waits)]


def _in_turn(*queues: np.ndarray) -> list[int]:
    return [entry for turn in zip_longest(*queues) for entry in turn if entry is not None]


def _spread_out(looks: np.ndarray, count: int) -> list[int]:
    """The `count` entries that least resemble an earlier one, in their order."""
    if not len(looks):
        return []
    unit = (looks - looks.mean(axis=0)) / (looks.std(axis=0) + 1e-6)
    unit /= np.linalg.norm(unit, axis=1, keepdims=True) + 1e-12
    likeness = np.array([(unit[:row] @ unit[row]).max(initial=-1) for row in range(len(unit))])
    return sorted(np.argsort(likeness, kind="stable")[:count])
