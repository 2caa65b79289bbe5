"""Photographs and subjects that cross the splits, and copies that disagree."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

from scipy.cluster.hierarchy import DisjointSet

from curate.common.names import loose_key, subject_key
from curate.corpus.splits import SPLITS
from curate.inspection.files import File
from curate.inspection.results import Conflict, Leak
from data_manifests.attributes import Catalogue


def grouped(files: list[File], keys: Callable[[File], Iterable[Hashable]]) -> dict[Any, list[File]]:
    groups = defaultdict(list)
    for file in files:
        for key in keys(file):
            groups[key].append(file)
    return groups


def subjects_of(file: File) -> set[str]:
    """As in the corpus's splits, 7 and 007 may be one person."""
    return set(map(loose_key, file.subjects))


def versions(files: list[File]) -> list[list[File]]:
    """The files of each photograph."""
    return list(grouped(files, lambda file: [file.original]).values())


def find_leaks(files: list[File]) -> list[Leak]:
    groups: list[tuple[str, str | None, list[File]]] = [
        ("copies", None, g) for g in versions(files)
    ]
    for key, group in grouped(files, subjects_of).items():
        name = min(name for name in group[0].subjects if loose_key(name) == key)
        groups.append(("subject", name, group))
    leaks = []
    for kind, subject, group in groups:
        places = sorted((SPLITS.index(split), f.source) for f in group for split in f.splits)
        if places and places[0][0] != places[-1][0]:
            sources, splits = [source for _, source in places], [SPLITS[n] for n, _ in places]
            leaks.append(Leak(kind, sources, splits, subject))
    return leaks


def people(files: list[File]) -> dict[str, int]:
    """By source, a number that is the same for the files that must stay in one split."""
    together = DisjointSet(range(len(files)))
    first: dict[object, int] = {}
    for number, file in enumerate(files):
        for key in ((file.original,), *subjects_of(file)):
            together.merge(first.setdefault(key, number), number)
    return {file.source: together[number] for number, file in enumerate(files)}


def mended_splits(files: list[File]) -> dict[str, str]:
    """Splits with no leak. Where two meet the earlier of `SPLITS` wins, as in the corpus."""
    person, given = people(files), defaultdict[int, set[str]](set)
    for file in files:
        given[person[file.source]] |= file.splits
    return {f.source: min(given[person[f.source]], key=SPLITS.index) for f in files if f.splits}


def find_conflicts(files: list[File], catalogue: Catalogue) -> list[Conflict]:
    """A retouched version may rightly have other labels, but not another subject."""
    conflicts = []
    for group in versions(files):
        if len({subject_key(name) for file in group for name in file.subjects}) > 1:
            conflicts.append(_conflict("subject", group, lambda file, _: file.subjects))
        for copies in grouped(group, lambda file: [file.photo]).values():
            conflicts += _of_labels(copies, catalogue)
    return conflicts


def _of_labels(copies: list[File], catalogue: Catalogue) -> Iterator[Conflict]:
    implied: set[str] = set()
    for name in catalogue:
        values = {value for file in copies for value in file.values.get(name, ())}
        if len(values) > 1 and name not in implied:  # One on `male` is one on `female` too.
            implied |= catalogue.excluded_by(name)
            yield _conflict(name, copies, lambda file, name: file.values.get(name, ()))


def _conflict(name: str, group: list[File], values: Callable[[File, str], Iterable]) -> Conflict:
    said = [(file.source, value) for file in group for value in sorted(values(file, name))]
    return Conflict(name, [source for source, _ in said], [value for _, value in said])
