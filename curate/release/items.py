"""What of each kept face may leave the workspace."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from attributes.consensus import Label
from curate.common.licences import allows_derivatives, licence_url
from curate.common.names import face_id
from curate.corpus.splits import place_faces
from curate.db import Row
from curate.workspace import Workspace
from periocular.alignment import FACE
from periocular.named_crops import CROP_NAMES

CREDITS = ("title", "creator", "licence", "licence_url", "landing_page")
UNREVIEWED = "no person has reviewed it, so it is left out altogether"
# The Hugging Face Hub takes fewer than 10,000 entries in a folder.
_MOST_IN_A_FOLDER = 9000
_AT_ONCE = 500

# For a kept face, each model's score.
Scores = Callable[[int], Mapping[str, float]]


@dataclass(frozen=True, slots=True)
class Choice:
    """One face of an export, in the few bytes that are held of every face at once.

    `image_id` and `sighting` are of the copy that stands for it. `id` is from the content, since a
    record's id would give away a guessed path. `shard` is the subfolder of its pictures with a
    slash, empty where one folder holds them all, and None where no pixels may leave.
    """

    kept_id: int
    image_id: int
    sighting: int
    sha256: str
    id: str
    split: str
    shard: str | None
    subject: str | None
    reviewed: bool
    from_web: bool

    @property
    def files(self) -> dict[str, str]:
        """The path in the export of each of `CROP_NAMES`."""
        if self.shard is None:
            return {}
        folders = {kind: "" if kind == "face" else f"{kind}/" for kind in CROP_NAMES}
        return {k: f"{self.split}/{sub}{self.shard}{self.id}.jpg" for k, sub in folders.items()}


@dataclass(frozen=True, slots=True)
class Item(Choice):
    """A chosen face with all that is said of it. `source` is its copy's row."""

    source: Mapping[str, Any]
    labels: dict[str, Label]
    scores: Mapping[str, float]
    # Each is a stamp, an attribute and a sign.
    stamps: Collection[tuple[str, str, str]] = ()

    @property
    def url(self) -> str | None:
        return self.source["source"] if self.source["crawled"] else None

    @property
    def url_hash(self) -> str | None:
        """That of the bytes at the URL. It is unknown if a manifest's crop stood in for them."""
        is_crop = (self.source["width"], self.source["height"]) == (FACE.width, FACE.height)
        stood_in = is_crop and face_id(self.sha256) != self.id
        return self.sha256 if self.url and not stood_in else None

    @property
    def credits(self) -> dict[str, str | None]:
        terms = self.source["licence_url"] or licence_url(self.source["licence"])
        return {name: self.source[name] for name in CREDITS} | {"licence_url": terms}

    def value(self, attribute: str) -> bool | None:
        return self.labels[attribute].value if attribute in self.labels else None


def choose_faces(
    workspace: Workspace, *, private: bool, faces: Collection[int] | None = None
) -> tuple[list[Choice], dict[str, int]]:
    """Of these kept `faces` or of all, those to export, and how many give no pixels and why."""
    db, chosen, withheld = workspace.db, [], Counter[str]()
    with db.transaction():
        splits = {face: placement.split for face, placement in place_faces(workspace).items()}
        seen = db.releases.seen()
        for kept_id, copies in _copies(
            workspace, [f for f in splits if faces is None or f in faces]
        ):
            reasons = [None if private else _why_no_pixels(c, kept_id in seen) for c in copies]
            # The best copy may be one that cannot leave, where a lesser one can.
            reason, best = min(
                zip(reasons, copies, strict=True),
                key=lambda c: (bool(c[0]), bool(c[0]) and not c[1]["crawled"]),
            )
            if reason:
                withheld[reason] += 1
            # Nothing of a crawled picture leaves, not even its URL, until a person has seen it.
            if not reason or (best["crawled"] and kept_id in seen):
                choice = Choice(
                    *(kept_id, best["image_id"], best["number"], best["sha256"]),
                    id=best["manifest_id"] or face_id(best["sha256"]),
                    split=splits[kept_id],
                    shard=None if reason else "",
                    subject=next(filter(None, (copy["subject"] for copy in copies)), None),
                    reviewed=kept_id in seen,
                    from_web=bool(best["from_web"]),
                )
                chosen.append(choice)
    return _sharded(_one_for_each_id(chosen)), dict(withheld)


def still_allowed(workspace: Workspace, chosen: list[Choice], *, private: bool) -> list[Choice]:
    """Less those that may no longer leave, or no longer with their pictures."""
    now, _ = choose_faces(workspace, private=private)
    allowed = {(face.image_id, face.shard is None) for face in now}
    return [face for face in chosen if (face.image_id, face.shard is None) in allowed]


def scores_by_face(workspace: Workspace, chosen: Sequence[Choice]) -> Scores:
    from curate.classifiers.predictions import corpus_scores  # Few callers need the models.

    rows = {face.kept_id: row for row, face in enumerate(chosen)}
    columns = corpus_scores(workspace, list(rows))
    return lambda kept_id: {name: float(own[rows[kept_id]]) for name, own in columns.items()}


def batches_of(
    workspace: Workspace,
    chosen: Sequence[Choice],
    attributes: Collection[str],
    scores: Scores | None = None,
) -> Iterator[list[Item]]:
    """The faces' items, a few hundred at a time."""
    db = workspace.db
    for start in range(0, len(chosen), _AT_ONCE):
        some = chosen[start : start + _AT_ONCE]
        sources = db.releases.sources(face.sighting for face in some)
        labels: dict[int, dict[str, Label]] = defaultdict(dict)
        for kept_id, name, value, origin, drawn in db.releases.labels(f.kept_id for f in some):
            if name in attributes:
                answer = None if value is None else bool(value)
                labels[kept_id][name] = Label(answer, origin, drawn=bool(drawn))
        yield [
            Item(
                **{own.name: getattr(face, own.name) for own in fields(face)},
                source=dict(sources[face.sighting]),
                labels=labels[face.kept_id],
                scores=scores(face.kept_id) if scores else {},
            )
            for face in some
        ]


def _copies(workspace: Workspace, faces: list[int]) -> Iterator[tuple[int, list[Row]]]:
    for start in range(0, len(faces), _AT_ONCE):
        copies: dict[int, list[Row]] = {face: [] for face in faces[start : start + _AT_ONCE]}
        for row in workspace.db.releases.copies(copies):
            copies[row["kept_id"]].append(row)
        yield from copies.items()


def _why_no_pixels(row: Row, is_reviewed: bool) -> str | None:
    if row["from_web"] and not is_reviewed:
        return UNREVIEWED
    if not allows_derivatives(row["licence"]):
        return "its licence does not allow it" if row["licence"] else "no licence is recorded"
    return None


def _one_for_each_id(chosen: list[Choice]) -> list[Choice]:
    """A manifest's crop that the user parted from its original must not share its file name."""
    uses = Counter(face.id for face in chosen)
    return [
        replace(face, id=face_id(face.sha256)) if uses[face.id] > 1 else face for face in chosen
    ]


def _sharded(chosen: list[Choice]) -> list[Choice]:
    """A large split gets subfolders, named by the first digits of the ids."""
    largest, digits = max(Counter(face.split for face in chosen).values(), default=0), 0
    while largest > _MOST_IN_A_FOLDER * 15**digits:  # Not 16: the ids fall a little unevenly.
        digits += 1
    return [
        replace(face, shard=f"{face.id[:digits]}/") if digits and face.shard == "" else face
        for face in chosen
    ]
