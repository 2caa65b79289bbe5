"""The SQLite connection, which no code outside this package sees."""

import json
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from curate.common.names import subject_key
from curate.db.migrate import migrate
from data_manifests.errors import CurateError

Row = sqlite3.Row
Parameters = Sequence[Any] | Mapping[str, Any]

# `IN` for a list of any length. Its parameter is `among(values)`.
AMONG = "IN (SELECT value FROM json_each(?))"

_WAIT_SECONDS = 60


def among(values: Iterable[Any]) -> str:
    return json.dumps(list(values))


class _Handle(sqlite3.Connection):
    """One thread's connection. Unlike its base class, it can be referenced weakly."""

    on_disk = closed = False


class Connection:
    """A database file, opened once for each thread that uses it.

    A file that does not exist reads as an empty corpus, until someone makes it.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._handles: weakref.WeakSet[_Handle] = weakref.WeakSet()
        # SQLite keeps no queue of writers, so a crawl that commits and at once begins again would
        # starve a person's edit. Whoever holds this lock is the next to write.
        self._next_writer = FileLock(f"{path}.lock", timeout=_WAIT_SECONDS, mode=0o600)

    def create(self) -> None:
        """Make the file if there is none. It appears whole, so an empty one is always damage."""
        with self._explained(), self._next_writer:
            if not self.path.exists():
                draft = self.path.with_name(f"{self.path.name}.partial")
                try:
                    draft.touch(mode=0o600)
                    draft.write_bytes(self._open(":memory:").serialize())
                    draft.replace(self.path)
                finally:
                    draft.unlink(missing_ok=True)

    def rows(self, query: str, parameters: Parameters = ()) -> list[Row]:
        with self._explained():
            return self._handle().execute(query, parameters).fetchall()

    def row(self, query: str, parameters: Parameters = ()) -> Row | None:
        return next(iter(self.rows(query, parameters)), None)

    def column(self, query: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.rows(query, parameters)]

    def value(self, query: str, parameters: Parameters = ()) -> Any:
        return next(iter(self.column(query, parameters)), None)

    def write(self, query: str, parameters: Parameters = ()) -> int:
        """Returns the number of rows changed."""
        return self.write_many(query, [parameters])

    def write_many(self, query: str, rows: Iterable[Parameters]) -> int:
        with self.transaction():
            return self._handle().executemany(query, rows).rowcount

    @contextmanager
    def transaction(self, *, commit: bool = True) -> Iterator[None]:
        """All of the block's writes, or none. Within another transaction it joins that one."""
        with self._explained():
            handle = self._handle()
            if handle.in_transaction:
                yield
                return
            if not handle.on_disk:
                raise CurateError(f"There is no workspace at {self.path.parent}. Check the path.")
            with self._next_writer:
                handle.execute("BEGIN IMMEDIATE")
            try:
                yield
                if commit:
                    handle.commit()
            finally:
                handle.rollback()

    def compact(self) -> None:
        """Rewrite the file, since pages that were freed or are in the log keep what they held."""
        with self._explained(), self._next_writer:
            self._handle().executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        """Close it for every thread. The next query opens it again."""
        for handle in list(self._handles):
            handle.closed = True
            handle.close()

    def _handle(self) -> _Handle:
        handle = getattr(self._local, "handle", None)
        if handle is None or handle.closed or (not handle.on_disk and self.path.exists()):
            handle = self._local.handle = self._open(
                self.path if self.path.exists() else ":memory:"
            )
            self._handles.add(handle)
        return handle

    def _open(self, place: Path | str) -> _Handle:
        handle = sqlite3.connect(
            place, _WAIT_SECONDS, isolation_level=None, check_same_thread=False, factory=_Handle
        )
        handle.row_factory = sqlite3.Row
        handle.create_function("subject_key", 1, subject_key, deterministic=True)
        handle.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL")
        if isinstance(place, Path):
            handle.on_disk = True
            migrate(handle, place, self._next_writer)
            handle.execute("PRAGMA journal_mode = WAL")
        else:
            migrate(handle)
        handle.execute("PRAGMA foreign_keys = ON")
        return handle

    @contextmanager
    def _explained(self) -> Iterator[None]:
        busy = f"{self.path} is busy with another command. Wait for that to end, and try again."
        try:
            yield
        except Timeout:
            raise CurateError(busy) from None
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
            if code.startswith("BUSY"):
                raise CurateError(busy) from error
            if code.startswith(("FULL", "IOERR")):
                raise CurateError(
                    f"The disk is full, or failing ({error}). Make room and try again: "
                    "what was finished is saved."
                ) from error
            if code.startswith(("CORRUPT", "NOTADB", "CANTOPEN", "READONLY")):
                raise CurateError(
                    f"{self.path} cannot be used: {error}. "
                    "Check its permissions, or restore it from a backup."
                ) from error
            raise


class Queries:
    """The base of each group of named queries."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection
