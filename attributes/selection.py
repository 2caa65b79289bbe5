"""Which faces an annotator should see next."""

from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

_MOST_SUSPECTS = 0.25
# The batch is spread out among this many times as many doubtful faces.
_SHORTLIST = 2


@dataclass(frozen=True)
class Pool:
    """Faces that no person has answered about, one entry each.

    `claims` is 1, 0 or NaN, from keywords. `settled` faces have a table's label, and come last.
    `chances` and `looks` (from `looks_of`) need a model. Doubt goes by the calibrated chance, since
    a rare attribute's score of 0 is still a likely no.
    """

    claims: np.ndarray
    settled: np.ndarray
    suspects: np.ndarray
    chances: np.ndarray | None = None
    looks: np.ndarray | None = None


def looks_of(features: np.ndarray) -> np.ndarray:
    """A few of the features, which is enough to tell which faces are alike."""
    return features[..., ::50].astype(np.float32)


def choose(pool: Pool, count: int, random: np.random.Generator) -> list[int]:
    """Up to `count` entries, the most useful first."""
    shuffled = random.permutation(len(pool.claims))
    open_ = shuffled[~pool.settled[shuffled]]
    if pool.chances is None or pool.looks is None:
        sides = (open_[pool.claims[open_] == side] for side in (1, 0))
        first = [entry for pair in zip_longest(*sides) for entry in pair if entry is not None]
    else:
        suspects, sureness = np.flatnonzero(pool.suspects), np.abs(pool.chances - 0.5)
        worst = suspects[np.argsort(-sureness[suspects])][: int(_MOST_SUSPECTS * count) + 1]
        doubtful = open_[np.argsort(sureness[open_])][: _SHORTLIST * count]
        first = [*worst, *doubtful[_spread_out(pool.looks[doubtful], count)], *suspects]
    return [int(entry) for entry in dict.fromkeys(chain(first, open_, shuffled))][:count]


def _spread_out(looks: np.ndarray, count: int) -> list[int]:
    """The `count` entries that least resemble an earlier one, in their order."""
    if not len(looks):
        return []
    unit = (looks - looks.mean(axis=0)) / (looks.std(axis=0) + 1e-6)
    unit /= np.linalg.norm(unit, axis=1, keepdims=True) + 1e-12
    likeness = np.array([(unit[:row] @ unit[row]).max(initial=-1) for row in range(len(unit))])
    return sorted(np.argsort(likeness, kind="stable")[:count])
