"""The record of an evaluation."""

from __future__ import annotations

import csv
import json
import math
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from itertools import count, product
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from curate.common.names import digest
from curate.tables.cells import plain, printable, write_csv
from curate.tables.positions import COLUMNS
from curate.workspace import Workspace

if TYPE_CHECKING:
    from curate.evaluation.folds import Experiment, Scores
    from curate.evaluation.protocol import Row

PROTOCOL, RESULTS, PROBES, PAGE = "protocol.csv", "results.json", "probes.csv", "errors.html"
_PROTOCOL = ("path", "subject", "role", "condition", "fold", "session", "eye", "pair", *COLUMNS)
_RECORD = ("sha256", "failure", "relative_path")
_PROBE = ("probe", "subject", "condition")
_DRAFT = ".unfinished"


@contextmanager
def new_run(workspace: Workspace) -> Iterator[tuple[Path, Path]]:
    """A folder to write into, and the name that it gets if the block ends well."""
    workspace.runs.mkdir(mode=0o700, exist_ok=True)
    stamp = f"{datetime.now():%Y%m%d-%H%M%S}"
    names = (workspace.runs / (f"{stamp}-{n}" if n > 1 else stamp) for n in count(1))
    draft, folder = workspace.runs / _DRAFT, next(name for name in names if not name.exists())
    discard_draft(workspace)
    draft.mkdir()
    try:
        yield draft, folder
        draft.rename(folder)
    finally:
        discard_draft(workspace)


def discard_draft(workspace: Workspace) -> None:
    shutil.rmtree(workspace.runs / _DRAFT, ignore_errors=True)


def write_protocol(folder: Path, rows: list[Row], reasons: Mapping[Row, str]) -> None:
    """The rows as used. A photo's `relative_path` finds it when both have moved together."""
    own_columns = [name for name in rows[0].cells if name not in (*_PROTOCOL, *_RECORD)]

    def cells(row: Row) -> tuple:
        photo = row.portrait.photo
        pupils = [*photo.pupils[0], *photo.pupils[1]] if photo.pupils else [None] * 4
        about = row.role, row.condition, row.fold, row.session, photo.lone_eye, row.pair
        return (
            photo.name,
            row.portrait.subject,
            *about,
            *pupils,
            row.portrait.sha256,
            reasons.get(row),
            _relative(photo.name, folder),
            *(row.cells[name] for name in own_columns),
        )

    table = write_csv((*_PROTOCOL, *_RECORD, *own_columns), map(cells, rows))
    (folder / PROTOCOL).write_bytes(table)


def _relative(path: str, folder: Path) -> str | None:
    try:
        return os.path.relpath(path, folder.resolve()).replace(os.sep, "/")
    except ValueError:  # On Windows, it may be on another drive.
        return None


def score_prefix(method: str, fold: str) -> str:
    return "scores/" + quote(f"{method}-{fold}", safe="+")


def write_scores(folder: Path, method: str, experiment: Experiment, scores: Scores) -> None:
    """A row for each probe, and a column for each gallery photo."""
    probes, gallery = (
        [experiment.rows[i] for i in part] for part in (scores.fold.probes, scores.fold.gallery)
    )
    rows = (
        [row.portrait.photo.name, row.portrait.subject, row.condition]
        + [None if math.isnan(value) else float(f"{value:.8g}") for value in values.tolist()]
        for row, values in zip(probes, scores.values, strict=True)
    )
    path = folder / f"{score_prefix(method, scores.fold.name)}.csv"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(write_csv([*_PROBE, *(row.portrait.photo.name for row in gallery)], rows))


def write_results(folder: Path, results: dict[str, Any], tables: Mapping[str, bytes]) -> None:
    from curate.evaluation.plots import PLOTS, edc  # Matplotlib is slow to import.

    (folder / RESULTS).write_text(json.dumps(results, indent=1))
    for (name, plot), file_format in product((PLOTS | {"edc": edc}).items(), ("png", "pdf")):
        (folder / f"{name}.{file_format}").write_bytes(plot(results["methods"], file_format))
    (folder / "tables").mkdir()
    for name, content in tables.items():
        (folder / "tables" / name).write_bytes(content)


def latest_results(workspace: Workspace) -> dict[str, Any] | None:
    paths = [run / RESULTS for run in _finished_runs(workspace)]
    return json.loads(paths[-1].read_text()) if paths else None


def is_run(folder: Path) -> bool:
    return (folder / PROTOCOL).is_file() and (folder / RESULTS).is_file()


def _finished_runs(workspace: Workspace) -> list[Path]:
    """Oldest first. The user may keep folders of their own in a folder called `runs`."""
    header = ",".join((*_PROTOCOL, "sha256")).encode()
    runs = []
    for run in filter(is_run, sorted(workspace.runs.glob("[!.]*"))):
        with (run / PROTOCOL).open("rb") as file:
            if file.read(len(header)) == header:
                runs.append(run)
    return runs


def listed_photos(workspace: Workspace) -> Iterator[tuple[Path, str, str, str]]:
    """The run, path, subject and content hash of every photo of every run."""
    for run in _finished_runs(workspace):
        for row in read_rows(run / PROTOCOL)[1:]:
            yield run, plain(row[0]), plain(row[1]), row[len(_PROTOCOL)]


def photo_mark(path: str) -> str:
    """How the page of errors refers to a photo."""
    return digest(printable(path)).hex()[:16]


def read_rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))
