"""The embeddings or scores of the user's own model, as one more method of an evaluation."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curate.common.names import absolute, path_text
from curate.evaluation.protocol import Row
from curate.formats.vectors import how_to_save, read_vectors
from curate.tables.answers import is_unknown, number_in
from curate.tables.cells import plain
from curate.tables.columns import PATH_ALIASES
from curate.tables.file_names import FileMatcher
from curate.tables.table import Table, read_table
from data_manifests.errors import CurateError

# A file, or a vector for each photo's path.
EmbeddingsInput = str | os.PathLike | Mapping[str | Path, ArrayLike]

# A table of embeddings may be the protocol itself, with more columns.
_NOT_VALUES = {"path", "subject", "role", "condition", "fold", "session", "eye", "pair"}
_VECTOR_HEADING = re.compile("emb|vec|feat|descriptor|encoding")


class OutsideEmbeddings:
    """Vectors that are compared by cosine. A photo that has none counts as a miss."""

    def __init__(self, given: EmbeddingsInput, samples: list[list[Row]], protocol: Path) -> None:
        if isinstance(given, Mapping):
            origin, names, vectors = protocol, list(map(path_text, given)), list(given.values())
        elif not isinstance(given, str | os.PathLike):
            raise CurateError(
                "A bare array does not say which photo each row is of. "
                "Give dict(zip(paths, array)) instead."
            )
        else:
            origin = absolute(os.fsdecode(given))
            names, vectors = _vectors_in(origin)
        units = _unit_vectors(vectors, names, origin)
        self.width = units.shape[1]
        self._vectors = np.zeros((len(samples), self.width))
        seen: dict[str, np.ndarray] = {}
        for photo, vector in zip(_photos_named(names, samples, origin), units, strict=True):
            if photo and not np.array_equal(seen.setdefault(photo, vector), vector):
                raise CurateError(f"Two different embeddings are given for {photo}. Keep one.")
        for total, sample in zip(self._vectors, samples, strict=True):
            total += sum(seen.get(_name(row), 0) for row in sample)
        lengths = np.linalg.norm(self._vectors, axis=1, keepdims=True)
        self._vectors /= np.where(lengths > 0, lengths, np.nan)

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """(probes, gallery) scores of the samples with these numbers."""
        return self._vectors[probes] @ self._vectors[gallery].T


class OutsideScores:
    """A table of `probe`, `gallery` and `score` or `distance`. A pair that it lacks is NaN."""

    def __init__(self, path: str | os.PathLike, samples: list[list[Row]]) -> None:
        if not isinstance(path, str | os.PathLike):
            raise CurateError("Give scores as the path of a table of probe, gallery and score.")
        table = read_table(absolute(os.fsdecode(path)), ("probe",), {})
        column = "distance" if "score" not in table.columns else "score"
        table.require(("gallery", column if column in table.columns else "score"))
        rows = list(table.rows())
        names = list({plain(cells[side]): 0 for _, cells in rows for side in ("probe", "gallery")})
        numbers = {_name(row): n for n, sample in enumerate(samples) for row in sample}
        photos = _photos_named(names, samples, table.path)
        sample_of = {name: numbers[p] for name, p in zip(names, photos, strict=True) if p}
        self._scores: dict[tuple[int, int], float] = {}
        for line, cells in rows:
            probe, enrolled = (sample_of.get(plain(cells[side])) for side in ("probe", "gallery"))
            score = _number(table, line, cells[column]) * (1 if column == "score" else -1)
            if probe is None or enrolled is None or np.isnan(score):
                continue
            if self._scores.setdefault((probe, enrolled), score) != score:
                raise CurateError(
                    f"{table.place(line)}: an earlier row scores this pair otherwise."
                )
        if not self._scores:
            raise CurateError(
                f"{table.path} has no {column} for any pair of the protocol's photos."
            )

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """(probes, gallery) scores. A pair that is given one way round serves for both."""
        known, columns = self._scores, gallery.tolist()
        return np.array(
            [
                [known.get((p, g), known.get((g, p), np.nan)) for g in columns]
                for p in probes.tolist()
            ]
        )


def _name(row: Row) -> str:
    return path_text(absolute(str(row.portrait.photo.content)))


def _photos_named(names: list[str], samples: list[list[Row]], origin: Path) -> list[str | None]:
    """The protocol's photo that each name means, if any."""
    matcher = FileMatcher(_name(row) for sample in samples for row in sample)
    matches = matcher.match_all(origin, names)
    for name, photos in zip(names, matches, strict=True):
        if len(photos) > 1:
            raise CurateError(f"The path {name!r} fits several of the photos. Give more of it.")
    if not any(matches):
        raise CurateError(
            "None of the paths of your model's results is a photo of the protocol. They must be "
            f"absolute, or relative to {path_text(origin)}."
        )
    return [photos[0] if photos else None for photos in matches]


