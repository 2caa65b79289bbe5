"""The groups by which results are broken down. They come from labels, never from predictions."""

from collections.abc import Sequence

from curate.workspace import Workspace

GROUPS = ("male", "female", "young", "old", "black", "white", "indian", "asian")


def perceived_groups(workspace: Workspace) -> dict[str, Sequence[int]]:
    """The images, kept or rejected, that a table or a person has put in each group."""
    catalogue = workspace.catalogue
    groups = {name: workspace.db.labels.confirmed(name) for name in GROUPS if name in catalogue}
    return {name: ids for name, ids in groups.items() if ids}
