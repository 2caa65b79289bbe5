"""Keeping each image's status and labels in step with its measures, its claims and the settings."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from attributes.consensus import resolve
from curate.corpus.claims import stacks_in
from curate.corpus.clusters import Clusters
from curate.corpus.minors import screen_stored_titles
from curate.db import Database
from curate.workspace import Workspace
from data_manifests.attributes import Catalogue

# Raise this when a default or a rule changes, so that the same measures are decided otherwise and
# older workspaces must be decided again.
_RULES_VERSION = 2
_CLUSTERS_AT_ONCE = 500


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
    applied: bool
    changes: list[Change]
    counts: dict[str, int]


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
        settle_all(workspace)
        after = db.records.statuses()
    changes = [
        Change(row["id"], row["source"], old["status"], *(row[k] for k in _AFTER))
        for row in after
        if (old := before.get(row["id"], row))["status"] != row["status"]
        or old["duplicate_of"] != row["duplicate_of"]
    ]
    return Redecision(not dry_run, changes, dict(Counter(row["status"] for row in after)))


_AFTER = "status", "reason", "duplicate_of"


@contextmanager
def editing(workspace: Workspace) -> Iterator[Database]:
    """One quick, whole change to the corpus. It does not wait for a running job to end."""
    workspace.require_workspace()
    follow_settings(workspace)
    with workspace.db.transaction():
        yield workspace.db


def follow_settings(workspace: Workspace) -> None:
    """Decide again if the settings have changed, so that one corpus never mixes two rules."""
    if workspace.db.notes.get("rules") != _rules(workspace):
        settle_all(workspace)


def settle(
    workspace: Workspace, image_ids: Iterable[int], clusters: Clusters | None = None
) -> None:
    """Decide and label anew every cluster that holds one of these images."""
    _settle(workspace, workspace.db.clusters.ids(image_ids), clusters)


def settle_all(workspace: Workspace) -> None:
    """Decide every cluster anew, and label anew those whose labels may have changed.

    Whoever changes a claim calls `settle`, so the rest of the labels are already right.
    """
    db, rules = workspace.db, _rules(workspace)
    before = db.notes.get("rules") or {}
    if before != rules:
        db.notes.set("rules", None)  # A job that is cut short leaves a mix of both.
    relabel = any(before.get(key) != rules[key] for key in ("excludes", "version"))
    screen_stored_titles(db)
    everything = db.clusters.ids()
    for start in range(0, len(everything), _CLUSTERS_AT_ONCE):
        _settle(workspace, everything[start : start + _CLUSTERS_AT_ONCE], relabel=relabel)
    db.notes.set("rules", rules)


def _settle(
    workspace: Workspace, ids: list[int], clusters: Clusters | None = None, relabel: bool = True
) -> None:
    """Without `relabel`, a cluster keeps its labels unless a decision on it changes."""
    db, catalogue = workspace.db, workspace.catalogue
    clusters = clusters or Clusters(db, workspace.settings)
    with db.transaction():
        for cluster, members in db.clusters.members(ids).items():
            if clusters.decide(members) or relabel:
                _label(db, catalogue, cluster)


def _rules(workspace: Workspace) -> dict[str, Any]:
    catalogue = workspace.catalogue
    return workspace.settings.model_dump(include={"quality", "duplicates"}, exclude_unset=True) | {
        "excludes": {name: sorted(catalogue.excluded_by(name)) for name in catalogue},
        "version": _RULES_VERSION,
    }


def _label(db: Database, catalogue: Catalogue, cluster: int) -> None:
    db.labels.replace_in(
        cluster,
        [
            (image_id, name, kept, label.value, label.origin, label.disputed, label.drawn)
            for (image_id, kept), stack in stacks_in(db, catalogue, cluster).items()
            for name, label in resolve(stack.claims.values(), catalogue.excluded_by).items()
        ],
    )
