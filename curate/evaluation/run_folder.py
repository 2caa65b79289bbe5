"""The record of an evaluation. Only `protocol.csv` and the score files name people."""

from __future__ import annotations

import csv
import json
import math
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from itertools import count, product
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from curate.tables.cells import plain, write_csv
from curate.tables.positions import COLUMNS
from curate.workspace import Workspace
from periocular.storage import replacing

if TYPE_CHECKING:
    from curate.evaluation.folds import Experiment, Scores
    from curate.evaluation.protocol import Row

_PROTOCOL = ("path", "subject", "role", "condition", "fold", "session", "eye", "pair", *COLUMNS)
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
        )

    table = write_csv((*_PROTOCOL, "sha256", "failure"), map(cells, rows))
    (folder / "protocol.csv").write_bytes(table)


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
    path = folder / "scores" / (quote(f"{method}-{scores.fold.name}", safe="+") + ".csv")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(write_csv([*_PROBE, *(row.portrait.photo.name for row in gallery)], rows))


def write_results(folder: Path, results: dict[str, Any], tables: Mapping[str, bytes]) -> None:
    from curate.evaluation.plots import PLOTS  # Matplotlib is slow to import.

    (folder / "results.json").write_text(json.dumps(results, indent=1))
    for (name, plot), file_format in product(PLOTS.items(), ("png", "pdf")):
        (folder / f"{name}.{file_format}").write_bytes(plot(results["methods"], file_format))
    (folder / "tables").mkdir()
    for name, content in tables.items():
        (folder / "tables" / name).write_bytes(content)


def latest_results(workspace: Workspace) -> dict[str, Any] | None:
    paths = [run / "results.json" for run in _finished_runs(workspace)]
    return json.loads(paths[-1].read_text()) if paths else None


def _finished_runs(workspace: Workspace) -> list[Path]:
    """Oldest first. The user may keep folders of their own in a folder called `runs`."""
    header = ",".join((*_PROTOCOL, "sha256")).encode()
    runs = []
    for protocol in sorted(workspace.runs.glob("[!.]*/protocol.csv"), key=lambda p: p.parent.name):
        with protocol.open("rb") as file:
            if file.read(len(header)) == header and (protocol.parent / "results.json").exists():
                runs.append(protocol.parent)
    return runs


def listed_photos(workspace: Workspace) -> Iterator[tuple[Path, str, str, str]]:
    """The run, path, subject and content hash of every photo of every run."""
    for run in _finished_runs(workspace):
        for row in _read(run / "protocol.csv")[1:]:
            yield run, plain(row[0]), plain(row[1]), row[len(_PROTOCOL)]


def strike_out(run: Path, paths: set[str]) -> None:
    """Remove these photos' rows and columns. The protocol goes last, so this can be resumed."""
    for file in (*run.glob("scores/*.csv"), run / "protocol.csv"):
        table = _read(file)
        columns = [place for place, name in enumerate(table[0]) if plain(name) not in paths]
        rows = ([row[place] for place in columns] for row in table if plain(row[0]) not in paths)
        with (
            replacing(file) as new,
            open(new.fileno(), "w", encoding="utf-8", newline="", closefd=False) as text,
        ):
            csv.writer(text).writerows(rows)


def _read(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))
