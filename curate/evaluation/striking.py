"""Taking people out of the record of an evaluation."""

import csv
import io
import json
import re
from pathlib import Path

from curate.evaluation.run_folder import PAGE, PROBES, PROTOCOL, RESULTS, photo_mark, read_rows
from curate.tables.cells import plain, printable
from periocular.storage import replacing

_CASE = re.compile(r'<li data-photos="([^"]*)">.*?</li>\n', re.DOTALL)


def strike_out(run: Path, paths: set[str]) -> None:
    """Remove these photos, and the subjects who have no other, from all of a run's files.

    Figures over many people stay. The protocol goes last, so this can be resumed.
    """
    for file in run.glob("scores/*.csv"):
        _strike_table(file, paths)
    if (run / PROBES).exists():  # Runs of formats 1 and 2 name people nowhere else.
        _strike_table(run / PROBES, paths)
        _strike_page(run / PAGE, set(map(photo_mark, paths)))
        _strike_results(run, paths)
    _strike_table(run / PROTOCOL, paths)


def _strike_table(file: Path, paths: set[str]) -> None:
    header, *rows = read_rows(file)
    rows = [row for row in rows if plain(row[0]) not in paths]
    for rival in (place for place, name in enumerate(header) if name.endswith(" rival_photo")):
        for row in rows:
            if plain(row[rival]) in paths:
                row[rival : rival + 3] = [""] * 3
    columns = [place for place, name in enumerate(header) if plain(name) not in paths]
    text = io.StringIO()
    csv.writer(text).writerows([row[place] for place in columns] for row in (header, *rows))
    _replace(file, text.getvalue().encode())


def _strike_page(file: Path, marks: set[str]) -> None:
    def unless_marked(case: re.Match[str]) -> str:
        return case[0] if marks.isdisjoint(case[1].split()) else ""

    if file.exists():
        _replace(file, _CASE.sub(unless_marked, file.read_text(encoding="utf-8")).encode())


def _strike_results(run: Path, paths: set[str]) -> None:
    from curate.evaluation.tables import group_table

    results = json.loads((run / RESULTS).read_text())
    staying = [row for row in read_rows(run / PROTOCOL)[1:] if plain(row[0]) not in paths]
    subjects = {None, *(plain(row[1]) for row in staying)}
    header, *probes = read_rows(run / PROBES)
    groups = {
        (column, plain(row[header.index(column)]))
        for column in results["settings"]["by"]
        for row in probes
    }
    results["same_person"] = [
        pair
        for pair in results["same_person"]
        if subjects.issuperset(map(printable, pair["subjects"]))
    ]
    results["misfiled"] = [
        photo | {"resembles": photo["resembles"] if photo["resembles"] in subjects else None}
        for photo in results["misfiled"]
        if printable(photo["source"]) not in paths
    ]
    results["groups"] = [g for g in results["groups"] if (g["column"], g["group"]) in groups]
    for name, content in group_table(results["groups"]).files("groups").items():
        if (run / "tables" / name).exists():
            _replace(run / "tables" / name, content)
    _replace(run / RESULTS, json.dumps(results, indent=1).encode())


def _replace(file: Path, content: bytes) -> None:
    with replacing(file) as new:
        new.write(content)
