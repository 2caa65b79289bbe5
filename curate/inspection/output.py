"""Writing an inspection's page and tables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from curate.common.names import path_text
from curate.common.templating import render
from curate.inspection.files import File, common_folder
from curate.inspection.leaks import mended_splits
from curate.inspection.results import Inspection
from curate.inspection.sheets import Sheets
from curate.reports.inspections import PAGE, inspection_files, seal, unedited_files
from curate.tables.cells import write_csv
from curate.workspace import DATABASE, Workspace
from data_manifests.errors import CurateError
from periocular.storage import replacing


def require_replaceable(folder: Path) -> None:
    """Only an earlier inspection is replaced, and not once the user has edited its tables."""
    if not folder.parent.is_dir() or (folder.exists() and not folder.is_dir()):
        raise CurateError(f"{folder} cannot be made a folder. Name another with --output.")
    outer = next((parent for parent in folder.parents if (parent / DATABASE).exists()), None)
    if outer not in (None, folder.parent):
        raise CurateError(
            f"{folder} lies deep in the workspace {outer}, where `forget` would miss its pictures. "
            "Name a folder elsewhere with --output."
        )
    if foreign := set(inspection_files(folder)) - set(unedited_files(folder)):
        raise CurateError(f"{min(foreign)} is yours, or you have changed it. Move it elsewhere.")


def write_findings(
    workspace: Workspace, folder: Path, title: str, files: list[File], found: Inspection
) -> Inspection:
    require_replaceable(folder)
    top = common_folder(files)
    tables = {
        folder / f"{name}.csv": write_csv(header, rows)
        for name, (header, *rows) in _tables(files, found, top).items()
    }
    # In one transaction, so that no face can be barred between being read and being written.
    with workspace.db.transaction():
        page = render(
            "inspection.html",
            title=title,
            today=date.today(),
            folder=top,
            found=found,
            sheets=Sheets(workspace, files, found, top),
            is_corpus=folder.parent == workspace.root,
            seals=list(map(seal, tables.values())),
        )
        # The page vouches for the tables, so none may be there without it, even after a kill.
        for path in tables:
            path.unlink(missing_ok=True)
        for path, content in {folder / PAGE: page.encode(errors="replace"), **tables}.items():
            with replacing(path) as file:
                file.write(content)
    return replace(found, page=path_text(folder / PAGE), tables=list(map(path_text, tables)))


def _tables(files: list[File], found: Inspection, top: str) -> dict[str, list[tuple]]:
    """Each has its header first. `file` is the path from `top`, as a label table would give it."""

    def named(source: str) -> tuple[str, str]:
        return source.removeprefix(top), source

    return {
        "files": list(_of_files(files, found, top)),
        "leaks": [
            ("group", "kind", "subject", "split", "file", "source"),
            *(
                (number, leak.kind, leak.subject, split, *named(source))
                for number, leak in enumerate(found.leaks, 1)
                for source, split in zip(leak.sources, leak.splits, strict=True)
            ),
        ],
        "conflicts": [
            ("group", "attribute", "value", "file", "source"),
            *(
                (number, conflict.attribute, value, *named(source))
                for number, conflict in enumerate(found.conflicts, 1)
                for source, value in zip(conflict.sources, conflict.values, strict=True)
            ),
        ],
        "label_errors": [
            ("attribute", "label", "score", "file", "source"),
            *(
                (e.attribute, e.label, round(e.score, 3), *named(e.source))
                for e in found.label_errors
            ),
        ],
        "balance": [
            ("attribute", "among", "yes", "no", "unknown", "share"),
            *(
                (name, among, t.yes, t.no, t.unknown, t.share and round(t.share, 4))
                for name, own in found.balance.items()
                for among, t in {"all": own.all, **own.by_split, **own.by_group}.items()
            ),
        ],
    }


def _of_files(files: list[File], found: Inspection, top: str) -> Iterator[tuple]:
    yield (
        *("file", "source", "status", "reason", "copy_of", "split", "split_without_leaks"),
        *("conflicts", "likely_wrong"),
    )
    mended, best = mended_splits(files), dict[int | str, str]()
    # A face that only waits for a look is better than one that failed a limit.
    rank = {"kept": 0, "duplicate": 1, "held": 2}
    for file in sorted(files, key=lambda file: rank.get(file.status, len(rank))):
        best.setdefault(file.photo, file.source)
    conflicts, wrong = defaultdict(set), defaultdict(set)
    for conflict in found.conflicts:
        for source in conflict.sources:
            conflicts[source].add(conflict.attribute)
    for error in found.label_errors:
        wrong[error.source].add(error.attribute)
    for file in files:
        source = file.source
        copy_of = None if best[file.photo] == source else best[file.photo].removeprefix(top)
        yield (
            *(source.removeprefix(top), source, file.status, file.reason, copy_of),
            *(" ".join(sorted(file.splits)), mended.get(source)),
            *(" ".join(sorted(own[source])) for own in (conflicts, wrong)),
        )
