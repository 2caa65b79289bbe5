"""Which records a view of the page lists, in what order, and how many there are."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from curate.browser.columns import CATEGORIES, Columns
from curate.browser.rankings import Rankings
from curate.common.bars import Cause
from curate.corpus.records import VALUES
from curate.workspace import Workspace

PAGE = 120
_LAST = np.finfo(float).max

# A sort key and a rowid: the end of one page, after which the next begins.
Cursor = tuple[float, int]


class Filters(BaseModel):
    """Conditions that must all hold, and an order. They mean what they do in `list_records`.

    The views of duplicates, errors, held and marked faces each imply a status. `attribute` is also
    the one whose errors are listed. `rank` is an attribute to order by, in place of `sort`.
    """

    view: Literal["faces", "duplicates", "errors", "held", "marked"] = "faces"
    status: Literal["kept", "duplicate", "held", "rejected", "failed"] | None = None
    reason: str | None = None
    query: str | None = None
    split: Literal["train", "val", "test", "none"] | None = None
    text: str | None = None
    attribute: str | None = None
    value: Literal["yes", "no", "unknown", "disputed"] | None = None
    origin: Literal["keyword", "table", "annotator", "correction"] | None = None
    sort: Literal["added", "quality", "sharpness", "size", "turn"] = "added"
    rank: str | None = None
    descending: bool = False

    def but(self, **changes: Any) -> "Filters":
        return self.model_copy(update=changes)


class Listing:
    """Safe to share between threads."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._columns, self._lock = Columns(workspace), threading.Lock()
        self.rankings = Rankings(workspace)

    def page(
        self, filters: Filters, after: Cursor | None = None, most: int | None = PAGE
    ) -> tuple[list[str], Cursor | None]:
        """Record ids, and the cursor of the next page if there is one.

        A cursor is a place in the order and not a count, so that no record is skipped or repeated
        when earlier ones come or go.
        """
        with self._current() as columns:
            rows = np.flatnonzero(self._matching(filters))
            keys = self._keys(filters, rows)
            if after:
                later = (keys > after[0]) | ((keys == after[0]) & (rows > after[1]))
                rows, keys = rows[later], keys[later]
            chosen = _smallest(keys, most or len(keys))
            ids = columns.ids.at(rows[chosen]).astype(str).tolist()
        if len(chosen) == len(rows):
            return ids, None
        return ids, (float(keys[chosen[-1]]), int(rows[chosen[-1]]))

    def counts(self, filters: Filters) -> dict[str, Any]:
        """The matches, and how many there would be for each other choice of each filter."""
        with self._current() as columns:
            counts: dict[str, Any] = {"total": self._count(filters)}
            for name, column in columns.categories.items():
                # A reason implies a status, so the page sets the two together.
                freed = ("status", "reason") if name in ("status", "reason") else (name,)
                matching = self._matching(filters.but(**dict.fromkeys(freed)))
                counts[name] = column.counts(column.first(columns.size)[matching])
                counts[name].pop(None, None)
            if filters.attribute:
                counts["value"] = {value: self._count(filters.but(value=value)) for value in VALUES}
            errors = {
                name: self._count(Filters(view="errors", attribute=name))
                for name in self._doubted()
            }
            counts["errors"] = {name: number for name, number in errors.items() if number}
            counts["views"] = {
                "faces": self._count(Filters()),
                "duplicates": self._count(Filters(view="duplicates")),
                "errors": sum(errors.values()),
                "held": self._count(Filters(view="held")),
                "marked": self._count(Filters(view="marked")),
            }
            return counts

    def kept_faces(self) -> np.ndarray:
        with self._current() as columns:
            return columns.face.first(columns.size)[columns.having("status", "kept")]

    def catch_up(self) -> None:
        with self._current():
            pass

    @contextmanager
    def _current(self) -> Iterator[Columns]:
        with self._lock:
            self._columns.catch_up()
            yield self._columns

    def _count(self, filters: Filters) -> int:
        return int(np.count_nonzero(self._matching(filters)))

    def _doubted(self) -> list[str]:
        """A likely error gives away a prediction, so sensitive attributes never have any."""
        catalogue = self._workspace.catalogue
        return [n for n in catalogue if n in self._columns.doubts and not catalogue[n].sensitive]

    def _matching(self, filters: Filters) -> np.ndarray:
        columns = self._columns
        faces = columns.face.first(columns.size)
        matching = self._in_view(filters, faces)
        for name in CATEGORIES:
            if wanted := getattr(filters, name):
                matching &= columns.having(name, wanted)
        if filters.value or filters.origin:
            matching &= self._labelled(filters, faces)
        if filters.text:
            found = columns.holding(filters.text)
            # A group is listed under its kept picture, and is found by any of its names.
            matching &= np.isin(faces, faces[found]) if filters.view == "duplicates" else found
        return matching

    def _in_view(self, filters: Filters, faces: np.ndarray) -> np.ndarray:
        columns = self._columns
        if filters.view == "duplicates":
            has_copies = np.zeros(faces.max(initial=0) + 1, bool)
            has_copies[faces[columns.having("status", "duplicate")]] = True
            return columns.having("status", "kept") & has_copies.take(faces)
        if filters.view == "errors":
            if filters.attribute not in self._doubted():
                return np.zeros(columns.size, bool)
            doubts = columns.doubts[str(filters.attribute)].at(faces)
            return columns.having("status", "kept") & ~np.isnan(doubts)
        if filters.view == "held":
            return columns.having("status", "held")
        if filters.view == "marked":
            return columns.having("reason", Cause.MARKED)
        return ~columns.having("status", None)

    def _labelled(self, filters: Filters, faces: np.ndarray) -> np.ndarray:
        names = [filters.attribute] if filters.attribute else list(self._workspace.catalogue)
        labels = [self._columns.labels[name] for name in names if name in self._columns.labels]

        def any_label(test: Callable[[int | None, str | None, bool], bool]) -> np.ndarray:
            images = faces.max(initial=0) + 1
            found = np.zeros(images, bool)
            for column in labels:
                found |= column.meeting(column.first(images), lambda label: test(*label))
            return found.take(faces)

        def is_wanted(value: int | None, origin: str | None, disputed: bool) -> bool:
            states = {"yes": value == 1, "no": value == 0, "disputed": bool(disputed)}
            return states.get(str(filters.value), True) and filters.origin in (None, origin)

        if filters.value != "unknown":
            return any_label(is_wanted)
        unknown = ~any_label(lambda value, origin, disputed: value is not None)
        return unknown & any_label(is_wanted) if filters.origin else unknown

    def _keys(self, filters: Filters, rows: np.ndarray) -> np.ndarray:
        """Smallest first. Records that have no such value come last, in either direction."""
        columns = self._columns
        if filters.view == "errors" and len(rows):
            return -columns.doubts[str(filters.attribute)].at(columns.face.at(rows))
        if filters.view == "held":  # One that the screen does not doubt comes first.
            return np.nan_to_num(-columns.measures["maturity"].at(rows), nan=-_LAST)
        if filters.rank:
            values = self.rankings.scores(filters.rank, columns.face.at(rows))
        elif filters.sort == "added":
            values = rows.astype(float)
        else:
            values = columns.measures[filters.sort].at(rows)
        return np.fmin(-values if filters.descending else values, _LAST)


def _smallest(keys: np.ndarray, count: int) -> np.ndarray:
    """The places of the smallest keys, in order, with ties in the order of their places."""
    places = np.arange(len(keys))
    if count < len(keys):
        places = np.flatnonzero(keys <= np.partition(keys, count - 1)[count - 1])
    return places[np.argsort(keys[places], kind="stable")[:count]]
