"""Bringing a database to the current format.

Format N is what the scripts in `migrations/` up to number N make. A released script never changes.
"""

import re
import sqlite3
from contextlib import closing
from functools import cache
from importlib.resources import files
from pathlib import Path

from filelock import BaseFileLock

from data_manifests.errors import CurateError


@cache
def scripts() -> dict[int, str]:
    """By format number. Scripts that share a number run in the order of their names."""
    found: dict[int, str] = {}
    for file in sorted(files(__package__).joinpath("migrations").iterdir(), key=lambda f: f.name):
        number = int(file.name[:4])
        found[number] = found.get(number, "") + file.read_text("utf-8")
    return found


def backups(database: Path) -> list[Path]:
    """The copies that were taken before migrations, finished or not."""
    ours = re.compile(rf"{re.escape(database.name)}\.format-\d+\.backup(\.partial(-journal)?)?")
    return sorted(path for path in database.parent.iterdir() if ours.fullmatch(path.name))


def migrate(
    handle: sqlite3.Connection, path: Path | None = None, lock: BaseFileLock | None = None
) -> None:
    """Run the missing scripts in one transaction. A file at `path` is backed up first."""
    if path is None or lock is None:
        _run_scripts(handle, 0)
    elif _checked_format(handle, path) < max(scripts()):
        with lock:  # Another process may be doing the same, so look again once it is through.
            if (found := _checked_format(handle, path)) < max(scripts()):
                _back_up(handle, path.with_name(f"{path.name}.format-{found}.backup"))
                _run_scripts(handle, found)


def _checked_format(handle: sqlite3.Connection, path: Path) -> int:
    (found,) = handle.execute("PRAGMA user_version").fetchone()
    if found == 0:
        raise CurateError(
            f"{path} is empty, or is not curate's. Restore it from a backup, or move it away to "
            "start a new corpus."
        )
    if found > max(scripts()):
        raise CurateError(f"{path.parent} was written by a newer curate. Upgrade to open it.")
    return found


def _back_up(handle: sqlite3.Connection, target: Path) -> None:
    draft = target.with_name(f"{target.name}.partial")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(draft)) as copy:
            handle.backup(copy)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _run_scripts(handle: sqlite3.Connection, found: int) -> None:
    missing = "\n".join(script for number, script in sorted(scripts().items()) if number > found)
    # A script records what was true of older corpora in `notes`, which a new one must not inherit.
    fresh = "" if found else "DELETE FROM notes;"
    try:
        handle.executescript(
            f"BEGIN IMMEDIATE; {missing}\n{fresh} PRAGMA user_version = {max(scripts())}; COMMIT"
        )
    finally:
        handle.rollback()
