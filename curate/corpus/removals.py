"""The faces that annotators marked for removal, and that wait for the researcher."""

from dataclasses import dataclass

from curate.workspace import Workspace


@dataclass(frozen=True)
class Removal:
    """`marked_at` is the time of the first mark, in UTC."""

    id: str
    source: str
    marked_by: list[str]
    marked_at: str


def waiting_removals(workspace: Workspace) -> list[Removal]:
    removals: dict[str, Removal] = {}
    for mark in workspace.db.reviews.removal_marks():
        new = Removal(mark["record_id"], mark["source"], [], mark["marked_at"])
        if mark["annotator"] not in (removal := removals.setdefault(new.id, new)).marked_by:
            removal.marked_by.append(mark["annotator"])
    return list(removals.values())
