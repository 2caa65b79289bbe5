"""Finding damage in a workspace, and mending what can be."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from curate.classifiers.runs import kept_runs, run_file
from curate.common.formatting import count
from curate.common.names import path_text
from curate.corpus.decisions import settle_all
from curate.corpus.status import RETRAIN
from curate.db import Row
from curate.db.migrations.model_files import load_model_file
from curate.db.models import ATTRIBUTES
from curate.erasure.delete import erase
from curate.erasure.minors import purge_minors
from curate.erasure.traces import Erasure
from curate.ingest.downloads import downloading
from curate.ingest.remeasure import fetch_again, measure_again
from curate.workspace import Workspace, whole_original
from data_manifests.errors import CurateError
from periocular.storage import replacing

_REPAIR = "Run `curate check --repair`."


@dataclass(frozen=True)
class Damage:
    """One problem.

    Attributes
    ----------
    kind : {"database", "original", "model", "erasure", "unknown"}
    name
        The photo's path or URL, or the file.
    """

    kind: str
    name: str
    problem: str
    remedy: str = _REPAIR


@dataclass(frozen=True)
class Checked:
    """The `problems` that are left, and those that were `repaired`.

    `left_behind` is what an erasure that was completed leaves for the user to delete.
    """

    problems: list[Damage]
    repaired: list[Damage] = field(default_factory=list)
    left_behind: list[str] = field(default_factory=list)


def check(workspace: Workspace, *, repair: bool = False) -> Checked:
    """Find missing or damaged originals, database pages and models, and unfinished erasures.

    Parameters
    ----------
    workspace : Workspace
    repair : bool
        Restore what your own files, the pictures' URLs and the workspace's other copies allow.
        Nothing is deleted but what `forget` or a minor's age has already condemned.

    Returns
    -------
    Checked

    Examples
    --------
    >>> [(found.name, found.problem) for found in curate.check(workspace).problems]
    [('...a.jpg', 'its stored copy is missing')]
    >>> curate.check(workspace, repair=True).problems
    []
    """
    if (
        not workspace.database.exists()
        and workspace.settings_file.exists()
        and workspace.originals.exists()
    ):
        remedy = "Restore it from a backup: it held the labels, and who was forgotten."
        return Checked([Damage("database", path_text(workspace.database), "it is missing", remedy)])
    workspace.require_workspace()
    found = list(_problems(workspace, tried=False))
    if not (repair and found):
        return Checked(found)
    workspace.require_writable()
    left_behind = _repair(workspace, found)
    left = list(_problems(workspace, tried=True))
    remaining = {(damage.kind, damage.name) for damage in left}
    return Checked(left, [d for d in found if (d.kind, d.name) not in remaining], left_behind)


def _problems(workspace: Workspace, tried: bool) -> Iterator[Damage]:
    """Once a repair was `tried`, the remedy is one that only the user has."""

    def remedy(of_the_user: str) -> str:
        return of_the_user if tried else _REPAIR

    db, database = workspace.db, path_text(workspace.database)
    try:
        fault = db.health.damage()
    except CurateError as error:
        fault = str(error)
    if fault:
        yield Damage("database", database, f"it is damaged ({fault})", remedy("Restore a backup."))
        return
    if _is_erasing(workspace) or any(r[2] for r in db.bars.to_purge()):
        yield Damage("erasure", database, "an erasure is not finished")
    yield from _models(workspace)
    for row, problem in _lost_pictures(workspace):
        again = "Put that file back and repair again, or take it out with `curate remove`."
        yield Damage("original", db.images.name_of(row["sha256"]) or "", problem, remedy(again))
    if unknown := workspace.unknown_originals():
        yield Damage(
            "unknown",
            path_text(workspace.originals),
            f"it has {count(len(unknown), 'picture')} that the database does not know, and that "
            f"`forget` cannot find, such as {min(unknown)}",
            "Restore the database that belongs to them, add their photos again, or delete them.",
        )


def _is_erasing(workspace: Workspace) -> bool:
    return any(map(workspace.db.notes.get, ("erasing", "unwiped")))


def _lost_pictures(workspace: Workspace) -> Iterator[tuple[Row, str]]:
    def problem(row: Row) -> str | None:
        path = workspace.original(row["sha256"])
        if row["has_face"] and whole_original(path) is None:
            return f"its stored copy is {'damaged' if path.exists() else 'missing'}"
        return None if row["has_thumbnail"] else "its thumbnail is missing"

    rows = workspace.db.images.with_pixels_due()
    with ThreadPoolExecutor() as threads:
        for done, (row, found) in enumerate(zip(rows, threads.map(problem, rows), strict=True), 1):
            workspace.progress("Checking", done, len(rows))
            yield from [(row, found)] if found else ()


def _models(workspace: Workspace) -> Iterator[Damage]:
    current = workspace.db.models.current(ATTRIBUTES)
    spare = run_file(workspace, current["number"]) if current else None
    for kind, path in workspace.model_files.items():
        has_spare = kind == ATTRIBUTES and spare and not _fault_in(spare)
        if fault := _fault_in(path) if path.exists() or has_spare else None:
            anew = f"Restore it, or delete it and run `{RETRAIN[kind]}`."
            yield Damage("model", path_text(path), fault, _REPAIR if has_spare else anew)
    for path in (run_file(workspace, number) for number in workspace.db.models.runs()):
        if path.parent.exists() and (fault := _fault_in(path)):
            has_spare = path == spare and not _fault_in(workspace.attributes_file)
            anew = "Restore it, or delete that run's folder."
            yield Damage("model", path_text(path), fault, _REPAIR if has_spare else anew)


def _fault_in(path: Path) -> str | None:
    try:
        load_model_file(path)
    except (OSError, CurateError):
        return "it is damaged" if path.exists() else "it is missing"
    return None


def _repair(workspace: Workspace, found: list[Damage]) -> list[str]:
    db, kinds = workspace.db, {damage.kind for damage in found}
    if "database" in kinds:
        with workspace.holding_job():
            if not db.health.salvage():
                return []
    with workspace.writing(), downloading(workspace.settings) as download:
        _restore_current_run(workspace)
        lost = [row for row, _ in _lost_pictures(workspace)]
        for row in lost:
            is_whole = whole_original(workspace.original(row["sha256"]))
            if row["has_face"] and not is_whole and (data := fetch_again(workspace, download, row)):
                workspace.store_original(row["sha256"], data)
        measure_again(workspace, download, [row for row in lost if not row["has_thumbnail"]])
        if "database" in kinds:
            settle_all(workspace)
        left = []
        with suppress(CurateError):  # What stops these is among the problems that are left.
            kept_runs(workspace)
            if _is_erasing(workspace):
                with workspace.reviewing():
                    left += erase(workspace, Erasure()).left_behind
            left += purge_minors(workspace)
    return left


def _restore_current_run(workspace: Workspace) -> None:
    """It lies in two places, and either may mend the other."""
    if current := workspace.db.models.current(ATTRIBUTES):
        paths = workspace.attributes_file, run_file(workspace, current["number"])
        for broken, whole in paths, paths[::-1]:
            if broken.parent.exists() and _fault_in(broken) and not _fault_in(whole):
                with whole.open("rb") as source, replacing(broken) as target:
                    shutil.copyfileobj(source, target)
