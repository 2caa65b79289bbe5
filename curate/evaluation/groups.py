"""For whom a method fails: figures for some of the probes, at a threshold that all share."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curate.evaluation.protocol import Row
from curate.evaluation.trials import Trial, parts, pooled
from curate.tables.answers import is_unknown, number_in
from curate.tables.columns import PATH_ALIASES, column_names
from data_manifests.errors import CurateError
from periocular import metrics

# Each fold's threshold is the one that gives this false match rate over all its probes.
SHARED_RATE = 0.01
REJECTED_SHARES = (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_UNKNOWN = "unknown"
_MOST_NUMBERS = 12
# With fewer pairs of one subject, a single miss moves the rate by over ten points.
_FEWEST_MATED = 10
_NAMES = ("subject", "condition", "fold", "session", "pair")


@dataclass(frozen=True)
class Group:
    """One method's figures for the probes that have one value in a column.

    They are searched for in the whole gallery. `fnmr` and `fmr` are taken at the threshold that
    gives all probes together a false match rate of 1%, and are None with too few pairs for that.
    """

    column: str
    group: str
    method: str
    subjects: int
    probes: int
    rank1: float
    rank1_interval: tuple[float, float]
    fnmr: float | None
    fmr: float | None
    failure_to_acquire: float


@dataclass(frozen=True)
class Rejection:
    """The errors that remain once the share `rejected` of probes, the worst in quality, is gone.

    `fnmr` is taken at the threshold that gave a false match rate of 1% before any was rejected.
    """

    rejected: float
    rank1_error: float
    fnmr: float | None


def labels_by(rows: list[Row], headings: Sequence[str]) -> dict[str, np.ndarray]:
    """For each of these columns, each row's group."""
    labels = {}
    for heading in headings:
        (column,) = column_names([heading], {})
        column = column if column in rows[0].cells else PATH_ALIASES.get(column, column)
        if column not in rows[0].cells:
            known = ", ".join(name for name in rows[0].cells if name != "path")
            raise CurateError(f"The protocol has no column {heading!r}. Choose from {known}.")
        labels[column] = np.array(_labels(rows, column))
    return labels


def _labels(rows: list[Row], column: str) -> list[str]:
    if column in _NAMES:
        return [row.cells[column] or _UNKNOWN for row in rows]
    spellings: dict[str, str] = {}
    cells = [
        None if is_unknown(cell) else spellings.setdefault(cell.casefold(), cell)
        for cell in (row.cells[column] for row in rows)
    ]
    # What is true of a person is often written on only one of their rows.
    of_subject: dict[str, set[str | None]] = defaultdict(set)
    for row, cell in zip(rows, cells, strict=True):
        of_subject[row.portrait.subject] |= {cell} - {None}
    if all(len(values) <= 1 for values in of_subject.values()):
        cells = [next(iter(of_subject[row.portrait.subject]), None) for row in rows]
    numbers = {cell: n for cell in spellings.values() if (n := number_in(cell)) is not None}
    if numbers and len(numbers) == len(spellings):
        spellings = _ranges(numbers, [numbers[cell] for cell in cells if cell])
        return [spellings[cell] if cell else _UNKNOWN for cell in cells]
    return [cell or _UNKNOWN for cell in cells]


def _ranges(numbers: dict[str, float], values: list[float]) -> dict[str, str]:
    """A group for each number or, if there are many, for each quarter of the `values`."""
    if len(set(values)) <= _MOST_NUMBERS:
        return {cell: f"{number:.15g}" for cell, number in numbers.items()}
    edges, sample = np.quantile(values, (0.25, 0.5, 0.75)), np.array(values)
    quarters = np.searchsorted(edges, sample)
    names = {
        q: f"{sample[quarters == q].min():g} to {sample[quarters == q].max():g}"
        for q in {*quarters}
    }
    return {cell: names[np.searchsorted(edges, number)] for cell, number in numbers.items()}


def by_group(method: str, trials: list[Trial], labels: dict[str, np.ndarray]) -> list[Group]:
    probes, groups = pooled(trials, "probes"), []
    counts = _errors(trials) if labels else None
    for column, own in labels.items():
        for name in sorted(set(own[probes].tolist()), key=_order):
            some = parts(trials, own == name)
            hits, subjects = pooled(some, "ranks") == 1, pooled(some, "searched")
            groups.append(
                Group(
                    column,
                    name,
                    method,
                    len(set(subjects)),
                    len(hits),
                    float(hits.mean()),
                    metrics.subject_interval(hits, subjects),
                    *_rates(counts, own[probes] == name),
                    float(pooled(some, "unacquired").mean()),
                )
            )
    return groups


def by_quality(trials: list[Trial], quality: np.ndarray) -> list[Rejection]:
    """The error-versus-discard curve. `quality` is that of each sample."""
    own, counts = quality[pooled(trials, "probes")], _errors(trials)
    order, misses = np.argsort(own, kind="stable"), pooled(trials, "ranks") > 1
    kept = (order[gone:] for gone in sorted({int(len(own) * share) for share in REJECTED_SHARES}))
    return [
        Rejection(1 - len(rows) / len(own), float(misses[rows].mean()), _rates(counts, rows)[0])
        for rows in kept
    ]


def _errors(trials: list[Trial]) -> np.ndarray | None:
    """(probes, 4): false non-matches, mated pairs, false matches and non-mated pairs."""
    counts = []
    for trial in trials:
        scored = ~np.isnan(trial.values)
        if scored.any() and not metrics.supports(trial.impostor_pairs, SHARED_RATE):
            return None
        passed = trial.values > metrics.threshold_at(trial.impostor, SHARED_RATE)
        mated, others = scored & trial.is_mate, scored & ~trial.is_mate
        counts.append(np.sum([mated & ~passed, mated, others & passed, others], axis=2).T)
    return np.concatenate(counts)


def _rates(counts: np.ndarray | None, rows: np.ndarray) -> tuple[float | None, float | None]:
    if counts is None:
        return None, None
    misses, mated, matches, others = counts[rows].sum(axis=0).tolist()
    fmr = matches / others if metrics.supports(others, SHARED_RATE) else None
    return misses / mated if mated >= _FEWEST_MATED else None, fmr


def _order(name: str) -> tuple[bool, float, str]:
    return name == _UNKNOWN, number_in(name.partition(" to ")[0]) or 0, name.casefold()
