"""The table with a row for each probe."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from curate.evaluation.protocol import Row
from curate.evaluation.trials import Trial, pooled
from curate.tables.cells import write_csv

# Each method has these columns. The last three are about one photo, and go when it does.
_OF_METHOD = ("rank", "mated_score", "rival_photo", "rival_subject", "rival_score")


@dataclass(frozen=True)
class Outcomes:
    """For each probe: its sample's number, its rank, and its best mate and best rival.

    `mates` and `rivals` are numbers of samples too, or -1.
    """

    probes: np.ndarray
    ranks: np.ndarray
    mates: np.ndarray
    mated_scores: np.ndarray
    rivals: np.ndarray
    rival_scores: np.ndarray

    @classmethod
    def of(cls, trials: list[Trial]) -> "Outcomes":
        mates, rivals = (np.concatenate([t.closest(own) for t in trials]) for own in (True, False))
        probes, ranks, mated, best_other = (
            pooled(trials, name) for name in ("probes", "ranks", "mated", "best_other")
        )
        return cls(probes, ranks, mates, mated, rivals, best_other)


def probe_table(
    rows: list[Row], about: Mapping[str, np.ndarray], methods: Mapping[str, Outcomes]
) -> bytes:
    """`about` holds further columns, with a value for each of the samples' first `rows`."""
    probes = next(iter(methods.values())).probes

    def number(value: float) -> float | None:
        return float(f"{value:.8g}") if np.isfinite(value) else None

    def of_method(own: Outcomes, place: int) -> list[object]:
        rank, rival = own.ranks[place], rows[own.rivals[place]].portrait
        return [
            int(rank) if np.isfinite(rank) else None,
            number(own.mated_scores[place]),
            *([rival.photo.name, rival.subject] if own.rivals[place] >= 0 else [None, None]),
            number(own.rival_scores[place]),
        ]

    first = ("subject", "condition", "fold")
    more = {name: values.tolist() for name, values in about.items() if name not in first}
    header = ["probe", *first, *more, *(f"{name} {c}" for name in methods for c in _OF_METHOD)]
    table = (
        [
            rows[probe].portrait.photo.name,
            *(rows[probe].cells[name] for name in first),
            *(values[probe] for values in more.values()),
            *(cell for own in methods.values() for cell in of_method(own, place)),
        ]
        for place, probe in enumerate(probes)
    )
    return write_csv(header, table)
