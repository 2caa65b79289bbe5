"""What of each kept face may leave the workspace."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from curate.common.licences import allows_derivatives, licence_url
from curate.corpus.splits import place_faces
from curate.db import Row
from curate.workspace import Workspace

CREDITS = ("title", "creator", "licence", "licence_url", "landing_page")


@dataclass(frozen=True)
class Item:
    """`url` is None for the user's own photo, and `file` is None where no pixels may leave.

    `keyword_labels` are those that nothing but a search query vouches for.
    """

    image_id: int
    sha256: str
    split: str
    url: str | None
    file: str | None
    credits: dict[str, str | None]
    labels: dict[str, bool]
    keyword_labels: list[str]

    @property
    def id(self) -> str:
        """From the content, since a record's id would give away a guessed path."""
        return self.sha256[:16]


def releasable(workspace: Workspace, attributes: list[str]) -> tuple[list[Item], dict[str, int]]:
    """The items, and how many faces give no pixels for each reason."""
    db, placements = workspace.db, place_faces(workspace)
    labels: dict[int, dict[str, bool]] = defaultdict(dict)
    by_keyword = defaultdict(list)
    for name, image_id, value, origin, _ in db.labels.known():
        if name in attributes:
            labels[image_id][name] = bool(value)
            if origin == "keyword":
                by_keyword[image_id].append(name)
    seen, copies = db.releases.seen(), defaultdict(list)
    for row in db.releases.copies():
        copies[row["kept_id"]].append((_why_no_pixels(row, row["kept_id"] in seen), row))
    items, withheld = [], Counter[str]()
    for kept_id, placement in placements.items():
        # The best copy may be one that cannot leave, where a lesser one can.
        reason, row = min(
            copies[kept_id], key=lambda c: (bool(c[0]), bool(c[0]) and not c[1]["crawled"])
        )
        if reason:
            withheld[reason] += 1
        # Nothing of a crawled picture leaves, not even its URL, until a person has seen it.
        if not reason or (row["crawled"] and kept_id in seen):
            split = "test" if placement.held_out else "train"
            items.append(
                Item(
                    row["image_id"],
                    row["sha256"],
                    split,
                    row["source"] if row["crawled"] else None,
                    None if reason else f"{split}/{row['sha256'][:16]}.jpg",
                    _credits(row),
                    labels[kept_id],
                    by_keyword[kept_id],
                )
            )
    return items, dict(withheld)


def _why_no_pixels(row: Row, is_reviewed: bool) -> str | None:
    if row["from_web"] and not is_reviewed:
        return "no person has reviewed it, so it is left out altogether"
    if not allows_derivatives(row["licence"]):
        return "its licence does not allow it" if row["licence"] else "no licence is recorded"
    return None


def _credits(row: Row) -> dict[str, str | None]:
    terms = row["licence_url"] or licence_url(row["licence"])
    return {name: row[name] for name in CREDITS} | {"licence_url": terms}
