"""The files that `inspect` writes, and deleting those that lie in a workspace."""

import hashlib
import os
from pathlib import Path

from curate.workspace import Workspace, is_ours

PAGE = "inspection.html"
_TABLES = ("files", "leaks", "conflicts", "label_errors", "balance")


def seal(table: bytes) -> str:
    """The page lists these, to tell its tables from ones that the user has edited since."""
    return hashlib.sha256(table).hexdigest()


def inspection_files(folder: Path) -> list[Path]:
    """Whatever is there under the names that `inspect` uses. The page is last."""
    paths = *(folder / f"{name}.csv" for name in _TABLES), folder / PAGE
    return [path for path in paths if path.exists()]


def unedited_files(folder: Path) -> list[Path]:
    """Those of `inspection_files` that are as `inspect` wrote them."""
    if not is_ours(folder / PAGE):
        return []
    *tables, page = inspection_files(folder)
    text = page.read_bytes()
    return [*(path for path in tables if seal(path.read_bytes()).encode() in text), page]


def discard_inspections(workspace: Workspace) -> None:
    """They show and name photos. `inspect` writes none deeper than a workspace's own subfolders."""
    for folder in workspace.root, *workspace.root.glob("*/"):
        if not os.access(folder, os.R_OK | os.X_OK):  # Such as lost+found.
            continue
        own = unedited_files(folder)
        drafts = [f"{PAGE}.partial", *(f"{name}.csv.partial" for name in _TABLES if own)]
        for path in *(folder / name for name in drafts), *own:
            if path.is_file():
                path.unlink()
