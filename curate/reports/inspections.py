"""The files that `inspect` writes, and deleting those that lie in a workspace."""

from contextlib import suppress

from curate.workspace import Workspace, is_ours

PAGE = "inspection.html"
TABLES = ("files", "leaks", "conflicts", "label_errors", "balance")


def discard_inspections(workspace: Workspace) -> None:
    """They show and name photos. `inspect` writes none deeper than a workspace's own subfolders."""
    for folder in workspace.root, *workspace.root.glob("*/"):
        with suppress(PermissionError):  # Such as lost+found.
            (folder / f"{PAGE}.partial").unlink(missing_ok=True)
            if is_ours(folder / PAGE):
                for name in TABLES:
                    for ending in "", ".partial":
                        (folder / f"{name}.csv{ending}").unlink(missing_ok=True)
                (folder / PAGE).unlink()
