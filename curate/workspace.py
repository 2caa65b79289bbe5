"""The folder that holds a corpus, its models and its settings."""

import hashlib
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from curate.archives import close_archives
from curate.common.names import expanded
from curate.db import Database
from curate.settings import Settings, load_settings, settings_template
from data_manifests.attributes import Catalogue
from data_manifests.errors import CurateError
from periocular.finders import DEFAULT_FINDER

DATABASE = "corpus.sqlite"
_ORIGINAL = re.compile(r"originals/(?P<start>[0-9a-f]{2})/(?P=start)[0-9a-f]{62}(\.partial)?")
# What the first bytes of each file that we replace hold. A workspace may be a folder in which
# the user has files of the same names.
_SIGNATURES = {
    ".html": b"Made by curate on",
    ".md": b"# Model card: periocular attributes",
    ".npz": b"json.npy",
}

# Called with a stage's name, the steps done, and the steps in all where that is known.
Progress = Callable[[str, int, int | None], None]


class Workspace:
    """A folder with a corpus, its models and its settings. It is made on the first write.

    One object can serve a long-lived process and be shared between its threads. It sees what other
    processes write, and reads `curate.toml` again when that changes.

    Parameters
    ----------
    root : str or Path, optional
        The folder. The default is `CURATE_WORKSPACE`, else `./curate-workspace`.
    scheduler : str, optional
        The address of a Dask scheduler to do the work on each image, in place of local cores.
    progress : callable, optional
        Called with a stage's name, the steps done, and the steps in all or None.

    Examples
    --------
    >>> workspace = curate.Workspace("study")
    >>> curate.status(workspace).kept
    0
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
        self._storing = self.root / "storing.lock"
        self.models = self.root / "models"
        self.attributes_file = self.models / "attributes.npz"
        self.matcher_file = self.models / "matcher.npz"
        self.gallery_file = self.models / "gallery.npz"
        self.model_files = {
            "attributes": self.attributes_file,
            "matcher": self.matcher_file,
            "gallery": self.gallery_file,
        }
        self.runs = self.root / "runs"
        self.label_studio = self.root / "label-studio"
        self.report_file = self.root / "report.html"
        self.db = Database(self.database)
        self._job = FileLock(self.root / "writer.lock", timeout=0, mode=0o600)
        self._review = FileLock(self.root / "review.lock", timeout=0, mode=0o600)
        self._job_turn = threading.RLock()
        self._configured: tuple[object, Settings, Catalogue] | None = None

    @property
    def settings(self) -> Settings:
        return self._configuration()[0]

    @property
    def catalogue(self) -> Catalogue:
        return self._configuration()[1]

    @property
    def finder(self) -> str:
        """The id of the finder that measures this workspace's faces."""
        stored, wanted = self.db.notes.get("finder"), self.settings.finder
        if stored and wanted and stored != wanted and self.db.images.newest_id():
            raise CurateError(
                f"curate.toml names the finder {wanted}, but the faces were measured by {stored}. "
                "Run `curate remeasure`, or change the setting back."
            )
        return wanted or stored or DEFAULT_FINDER

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """Run a long job, such as a crawl or a training.

        Meanwhile this object's other threads wait their turn, and any other job is refused. Quick
        edits and review go on beside it, so it must write in short transactions.
        """
        self.catalogue  # noqa: B018 - wrong settings must stop a command before it writes.
        self.require_writable()
        self.make_root()
        with self.holding_job():
            self.db.create()
            if not self.settings_file.exists():
                self.settings_file.touch(mode=0o600)
                self.settings_file.write_text(settings_template(), "utf-8")
            if not self.db.images.newest_id():
                self.db.notes.set("finder", self.finder)
            self._discard_uncommitted()
            try:
                yield self.db
            finally:
                close_archives()
                self._discard_uncommitted()

    @contextmanager
    def holding_job(self) -> Iterator[None]:
        """Keep other jobs out, without touching the database."""
        with self._job_turn, self._holding(self._job):
            yield

    @contextmanager
    def reviewing(self) -> Iterator[Database]:
        """Be the one command that talks to Label Studio."""
        self.require_workspace()
        self.require_writable()
        with self._holding(self._review):
            yield self.db

    def require_workspace(self) -> None:
        """A mistyped path must not become a workspace through a command that has nothing to do."""
        if not self.database.exists():
            raise CurateError(f"There is no workspace at {self.root}. Check the path.")

    def require_writable(self) -> None:
        if self.db.is_read_only():
            raise CurateError(
                f"The workspace {self.root} is read-only, and this command writes to it. "
                "Make it writable, or work on a copy."
            )

    def require_no_erasure(self) -> None:
        """Until it has ended, what it is to erase could still be used."""
        if self.db.notes.get("erasing"):
            raise CurateError(
                "An erasure is under way, or was interrupted. If it was, run that `forget` again, "
                "or `curate check --repair`."
            )

    def require_corpus(self) -> None:
        if not self.db.sightings.exist():
            raise CurateError(
                f"The workspace {self.root} holds no faces. Check its path, or get some with "
                "`curate crawl QUERY` or `curate add FOLDER`."
            )

    def require_replaceable(self, *paths: Path) -> None:
        """Refuse to go on if a file that curate did not make has one of these names."""
        for path in paths:
            if path.exists() and not is_ours(path):
                raise CurateError(
                    f"{path} was not made by curate, or is damaged, and is in the way. "
                    "Move it, or use a folder of its own as the workspace."
                )

    def make_root(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that holds the user's other things keeps its mode; ours inside are private.
        if set(self.root.iterdir()) <= {self.settings_file}:
            self.root.chmod(0o700)

    def close(self) -> None:
        """Let go of the database. The next use opens it again."""
        self.db.close()

    def original(self, sha256: str) -> Path:
        return self.originals / sha256[:2] / sha256

    def stored_originals(self) -> list[Path]:
        """The files that we put in `originals/`, where the user may have photos too."""
        return list(filter(is_stored_original, self.originals.glob("*/*")))

    def unknown_originals(self) -> set[str]:
        """The names of those that the database has no image for."""
        known = self.db.images.hashes()
        # By name first, since a `Path` for each file would be most of the time that `forget` takes.
        others = (
            Path(folder, name)
            for folder, _, names in os.walk(self.originals)
            for name in set(names) - known
        )
        return {path.name for path in others if is_stored_original(path)}

    def store_original(self, sha256: str, data: bytes) -> None:
        from periocular.storage import replacing  # It loads NumPy, which `status` can do without.

        self.originals.mkdir(mode=0o700, exist_ok=True)
        with self._storing.open("a") as noted:
            noted.write(f"{sha256}\n")
        with replacing(self.original(sha256)) as file:
            file.write(data)
        self.db.images.spare_thumbnail(sha256)

    def _discard_uncommitted(self) -> None:
        """Delete the originals that an interrupted job stored, but never got to record."""
        if self._job.lock_counter == 1 and self._storing.exists():
            stored = set(re.findall(r"[0-9a-f]{64}", self._storing.read_text()))
            for sha256 in stored - self.db.images.known(stored):
                self.original(sha256).unlink(missing_ok=True)
                self.original(sha256).with_suffix(".partial").unlink(missing_ok=True)
            self._storing.unlink()

    def _configuration(self) -> tuple[Settings, Catalogue]:
        text = self.settings_file.read_bytes() if self.settings_file.exists() else b""
        known = self._configured
        if known is None or known[0] != text:
            settings = load_settings(self.settings_file)
            catalogue = Catalogue(settings.attributes, settings.disabled_attributes)
            known = self._configured = text, settings, catalogue
        return known[1:]

    @contextmanager
    def _holding(self, lock: FileLock) -> Iterator[None]:
        try:
            lock.acquire()
        except Timeout:
            raise CurateError(
                f"Another curate command is using the workspace {self.root}. "
                "Wait for it to end, then run this one again."
            ) from None
        try:
            yield
        finally:
            lock.release()


def whole_original(path: Path) -> bytes | None:
    """None if it is missing, or is not what its name says."""
    data = path.read_bytes() if path.is_file() else b""
    return data if hashlib.sha256(data).hexdigest() == path.name else None


def is_stored_original(path: Path) -> bool:
    """Whether it is a workspace's own copy of a picture, finished or not."""
    is_named_so = _ORIGINAL.fullmatch("/".join(path.parts[-3:]))
    return bool(is_named_so) and (path.parents[2] / DATABASE).exists()


def is_ours(path: Path) -> bool:
    """Whether this report, model card or model file exists, and was written by curate."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURES[path.suffix] in file.read(16_384)
