"""Keeping decisions and labels in step with measures, claims and settings."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from attributes.consensus import Claim, resolve
from curate.corpus.clusters import Groups
from curate.workspace import AMONG, Workspace, among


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

    No face is detected again, and a face that a person has answered about is never rejected.
    """
    query = "SELECT id, source, status, reason, duplicate_of FROM records ORDER BY source"
    with workspace.writing() as db:
        before = {row["id"]: (row["status"], row["duplicate_of"]) for row in db.execute(query)}
        _settle_all(workspace)
        after = db.execute(query).fetchall()
        if dry_run:
            db.rollback()
    changes = [
        Change(id_, source, before[id_][0], status, reason, duplicate_of)
        for id_, source, status, reason, duplicate_of in after
        if before[id_] != (status, duplicate_of)
    ]
    return Redecision(not dry_run, changes, dict(Counter(row["status"] for row in after)))


def follow_settings(workspace: Workspace) -> None:
    """Decide again if the settings have changed, so that one corpus never mixes two rules."""
    if workspace.note("rules") != _rules(workspace):
        _settle_all(workspace)
        workspace.db.commit()


def settle(workspace: Workspace, image_ids: Iterable[int], groups: Groups | None = None) -> None:
    """Decide and label anew every cluster that holds one of these images."""
    db = workspace.db
    groups = groups or Groups(db, workspace.settings)
    clusters = db.execute(
        f"SELECT DISTINCT cluster FROM images WHERE id {AMONG}", (among(image_ids),)
    ).fetchall()
    for (cluster,) in clusters:
        groups.decide(cluster)
        _label(workspace, cluster)


def _settle_all(workspace: Workspace) -> None:
    settle(workspace, [row[0] for row in workspace.db.execute("SELECT id FROM images")])
    workspace.set_note("rules", _rules(workspace))


def _rules(workspace: Workspace) -> dict[str, Any]:
    catalogue = workspace.catalogue
    excludes = {name: sorted(catalogue.excluded_by(name)) for name in catalogue}
    return workspace.settings.model_dump(include={"quality", "duplicates"}) | {"excludes": excludes}


def _label(workspace: Workspace, cluster: int) -> None:
    """Pool the claims of each kept image and its copies. A rejected image keeps its own."""
    db, catalogue = workspace.db, workspace.catalogue
    stacks: dict[tuple[int, bool], dict[tuple, Claim]] = defaultdict(dict)
    for kept_id, image_id, attribute, origin, witness, value, weight, drawn, _ in db.execute(
        """
        SELECT kept_id, images.id, attribute, origin, witness || value, value, 1, 0, '' AS time
        FROM images JOIN sources ON image_id = images.id JOIN claims ON source_id = sources.id
        WHERE cluster = :cluster
        UNION ALL
        SELECT kept_id, id, attribute, 'annotator', annotator, value, weight, drawn, answered_at
        FROM images JOIN votes ON image_id = id WHERE cluster = :cluster
        UNION ALL
        SELECT kept_id, id, attribute, 'correction', id, value, 1, 0, ''
        FROM images JOIN corrections ON image_id = id WHERE cluster = :cluster
        ORDER BY time
        """,
        {"cluster": cluster},
    ):
        if attribute in catalogue:
            # One voice for each witness, however many copies it saw; a person's latest counts.
            stack = stacks[kept_id or image_id, kept_id is not None]
            earlier = stack.get((attribute, origin, witness))
            stack[attribute, origin, witness] = Claim(
                attribute,
                origin,
                None if value is None else bool(value),
                weight,
                drawn=bool(drawn or (earlier and earlier.drawn)),
            )
    db.execute(
        "DELETE FROM labels WHERE image_id IN (SELECT id FROM images WHERE cluster = ?)", (cluster,)
    )
    db.executemany(
        "INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (image_id, name, kept, label.value, label.origin, label.disputed, label.drawn)
            for (image_id, kept), stack in stacks.items()
            for name, label in resolve(stack.values(), catalogue.excluded_by).items()
        ],
    )
