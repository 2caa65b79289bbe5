"""The folder of an export. It is filled only once all its files are written."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from curate.common.names import path_text
from curate.workspace import Workspace
from data_manifests.errors import CurateError

_DRAFT = ".curate-export.partial"
# In a draft that is whole: the names that are being moved out of it.
_MOVING = ".moving"


def require_empty(target: Path) -> None:
    """What an interrupted export left does not count."""
    ours = {_DRAFT, *_moved_from(target / _DRAFT)}
    if target.exists() and (target.is_file() or {path.name for path in target.iterdir()} - ours):
        raise CurateError(f"{path_text(target)} is not empty. Name a new folder, or an empty one.")


@contextmanager
def drafting(workspace: Workspace, target: Path, *, private: bool) -> Iterator[Path]:
    """A folder to write into, whose content moves into `target` if the block ends well.

    The draft is noted before it is made, so that `forget` finds it even after a kill.
    """
    notes, is_new = workspace.db.notes, not target.exists()
    discard_drafts(workspace)
    notes.set("export_drafts", [*notes.get("export_drafts"), str(target / _DRAFT)])
    _discard(target / _DRAFT)
    target.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    (target / _DRAFT).mkdir()
    try:
        yield target / _DRAFT
        require_empty(target)
        names = [path.name for path in (target / _DRAFT).iterdir()]
        (target / _DRAFT / _MOVING).write_text("\n".join(names))
        for name in names:
            (target / _DRAFT / name).rename(target / name)
        (target / _DRAFT / _MOVING).unlink()
    finally:
        discard_drafts(workspace)
        if is_new:
            with suppress(OSError):  # It is not empty if the export was written.
                target.rmdir()


def discard_drafts(workspace: Workspace) -> list[str]:
    """Delete what interrupted exports left. Returns a sentence for each that could not be."""
    drafts = [Path(name) for name in workspace.db.notes.get("export_drafts") or []]
    for draft in drafts:
        _discard(draft)
    # A draft whose folder is missing may lie on a disk that is not connected, or have been moved.
    remaining = [draft for draft in drafts if draft.exists() or not draft.parent.parent.exists()]
    workspace.db.notes.set("export_drafts", list(map(str, remaining)))
    return [
        f"{path_text(draft)}, left by an interrupted export, could not be reached."
        for draft in remaining
    ]


def _moved_from(draft: Path) -> list[str]:
    listing = draft / _MOVING
    names = listing.read_text().splitlines() if listing.is_file() else []
    return [path.name for path in draft.parent.glob("*") if path.name in names] if names else []


def _discard(draft: Path) -> None:
    """With what has been moved out of it, since half an export is none."""
    for name in _moved_from(draft):
        if not (draft / name).exists():
            (draft.parent / name).rename(draft / name)
    shutil.rmtree(draft, ignore_errors=True)
