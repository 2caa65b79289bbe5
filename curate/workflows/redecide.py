"""Applying changed settings to the stored measures."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass, fields

from curate.corpus.decisions import settle_all
from curate.erasure.minors import purge_minors
from curate.workspace import Workspace
from periocular.measures import Measures


@dataclass(frozen=True)
class Change:
    id: str
    source: str
    before: str
    after: str
    reason: str | None
    duplicate_of: str | None


@dataclass(frozen=True)
class Redecision:
    """`unmeasured` faces lack a measure that has a limit, until `remeasure` has run."""

    applied: bool
    changes: list[Change]
    counts: dict[str, int]
    unmeasured: int
    left_behind: list[str]


def redecide(workspace: Workspace, *, dry_run: bool = False) -> Redecision:
    """Apply the workspace's quality limits and duplicate threshold to the stored measures.

    No face is detected again. No limit rejects a face that a person has kept or answered about.

    Parameters
    ----------
    workspace : Workspace
    dry_run : bool
        Report the changes, and do not make them.

    Returns
    -------
    Redecision
        The records whose status changes, and the number in each status afterwards.

    Examples
    --------
    >>> for change in curate.redecide(workspace, dry_run=True).changes:
    ...     print(change.source, change.before, change.after)
    """
    workspace.require_corpus()
    with workspace.writing() as db, db.transaction(commit=False) if dry_run else nullcontext():
        before = {row["id"]: row for row in db.records.statuses()}
        settle_all(workspace, only_limits=True)
        after = db.records.statuses()
        left = [] if dry_run else purge_minors(workspace)
    unmeasured = db.images.outdated(
        workspace.finder, (measure.name for measure in fields(Measures))
    )
    changes = [
        Change(row["id"], row["source"], old["status"], *(row[k] for k in _AFTER))
        for row in after
        if (old := before.get(row["id"], row))["status"] != row["status"]
        or old["duplicate_of"] != row["duplicate_of"]
    ]
    counts = dict(Counter(row["status"] for row in after))
    faces = sum(bool(row["landmarks"]) for row in unmeasured)
    return Redecision(not dry_run, changes, counts, faces, left)


_AFTER = "status", "reason", "duplicate_of"
