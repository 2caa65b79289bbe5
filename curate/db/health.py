"""Finding damage in the database's own pages, and saving what it has not reached."""

import sqlite3
from contextlib import closing
from pathlib import Path

from curate.db.connection import DamagedError, Queries

# These can be made again from the originals and the statements.
_DERIVED = {"thumbnails", "edge_maps", "features", "pixel_checks", "labels", "changes"}


class Health(Queries):
    def damage(self) -> str | None:
        """The first fault that SQLite finds."""
        try:
            found = self._db.value("PRAGMA integrity_check(1)")
        except DamagedError as error:
            return str(error.__cause__)
        return None if found == "ok" else found.splitlines()[-1]

    def salvage(self) -> bool:
        """Write the file anew, if the damage is only in indexes and in what can be made again."""
        path = self._db.path
        draft = path.with_name(f"{path.name}.partial")
        try:
            draft.touch(mode=0o600)
            draft.write_bytes(self._db.empty())
            _copy_tables(path, draft)
            self._db.close()
            # Through SQLite and not by renaming, so that other processes see the new content.
            with closing(sqlite3.connect(draft)) as new, closing(sqlite3.connect(path)) as old:
                new.backup(old)
        except sqlite3.DatabaseError:
            return False
        finally:
            draft.unlink(missing_ok=True)
        return True


def _copy_tables(damaged: Path, draft: Path) -> None:
    with closing(sqlite3.connect(draft, isolation_level=None)) as db:
        db.execute("ATTACH ? AS old", (str(damaged),))
        tables = "SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name != 'changes'"
        for (table,) in db.execute(f"{tables} ORDER BY name = 'sqlite_sequence'").fetchall():
            db.execute(f"DELETE FROM main.{table}")
            try:
                # With a condition, SQLite reads each row, and does not copy damaged pages whole.
                db.execute(
                    f"INSERT INTO main.{table} SELECT * FROM old.{table} NOT INDEXED WHERE 1"
                )
            except sqlite3.DatabaseError:
                if table not in _DERIVED:
                    raise
