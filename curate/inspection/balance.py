"""How each label is spread over the splits and groups, and which labels go together."""

from itertools import combinations

import numpy as np
from scipy.special import chdtrc

from curate.corpus.demographics import GROUPS
from curate.corpus.splits import SPLITS
from curate.inspection.files import File
from curate.inspection.results import Balance, Proxy, Tally
from data_manifests.attributes import Catalogue

# Many labels are tested at once, so each test must be strict.
_BY_CHANCE = 0.001
# How many times the odds of a yes must differ between two splits, and how strong a tie must be.
_UNEVEN_ODDS, _TIED = 1.5, 0.4

# By attribute, each file's label: 1, 0 or NaN.
Columns = dict[str, np.ndarray]


def label_columns(files: list[File], catalogue: Catalogue) -> Columns:
    """Of the attributes that have any label."""
    columns = {name: np.array([file.label(name) for file in files], float) for name in catalogue}
    return {name: column for name, column in columns.items() if not np.isnan(column).all()}


def distinct(columns: Columns, catalogue: Catalogue) -> Columns:
    """Less those that only mirror another, as `female` may mirror `male`."""
    kept: set[str] = set()
    for name in sorted(columns, key=lambda name: np.isnan(columns[name]).sum()):
        known, opposites = ~np.isnan(columns[name]), catalogue.excluded_by(name) & kept
        if not any((columns[name] == 1 - columns[other])[known].all() for other in opposites):
            kept.add(name)
    return {name: column for name, column in columns.items() if name in kept}


def find_balance(files: list[File], columns: Columns, catalogue: Catalogue) -> dict[str, Balance]:
    masks = {split: np.array([split in file.splits for file in files]) for split in SPLITS}
    groups, balance = _groups(columns, catalogue), {}
    for name, column in distinct(columns, catalogue).items():
        related = {name, *catalogue.excluded_by(name)}
        by_split = {split: _tally(column[mask]) for split, mask in masks.items() if mask.any()}
        by_group = {
            g: _tally(column[mask]) for g, (of, mask) in groups.items() if of not in related
        }
        uneven = any(_differ(*pair) for pair in combinations(by_split.values(), 2))
        balance[name] = Balance(_tally(column), by_split, by_group, uneven)
    return balance


def find_proxies(columns: Columns, catalogue: Catalogue) -> list[Proxy]:
    """The strongest first. Labels that exclude each other by definition are no finding."""
    own, proxies = distinct(columns, catalogue), []
    # "Makeup, among men" reads better than "men, among those in makeup".
    for other, name in combinations(sorted(own, key=lambda name: name not in GROUPS), 2):
        among_yes, among_no = (_tally(own[name][own[other] == side]) for side in (1, 0))
        correlation, chance = _tie(among_yes, among_no)
        is_tied = abs(correlation) >= _TIED and chance < _BY_CHANCE
        if is_tied and name not in catalogue.excluded_by(other):
            proxies.append(
                Proxy(name, other, correlation, among_yes.share or 0, among_no.share or 0)
            )
    return sorted(proxies, key=lambda proxy: -abs(proxy.correlation))


def _groups(columns: Columns, catalogue: Catalogue) -> dict[str, tuple[str, np.ndarray]]:
    """Each group's attribute and files. Where no label names the others, they are "not" it."""
    named = [name for name in GROUPS if name in columns and (columns[name] == 1).any()]
    groups = {}
    for name in named:
        groups[name] = name, columns[name] == 1
        if catalogue.excluded_by(name).isdisjoint(named) and (columns[name] == 0).any():
            groups[f"not {name}"] = name, columns[name] == 0
    return groups


def _tally(labels: np.ndarray) -> Tally:
    return Tally(int((labels == 1).sum()), int((labels == 0).sum()), int(np.isnan(labels).sum()))


def _tie(first: Tally, second: Tally) -> tuple[float, float]:
    """The phi coefficient of a 2x2 table, and its p-value by chi-square with Yates's correction."""
    a, b, c, d = first.yes, first.no, second.yes, second.no
    total, margins = a + b + c + d, (a + b) * (c + d) * (a + c) * (b + d)
    if not margins:
        return 0.0, 1.0
    statistic = total * max(abs(a * d - b * c) - total / 2, 0) ** 2 / margins
    return (a * d - b * c) / margins**0.5, float(chdtrc(1, statistic))


def _differ(first: Tally, second: Tally) -> bool:
    low, high = sorted((first.yes * second.no, first.no * second.yes))
    return high >= _UNEVEN_ODDS * low and _tie(first, second)[1] < _BY_CHANCE
