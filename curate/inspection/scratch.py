"""A private workspace that lasts for one inspection."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from curate.workspace import Workspace

_PREFIX, _LOCK, _INNER = "curate-inspecting-", "in-use.lock", "workspace"


@contextmanager
def scratch_workspace(like: Workspace) -> Iterator[Workspace]:
    """Empty, with the other's settings. It is deleted after the block, however that ends."""
    like.catalogue  # noqa: B018 - a wrong setting must be reported with the user's own path.
    _delete_abandoned()
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as name, FileLock(Path(name, _LOCK)):
        workspace = Workspace(Path(name, _INNER), scheduler=like.scheduler, progress=like.progress)
        workspace.make_root()
        if like.settings_file.exists():
            shutil.copyfile(like.settings_file, workspace.settings_file)
        with closing(workspace):
            yield workspace


def _delete_abandoned() -> None:
    """A process that was killed outright has left copies of the photos behind."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # It is in use, or another user's.
            if not folder.is_symlink() and (folder / _INNER).is_dir():
                with FileLock(folder / _LOCK, timeout=0):
                    shutil.rmtree(folder / _INNER)
                shutil.rmtree(folder)
