"""What the page filters and sorts by, held in memory as one array for each column.

No set of SQL indexes serves every mix of filters and sorts, and a ranking is not in SQL at all.
Arrays serve them all in under a millisecond. They follow the database's log of changes, so a
page that comes after an edit, or during a crawl, reads only the rows that changed.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from attributes.models import AttributeModels
from curate.classifiers.audit import doubted_labels
from curate.classifiers.saved import load_attribute_models
from curate.db.browsing import Changes, Version
from curate.workspace import Workspace
from data_manifests.errors import CurateError

CATEGORIES = ("status", "reason", "query", "split")
MEASURES = ("quality", "sharpness", "size", "turn", "maturity")
NO_LABEL = (None, None, False)
# Scoring a face takes milliseconds. The rest of a bulk edit is judged by the next training.
_MOST_TO_SCORE = 100


class Column:
    """An array that grows as it is written to. What was never written reads as `blank`."""

    def __init__(self, dtype: Any, blank: Any) -> None:
        self._values, self._blank = np.full(0, blank, dtype), blank

    def first(self, count: int) -> np.ndarray:
        if (lacking := count - len(self._values)) > 0:
            more = np.full(lacking + count // 4, self._blank, self._values.dtype)
            self._values = np.concatenate([self._values, more])
        return self._values[:count]

    def at(self, places: np.ndarray) -> np.ndarray:
        return self.first(places.max(initial=0) + 1).take(places)

    def put(self, places: Iterable[int], values: Any) -> None:
        indices = np.fromiter(places, np.intp)
        self.first(indices.max(initial=0) + 1)[indices] = values

    def clear(self, places: Iterable[int]) -> None:
        self.put(places, self._blank)


class Coded(Column):
    """A column with few distinct values, each stored as a number. Code 0 is `blank`."""

    def __init__(self, blank: Hashable = None) -> None:
        super().__init__(np.int32, 0)
        self._codes: dict[Any, int] = {blank: 0}

    def code(self, value: Hashable) -> int:
        return self._codes.setdefault(value, len(self._codes))

    def equal(self, codes: np.ndarray, value: Hashable) -> np.ndarray:
        return codes == self._codes.get(value, -1)

    def meeting(self, codes: np.ndarray, test: Callable[[Any], bool]) -> np.ndarray:
        return np.array([test(value) for value in self._codes]).take(codes)

    def counts(self, codes: np.ndarray) -> dict[Any, int]:
        numbers = np.bincount(codes, minlength=len(self._codes)).tolist()
        return {value: n for value, n in zip(self._codes, numbers, strict=True) if n}


class Columns:
    """The caller lets one thread use it at a time.

    Attributes
    ----------
    size
        How many places the columns by source have. A source's place is its rowid, and the status
        of a place that holds no source is None.
    ids, text, face, categories, measures
        By source. `face` is the image whose labels the source shows, or 0.
    labels, doubts
        For each attribute, by image: the (value, origin, disputed) of its label, and how sure the
        model is that the label is wrong, or NaN.
    """

    size: int
    ids: Column
    text: Column
    categories: dict[str, Coded]
    _search: tuple[str, np.ndarray] | None

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._db = workspace, workspace.db
        self._trained: int | None = -1
        self._models: AttributeModels | None = None
        self.version = Version(-1, 0)
        self._empty()

    def catch_up(self) -> None:
        # The version is read first, so whatever is written meanwhile is read again next time.
        latest = self._db.browsing.version()
        changes: Changes | None = Changes((), ())
        if latest != self.version:
            if (changes := self._db.browsing.changes(self.version, latest)) is None:
                self._empty()
            self._read_sources(changes)
            self._read_labels(changes)
        self._read_doubts(None if self._read_models() or changes is None else changes.images)
        self.version = latest

    def having(self, category: str, value: str | None) -> np.ndarray:
        column = self.categories[category]
        return column.equal(column.first(self.size), value)

    def holding(self, text: str) -> np.ndarray:
        """The sources whose name or title holds the text, or whose id starts with it.

        This reads every name, so the answer is kept for the counts and the next pages.
        """
        text = text.strip().casefold()
        if self._search is None or self._search[0] != text:
            found = np.array([text in own for own in self.text.first(self.size).tolist()], bool)
            if re.fullmatch("[0-9a-f]{6,16}", text):
                found |= np.strings.startswith(self.ids.first(self.size), text.encode())
            self._search = text, found
        return self._search[1]

    def _empty(self) -> None:
        self._search = None
        self.size = 0
        self.ids, self.face = Column("S16", b""), Column(np.intp, 0)
        self.text = Column(object, "")
        self.categories = {name: Coded() for name in CATEGORIES}
        self.measures = {name: Column(float, np.nan) for name in MEASURES}
        self.labels: dict[str, Coded] = defaultdict(lambda: Coded(NO_LABEL))
        self.doubts: dict[str, Column] = defaultdict(lambda: Column(float, np.nan))

    def _read_sources(self, changes: Changes | None) -> None:
        if changes:
            for column in self.categories.values():
                column.clear(changes.source_rows)
        if not (rows := self._db.browsing.columns(changes)):
            return
        values = dict(zip(rows[0].keys(), zip(*rows, strict=True), strict=True))
        places, self._search = values["row"], None
        self.size = max(self.size, max(places) + 1)
        self.ids.put(places, values["id"])
        self.face.put(places, values["face"])
        self.text.put(places, [text.casefold() for text in values["text"]])
        for name, coded in self.categories.items():
            coded.put(places, list(map(coded.code, values[name])))
        for name, measure in self.measures.items():
            measure.put(places, np.array(values[name], float))

    def _read_labels(self, changes: Changes | None) -> None:
        if changes:
            for column in self.labels.values():
                column.clear(changes.images)
        for name, label, images in self._db.browsing.labels(changes):
            self.labels[name].put(images, self.labels[name].code(label))

    def _read_models(self) -> bool:
        """Whether they have changed."""
        workspace, file = self._workspace, self._workspace.attributes_file
        trained = file.stat().st_mtime_ns if file.exists() else None
        if trained == self._trained:
            return False
        self._trained, self._models = trained, None
        with suppress(CurateError):  # The page says so elsewhere.
            self._models = load_attribute_models(workspace)
        return True

    def _read_doubts(self, images: Collection[int] | None) -> None:
        """Of these images, or of all."""
        if images is None:
            self.doubts.clear()
        elif not images:
            return
        for column in self.doubts.values():
            column.clear(images or ())
        # A likely error gives away a prediction.
        names = [name for name, own in self._workspace.catalogue.items() if not own.sensitive]
        doubts: dict[str, dict[int, float]] = defaultdict(dict)
        for doubt in doubted_labels(self._workspace, names, self._models, images, _MOST_TO_SCORE):
            doubts[doubt.attribute][doubt.image_id] = abs(doubt.score)
        for name, by_image in doubts.items():
            self.doubts[name].put(by_image, list(by_image.values()))
