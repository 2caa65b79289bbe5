"""The SQLite connection, which no code outside this package sees."""

import json
import os
import sqlite3
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock, Timeout

from curate.db.migrations import is_current, migrate
from data_manifests.errors import CurateError

Row = sqlite3.Row
Parameters = Sequence[Any] | Mapping[str, Any]

# `IN` for a list of any length. Its parameter is `among(values)`.
AMONG = "IN (SELECT value FROM json_each(?))"

_WAIT_SECONDS, _WAIT_FOR_READERS_SECONDS = 60, 5


def among(values: Iterable[Any]) -> str:
    return json.dumps(list(values))


class DamagedError(CurateError):
    """The file's own structure is broken."""


class _Handle(sqlite3.Connection):
    """One thread's connection. Unlike its base class, it can be referenced weakly."""

    on_disk = closed = is_read_only = False


class Connection:
    """A database file, opened once for each thread that uses it.

    A file that does not exist reads as an empty corpus, until someone makes it. One that is
    read-only is read in place, and copied to a temporary folder once anything must be derived anew.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._copy: TemporaryDirectory | None = None
        self._copying = threading.Lock()
        self._handles: weakref.WeakSet[_Handle] = weakref.WeakSet()
        # SQLite keeps no queue of writers, so a crawl that commits and at once begins again would
        # starve a person's edit. Whoever holds this lock is the next to write.
        self._next_writer = FileLock(f"{path}.lock", timeout=_WAIT_SECONDS, mode=0o600)

    def is_read_only(self) -> bool:
        paths = self.path, self.path.parent
        return self.path.exists() and not all(os.access(path, os.W_OK) for path in paths)

    def create(self) -> None:
        """Make the file if there is none. It appears whole, so an empty one is always damage."""
        with self._explained(), self._next_writer:
            if not self.path.exists():
                draft = self.path.with_name(f"{self.path.name}.partial")
                try:
                    draft.touch(mode=0o600)
                    draft.write_bytes(self.empty())
                    draft.replace(self.path)
                finally:
                    draft.unlink(missing_ok=True)

    def empty(self) -> bytes:
        """The file of a corpus that holds nothing."""
        with closing(self._open(None)) as handle:
            return handle.serialize()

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

    def insert(self, query: str, parameters: Parameters = ()) -> int:
        """Returns the new row's id."""
        with self.transaction():
            return self._handle().execute(query, parameters).lastrowid or 0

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
            if handle.is_read_only:
                handle = self._move_to_a_copy(handle)
            with self._next_writer:
                handle.execute("BEGIN IMMEDIATE")
            try:
                yield
                if commit:
                    handle.commit()
            finally:
                handle.rollback()

    def wipe(self) -> bool:
        """Overwrite all that the log and the file still hold of deleted rows.

        False if a reader still needs the old pages, so that they could not be overwritten.
        """
        with self._explained(), self._next_writer:
            handle = self._handle()
            handle.execute(f"PRAGMA busy_timeout = {1000 * _WAIT_FOR_READERS_SECONDS}")
            try:
                handle.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            finally:
                handle.execute(f"PRAGMA busy_timeout = {1000 * _WAIT_SECONDS}")
            with self.transaction():
                if Path(f"{self.path}-wal").stat().st_size:
                    return False
                self._wipe_pages()
                # Any write makes the other connections drop the pages that they have in memory.
                handle.execute(f"PRAGMA user_version = {self.value('PRAGMA user_version')}")
            handle.execute("PRAGMA shrink_memory")
        return True

    def _wipe_pages(self) -> None:
        roots = self.column("SELECT rootpage FROM sqlite_schema WHERE rootpage")
        given = Path(__file__).with_name("wipe.py"), self.path, self.value("PRAGMA page_size")
        command = [sys.executable, "-I", "-S", *map(str, (*given, *roots))]
        with Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, text=True) as program:
            said = [line.strip() for line in program.stdout or ()] or ["it was stopped"]
            if program.wait():
                raise CurateError(
                    f"What was deleted could not be overwritten in {self.path}: {said[-1]}. "
                    "Run `curate check --repair`."
                )

    def close(self) -> None:
        """Close it for every thread. The next query opens it again."""
        for handle in list(self._handles):
            handle.closed = True
            handle.close()

    def _handle(self) -> _Handle:
        handle = getattr(self._local, "handle", None)
        if handle is None or handle.closed or (not handle.on_disk and self.path.exists()):
            handle = self._local.handle = self._open(self.path if self.path.exists() else None)
            self._handles.add(handle)
            if handle.is_read_only and not is_current(handle, self.path):
                handle = self._move_to_a_copy(handle)
        return handle

    def _move_to_a_copy(self, handle: _Handle) -> _Handle:
        with self._copying:
            if not self._copy:
                folder = TemporaryDirectory()
                with closing(sqlite3.connect(Path(folder.name, self.path.name))) as copy:
                    handle.backup(copy)
                self._copy, self._next_writer = folder, FileLock(Path(folder.name, "lock"))
        handle.closed = True
        handle.close()
        return self._handle()

    def _open(self, path: Path | None) -> _Handle:
        """With no path, an empty corpus in memory."""
        place = Path(self._copy.name, path.name) if path and self._copy else path
        uri, is_read_only = place.absolute().as_uri() if place else ":memory:", False
        if place and not self._copy and (is_read_only := self.is_read_only()):
            # Without its log beside it, SQLite would try to make one.
            uri += "?mode=ro" if Path(f"{place}-wal").exists() else "?immutable=1"
        handle = sqlite3.connect(
            uri,
            _WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=_Handle,
            uri=True,
        )
        handle.row_factory = sqlite3.Row
        handle.on_disk, handle.is_read_only = place is not None, is_read_only
        handle.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL")
        if not is_read_only:
            migrate(handle, path, self._next_writer, in_place=not self._copy)
            handle.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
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
            if code.startswith(("CORRUPT", "NOTADB")):
                raise DamagedError(
                    f"{self.path} is damaged: {error}. `curate check --repair` mends what it can, "
                    "and otherwise it takes a backup."
                ) from error
            if code.startswith(("CANTOPEN", "READONLY")):
                raise CurateError(
                    f"{self.path} cannot be used: {error}. Check its permissions."
                ) from error
            raise


class Queries:
    """The base of each group of named queries."""

    def __init__(self, connection: Connection) -> None:
        self._db = connection
