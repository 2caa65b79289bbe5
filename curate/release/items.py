"""What of each kept face may leave the workspace."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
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


@dataclass(frozen=True)
class Item:
    """One face of an export.

    `source` is the row of the copy that stands for it. `shard` is the subfolder of its pictures
    with a slash, empty where one folder holds them all, and None where no pixels may leave.
    """

    source: Mapping[str, Any]
    split: str
    shard: str | None
    labels: dict[str, Label]
    subject: str | None
    reviewed: bool
    # Each is a stamp, an attribute and a sign.
    stamps: Collection[tuple[str, str, str]] = ()
    scores: Mapping[str, float] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """From the content, since a record's id would give away a guessed path."""
        return self.source["manifest_id"] or face_id(self.source["sha256"])

    @property
    def url(self) -> str | None:
        return self.source["source"] if self.source["crawled"] else None

    @property
    def url_hash(self) -> str | None:
        """That of the bytes at the URL. It is unknown if a manifest's crop stood in for them."""
        is_crop = (self.source["width"], self.source["height"]) == (FACE.width, FACE.height)
        stood_in = is_crop and face_id(self.source["sha256"]) != self.id
        return self.source["sha256"] if self.url and not stood_in else None

    @property
    def credits(self) -> dict[str, str | None]:
        terms = self.source["licence_url"] or licence_url(self.source["licence"])
        return {name: self.source[name] for name in CREDITS} | {"licence_url": terms}

    @property
    def files(self) -> dict[str, str]:
        """The path in the export of each of `CROP_NAMES`."""
        if self.shard is None:
            return {}
        folders = {kind: "" if kind == "face" else f"{kind}/" for kind in CROP_NAMES}
        return {k: f"{self.split}/{sub}{self.shard}{self.id}.jpg" for k, sub in folders.items()}

    def value(self, attribute: str) -> bool | None:
        return self.labels[attribute].value if attribute in self.labels else None


def choose_items(
    workspace: Workspace,
    attributes: Collection[str],
    *,
    private: bool,
    faces: Collection[int] | None = None,
) -> tuple[list[Item], dict[str, int]]:
    """Of these kept `faces` or of all, those to export, and how many give no pixels and why."""
    db = workspace.db
    with db.transaction():
        placements, seen = place_faces(workspace), db.releases.seen()
        label_rows, source_rows = db.releases.labels(), db.releases.copies()
    labels: dict[int, dict[str, Label]] = defaultdict(dict)
    for image_id, name, value, origin, drawn in label_rows:
        if name in attributes:
            answer = None if value is None else bool(value)
            labels[image_id][name] = Label(answer, origin, drawn=bool(drawn))
    copies = defaultdict(list)
    for row in source_rows:
        reason = None if private else _why_no_pixels(row, row["kept_id"] in seen)
        copies[row["kept_id"]].append((reason, dict(row)))
    items, withheld = [], Counter[str]()
    for kept_id, placement in placements.items():
        if faces is not None and kept_id not in faces:
            continue
        # The best copy may be one that cannot leave, where a lesser one can.
        reason, best = min(
            copies[kept_id], key=lambda c: (bool(c[0]), bool(c[0]) and not c[1]["crawled"])
        )
        if reason:
            withheld[reason] += 1
        # Nothing of a crawled picture leaves, not even its URL, until a person has seen it.
        if not reason or (best["crawled"] and kept_id in seen):
            subject = next(filter(None, (copy["subject"] for _, copy in copies[kept_id])), None)
            split, shard = placement.split, None if reason else ""
            items.append(Item(best, split, shard, labels[kept_id], subject, kept_id in seen))
    return _sharded(_one_for_each_id(items)), dict(withheld)


def with_scores(workspace: Workspace, items: list[Item]) -> list[Item]:
    from curate.classifiers.predictions import corpus_scores  # Few callers need the models.

    scores = corpus_scores(workspace, [item.source["kept_id"] for item in items])
    return [
        replace(item, scores={name: float(own[row]) for name, own in scores.items()})
        for row, item in enumerate(items)
    ]


def still_allowed(workspace: Workspace, items: list[Item], *, private: bool) -> list[Item]:
    """Less those that may no longer leave, or no longer with their pictures."""
    now, _ = choose_items(workspace, (), private=private)
    allowed = {(item.source["image_id"], bool(item.files)) for item in now}
    return [item for item in items if (item.source["image_id"], bool(item.files)) in allowed]


def _why_no_pixels(row: Row, is_reviewed: bool) -> str | None:
    if row["from_web"] and not is_reviewed:
        return UNREVIEWED
    if not allows_derivatives(row["licence"]):
        return "its licence does not allow it" if row["licence"] else "no licence is recorded"
    return None


def _one_for_each_id(items: list[Item]) -> list[Item]:
    """A manifest's crop that the user parted from its original must not share its file name."""
    uses = Counter(item.id for item in items)
    return [
        replace(item, source={**item.source, "manifest_id": None}) if uses[item.id] > 1 else item
        for item in items
    ]


def _sharded(items: list[Item]) -> list[Item]:
    """A large split gets subfolders, named by the first digits of the ids."""
    largest, digits = max(Counter(item.split for item in items).values(), default=0), 0
    while largest > _MOST_IN_A_FOLDER * 15**digits:  # Not 16: the ids fall a little unevenly.
        digits += 1
    return [
        replace(item, shard=f"{item.id[:digits]}/") if digits and item.files else item
        for item in items
    ]