def _vectors_in(path: Path) -> tuple[list[str], Any]:
    if path.suffix.lower() == ".npy":
        raise CurateError(f"{path} does not say which photo each row is of. {how_to_save('paths')}")
    if path.suffix.lower() == ".npz":
        return read_vectors(path, "paths")
    table = read_table(path, ("path",), PATH_ALIASES)
    table.require(())
    rows = list(table.rows())
    paths = [plain(cells["path"]) for _, cells in rows]
    others = [name for name in table.columns if name and name not in _NOT_VALUES]
    columns = [
        name
        for name in others
        if any(number_in(plain(cells[name])) is not None for _, cells in rows)
    ]
    if column := _list_column(
        table, [name for name in others if name not in columns], len(columns)
    ):
        lists = [
            [_number(table, line, text) for text in _items(cells[column])] for line, cells in rows
        ]
        failed = [np.nan] * max(map(len, lists))
        return paths, [failed if np.isnan(values).all() else values for values in lists]
    vectors = np.array(
        [[_number(table, line, cells[name]) for name in columns] for line, cells in rows], ndmin=2
    )
    # Among fractions, a column of whole numbers is a row's number or a label.
    has_fractions = (np.nan_to_num(vectors, posinf=0.5, neginf=0.5) % 1).any(axis=0)
    if 2 * has_fractions.sum() > len(columns):
        vectors = vectors[:, has_fractions]
    return paths, vectors


def _list_column(table: Table, names: list[str], plain_values: int) -> str | None:
    """The column that holds a whole vector in each cell. A short list may be a face's box."""
    widths = {}
    for name in names:
        first = next((cells[name] for _, cells in table.rows() if not is_unknown(cells[name])), "")
        if len(items := _items(first)) > 1 and (
            is_unknown(items[0]) or number_in(items[0]) is not None
        ):
            widths[name] = len(items)
    found = list(filter(_VECTOR_HEADING.search, widths)) or [
        name for name, width in widths.items() if width > plain_values
    ]
    if len(found) > 1:
        raise CurateError(
            f"{table.path}: either {found[0]} or {found[1]} may be the embedding. Keep one."
        )
    return found[0] if found else None


def _items(cell: str) -> list[str]:
    """Of a Parquet list, or of one that Python or NumPy has printed."""
    return plain(cell).strip("[]()").replace(",", " ").split()


def _number(table: Table, line: int, text: str) -> float:
    number = number_in(plain(text))
    if number is None and not is_unknown(text):
        raise CurateError(f"{table.place(line)}: {text[:40]!r} is not a number.")
    return np.nan if number is None else number


def _unit_vectors(vectors: Any, names: list[str], origin: Path) -> np.ndarray:
    """Each at length 1. One that is all NaN stands for a photo that the model failed on."""
    try:
        array = np.array(vectors, float)
    except (TypeError, ValueError) as error:
        raise CurateError("The embeddings must be rows of numbers, all of one length.") from error
    if array.ndim != 2 or len(array) != len(names) or array.shape[1] < 2:
        raise CurateError(
            f"The embeddings for {path_text(origin)} have the shape {array.shape}, and there are "
            f"{len(names):,} paths. Give each path one row of two or more numbers."
        )
    array[np.isnan(array).all(axis=1)] = 0
    if not (is_whole := np.isfinite(array).all(axis=1)).all():
        raise CurateError(
            f"The embedding of {names[is_whole.argmin()]} has gaps or infinite values. "
            "Give it whole, or not at all."
        )
    return array / np.maximum(np.linalg.norm(array, axis=1, keepdims=True), 1e-300)
