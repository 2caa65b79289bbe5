"""Which kept faces are held out for testing. A face's side is fixed when it is first used."""

from collections import defaultdict
from dataclasses import dataclass

from scipy.cluster.hierarchy import DisjointSet

from curate.common.names import digest
from curate.workspace import Workspace

_HELD_OUT_SHARE = 0.2


@dataclass(frozen=True)
class Placement:
    """`person` is the same for the faces that must stay together."""

    held_out: bool
    person: str


def place_faces(workspace: Workspace) -> dict[int, Placement]:
    """Each kept image, in an order that does not depend on when it arrived.

    The copies of a photo and the photos of a subject share a side. Where two sides meet, training
    wins: what a model has learnt from can never test it.
    """
    db = workspace.db
    rows = db.execute(
        """
        SELECT kept.id, kept.sha256, max(images.split) AS fixed, max(sources.split) AS given
        FROM images AS kept JOIN images ON images.kept_id = kept.id
        LEFT JOIN sources ON image_id = images.id
        GROUP BY kept.id ORDER BY kept.sha256
        """
    ).fetchall()
    people = {row["id"]: row["sha256"] for row in rows} | _subjects(workspace)
    known = defaultdict(set)
    for row in rows:
        if side := row["fixed"] or row["given"]:
            known[people[row["id"]]].add(side)
    sides = {image: max(known[person] or [_drawn(person)]) for image, person in people.items()}
    db.executemany(
        "UPDATE images SET split = ?2 WHERE kept_id = ?1 AND split IS NOT ?2", sides.items()
    )
    return {image: Placement(sides[image] == "test", person) for image, person in people.items()}


def _subjects(workspace: Workspace) -> dict[int, str]:
    """Two names for the copies of one photo are one person."""
    named = workspace.db.execute(
        """
        SELECT kept_id, 'subject ' || subject FROM sources JOIN images ON images.id = image_id
        WHERE kept_id NOTNULL AND subject NOTNULL
        """
    ).fetchall()
    names = dict(named)
    aliases = DisjointSet(name for _, name in named)
    for image, name in named:
        aliases.merge(names[image], name)
    first = {name: min(alike) for alike in aliases.subsets() for name in alike}
    return {image: first[name] for image, name in names.items()}


def _drawn(person: str) -> str:
    return "test" if int.from_bytes(digest(person)[:4]) < _HELD_OUT_SHARE * 2**32 else "train"
