"""Which kept faces are held out for testing. A face's side is fixed when it is first used."""

from collections import defaultdict
from dataclasses import dataclass

from curate.sources import digest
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
        SELECT kept.id, coalesce('subject ' || min(subject), kept.sha256) AS person,
            max(images.split) AS fixed, max(sources.split) AS given
        FROM images AS kept JOIN images ON images.kept_id = kept.id
        JOIN sources ON image_id = images.id
        GROUP BY kept.id ORDER BY kept.sha256
        """
    ).fetchall()
    known = defaultdict(set)
    for row in rows:
        if side := row["fixed"] or row["given"]:
            known[row["person"]].add(side)
    sides = {row["id"]: max(known[row["person"]] or [_drawn(row["person"])]) for row in rows}
    db.executemany(
        "UPDATE images SET split = ?2 WHERE kept_id = ?1 AND split IS NOT ?2", sides.items()
    )
    return {row["id"]: Placement(sides[row["id"]] == "test", row["person"]) for row in rows}


def _drawn(person: str) -> str:
    return "test" if int.from_bytes(digest(person)[:4]) < _HELD_OUT_SHARE * 2**32 else "train"
