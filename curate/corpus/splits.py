"""Which kept faces are held out for testing. A face's side is fixed when it is first used."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from curate.common.names import digest, loose_key
from curate.corpus.folders import person_folders
from curate.db import Row
from curate.workspace import Workspace

SPLITS = ("train", "val", "test")
_HELD_OUT_SHARE = 0.2
_SUBJECT, _FOLDER = "subject ", "folder "


@dataclass(frozen=True)
class Placement:
    """`person` is the same for the faces that must stay together.

    A face of `val` trains no model. It is `held_out` to test one only if no face is in `test`.
    """

    held_out: bool
    person: str
    is_val: bool = False

    @property
    def split(self) -> str:
        return "val" if self.is_val else "test" if self.held_out else "train"


def place_faces(workspace: Workspace) -> dict[int, Placement]:
    """Each kept image, in an order that does not depend on when it arrived.

    The copies of a photo and the photos of a person share a side. Where two sides meet, the earlier
    of `SPLITS` wins, since what a model has learnt from, or was chosen by, can never test it.
    """
    with workspace.db.transaction():
        sides, people = _sides(workspace, workspace.db.images.sides())
        workspace.db.images.set_sides(sides)
    testing = "test" if "test" in sides.values() else "val"
    return {
        image: Placement(side == testing, people[image], side == "val")
        for image, side in sides.items()
    }


def moved_faces(workspace: Workspace) -> dict[str, int]:
    """How many faces are not on the side that they were given. No side is fixed by this."""
    rows = workspace.db.images.sides()
    sides, _ = _sides(workspace, rows)
    moves = ((given, sides[row["id"]]) for row in rows for given in _listed(row["given"]))
    return dict(Counter(f"{given} to {side}" for given, side in moves if given != side))


def _sides(workspace: Workspace, rows: list[Row]) -> tuple[dict[int, str], dict[int, str]]:
    """Each image's side, and its person."""
    people = {row["id"]: row["sha256"] for row in rows} | _people(workspace)
    stored = {r["id"]: _first(own) for r in rows if (own := _listed(r["fixed"] or r["given"]))}
    known = defaultdict(set)
    first_photo: dict[str, str] = {}
    for row in rows:
        first_photo.setdefault(people[row["id"]], row["sha256"])
        if row["id"] in stored:
            known[people[row["id"]]].add(stored[row["id"]])
    # A face that a crawl picked for its looks cannot test a model, so it trains.
    screened = workspace.db.searches.screened_images()
    sides, names = {}, {}
    for image, person in people.items():
        is_guess = person.startswith(_FOLDER)
        # A folder's path changes with the machine, and must not decide its side.
        names[image] = first_photo[person] if is_guess else person
        drawn = "train" if image in screened else _drawn(names[image])
        # A guess from folders places new faces, but does not overrule a side that is set.
        sides[image] = (is_guess and stored.get(image)) or _first(known[person] or [drawn])
    return sides, names


def _listed(sides: str | None) -> list[str]:
    return sides.split(",") if sides else []


def _first(sides: Iterable[str]) -> str:
    return min(sides, key=SPLITS.index)


def _people(workspace: Workspace) -> dict[int, str]:
    """By subject or else by folder. Two names for the copies of one photo are one person."""
    from scipy.cluster.hierarchy import DisjointSet  # Slow to load, and few adds need it.

    owners = workspace.db.images.owners()
    # 7 and 007, or S1 and s1, may well be one person, and then must not be on two sides.
    spellings = defaultdict(set)
    for row in owners:
        spellings[loose_key(row["subject"] or "")].add(row["subject"])
    named = [
        (row["kept_id"], _SUBJECT + min(spellings[loose_key(row["subject"])]))
        for row in owners
        if row["subject"]
    ]
    has_subject = {image for image, _ in named}
    unnamed = {
        r["path"]: r["kept_id"] for r in owners if r["path"] and r["kept_id"] not in has_subject
    }
    folders = person_folders(unnamed, workspace.catalogue)
    named += [(unnamed[path], _FOLDER + folder) for path, folder in folders.items()]
    names = dict(named)
    aliases = DisjointSet(name for _, name in named)
    for image, name in named:
        aliases.merge(names[image], name)
    first = {name: min(alike) for alike in aliases.subsets() for name in alike}
    return {image: first[name] for image, name in names.items()}


def _drawn(person: str) -> str:
    return "test" if int.from_bytes(digest(person)[:4]) < _HELD_OUT_SHARE * 2**32 else "train"
