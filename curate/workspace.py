"""The folder that holds a corpus, its models and its settings."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from curate.common.names import expanded
from curate.settings import Settings, load_settings, settings_template
from data_manifests.attributes import Catalogue
from data_manifests.errors import CurateError
from periocular.finders import DEFAULT_FINDER

FORMAT_VERSION = 1
DATABASE = "corpus.sqlite"

# Called with a stage's name, the steps done, and the steps in all where that is known.
Progress = Callable[[str, int, int | None], None]


class Workspace:
    """A workspace, made on first write.

    `root` defaults to `CURATE_WORKSPACE`, else `./curate-workspace`. `scheduler` is the address
    of a Dask scheduler to do the work on each image, in place of this machine's cores.
    """

    def __init__(
        self,
        root: str | Path | None = None,
        *,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        chosen = root or os.environ.get("CURATE_WORKSPACE") or "curate-workspace"
        self.root = expanded(chosen).resolve()
        self.scheduler = scheduler
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self.settings_file = self.root / "curate.toml"
        self.database = self.root / DATABASE
        self.originals = self.root / "originals"
        self.models = self.root / "models"
        self.attributes_file = self.models / "attributes.npz"
        self.matcher_file = self.models / "matcher.npz"
        self.gallery_file = self.models / "gallery.npz"
        self.runs = self.root / "runs"
        self.label_studio = self.root / "label-studio"
        self.report_file = self.root / "report.html"
        self._lock = FileLock(self.root / "writer.lock", timeout=0, mode=0o600)

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.settings_file)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.settings.attributes, self.settings.disabled_attributes)

    @property
    def finder(self) -> str:
        """The id of the finder that measures this workspace's faces."""
        return DEFAULT_FINDER

    @cached_property
    def db(self) -> sqlite3.Connection:
        """The corpus. A workspace that does not exist yet reads as an empty one."""
        return self.connect()

    def connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(
            self.database if self.database.exists() else ":memory:",
            timeout=30,
            check_same_thread=False,
        )
        db.row_factory = sqlite3.Row
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise CurateError(f"{self.root} was written by a newer curate. Upgrade to open it.")
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
        )
        if version == 0:
            schema = files("curate").joinpath("schema.sql").read_text("utf-8")
            db.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT_VERSION}; COMMIT")
        return db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Be the one writer. What is not committed by the end is committed, or undone on error."""
        self.catalogue  # noqa: B018 - wrong settings must stop a command before it writes.
        self.make_root()
        try:
            self._lock.acquire()
        except Timeout:
            raise CurateError(
                f"Another curate command is using the workspace {self.root}. "
                "Wait for it to end, then run this one again."
            ) from None
        try:
            if not self.database.exists():
                self.close()
                self.database.touch(mode=0o600)
            if not self.settings_file.exists():
                self.settings_file.touch(mode=0o600)
                self.settings_file.write_text(settings_template(), "utf-8")
            with self.db:
                yield self.db
        finally:
            self._lock.release()

    def require_corpus(self) -> None:
        """A mistyped workspace must not be made anew by a command that can only fail in it."""
        if not self.db.execute("SELECT 1 FROM sources").fetchone():
            raise CurateError(
                f"The workspace {self.root} holds no faces. Get some with `curate crawl QUERY` "
                "or `curate add FOLDER`, or name another with --workspace."
            )

    def make_root(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that holds the user's other things keeps its mode; ours inside are private.
        if set(self.root.iterdir()) <= {self.settings_file}:
            self.root.chmod(0o700)

    def close(self) -> None:
        if db := self.__dict__.pop("db", None):
            db.close()

    def original(self, sha256: str) -> Path:
        return self.originals / sha256[:2] / sha256

    def note(self, name: str) -> Any:
        row = self.db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else None

    def set_note(self, name: str, value: Any) -> None:
        self.db.execute("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))


def among(values: Any) -> str:
    """The parameter for `IN (SELECT value FROM json_each(?))`, which has no limit on length."""
    return json.dumps(list(values))


AMONG = "IN (SELECT value FROM json_each(?))"
