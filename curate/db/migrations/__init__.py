"""Bringing a database to the current format.

Format N is what the scripts here up to number N make. A released script never changes. All that
the code knows of older formats is in this package.
"""

import re
import sqlite3
from contextlib import closing
from functools import cache
from importlib.resources import files
from pathlib import Path

from filelock import BaseFileLock

from curate.db.migrations import format_2
from data_manifests.errors import CurateError


@cache
def scripts() -> dict[int, str]:
    """By format number. Scripts that share a number run in the order of their names."""
    found: dict[int, str] = {}
    own = (file for file in files(__package__).iterdir() if file.name.endswith(".sql"))
    for file in sorted(own, key=lambda file: file.name):
        number = int(file.name[:4])
        found[number] = found.get(number, "") + file.read_text("utf-8")
    return found


def backups(database: Path) -> list[Path]:
    """The copies that were taken before migrations, finished or not."""
    ours = re.compile(rf"{re.escape(database.name)}\.format-\d+\.backup(\.partial(-journal)?)?")
    return sorted(path for path in database.parent.iterdir() if ours.fullmatch(path.name))


def is_current(handle: sqlite3.Connection, path: Path) -> bool:
    return _checked_format(handle, path) == max(scripts())


def migrate(
    handle: sqlite3.Connection, path: Path | None, lock: BaseFileLock, *, in_place: bool = True
) -> None:
    """Run the missing scripts in one transaction, after a backup.

    With no `path` the database is a new one. Unless `in_place`, it is a copy of the one there, and
    nothing in the workspace is written.
    """
    if path is None:
        _run_scripts(handle, 0, None, in_place)
    elif not is_current(handle, path):
        with lock:  # Another process may be doing the same, so look again once it is through.
            if (found := _checked_format(handle, path)) < max(scripts()):
                if in_place:
                    _back_up(handle, path.with_name(f"{path.name}.format-{found}.backup"))
                _run_scripts(handle, found, path.parent, in_place)
                if in_place:
                    handle.execute("VACUUM")  # It gives back the room that the old tables took.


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


def _run_scripts(handle: sqlite3.Connection, found: int, root: Path | None, in_place: bool) -> None:
    missing = "\n".join(script for number, script in sorted(scripts().items()) if number > found)
    handle.create_function("subject_key", 1, format_2.subject_key, deterministic=True)
    try:
        handle.executescript(f"BEGIN IMMEDIATE; {missing}")
        if found < 3:
            format_2.move_to_statements(handle)
        if not root:
            # A script records what was true of older corpora, which a new one must not inherit.
            handle.execute("DELETE FROM notes")
        elif found < 3:
            from curate.db.migrations import colours, registry, size  # They load NumPy.

            colours.mark_recoloured(handle, root / "originals")
            size.shrink(handle, root / "originals")
            registry.register_models(handle, root / "models", in_place)
        handle.execute(f"PRAGMA user_version = {max(scripts())}")
        handle.commit()
    finally:
        handle.rollback()
