"""The columns that make a label table the manifest of an export."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

# Each lists the attributes whose label has that origin. A label that none lists is a table's.
ORIGIN_COLUMNS = {origin: f"{origin}_labels" for origin in ("keyword", "annotator", "correction")}
# `drawn_labels` lists the answers and corrections that are fit to test a model.
COLUMNS = (*ORIGIN_COLUMNS.values(), "drawn_labels", "reviewed", "label_stamps", "private")

# `label_stamps` reads `3fa9c2d1:+male,-old 07be41aa:~old`: what each stamp says of each attribute.
SIGNS, WITHDRAWN_SIGN = {True: "+", False: "-", None: "?"}, "~"


@dataclass(frozen=True)
class Listing:
    """What a manifest says of a face, beyond its labels and credit.

    `id` is None in a table that someone made by hand. `file` is the exported picture, if any.
    Each of `stamps` is a stamp, an attribute and a sign.
    """

    id: str | None
    origins: Mapping[str, str]
    drawn: frozenset[str]
    reviewed: bool
    private: bool
    file: str
    stamps: frozenset[tuple[str, str, str]]


def listing_in(cells: Mapping[str, str]) -> Listing | None:
    """None for a row of any other table."""
    if ORIGIN_COLUMNS["keyword"] not in cells:
        return None
    id_, file = cells.get("id", "").lower(), cells.get("file", "")
    origins = {
        name: origin
        for origin, column in ORIGIN_COLUMNS.items()
        for name in cells.get(column, "").split()
    }
    # Format 1 has no such column, but gave a picture only for a face that was reviewed.
    reviewed = cells["reviewed"].lower() == "yes" if "reviewed" in cells else bool(file)
    return Listing(
        id_ if re.fullmatch(r"[0-9a-f]{16}", id_) else None,
        origins,
        frozenset(cells.get("drawn_labels", "").split()),
        reviewed,
        cells.get("private", "").lower() == "yes",
        file,
        frozenset(
            (stamp, said[1:], said[0])
            for stamp, group in re.findall(r"\b([0-9a-f]{8}):(\S+)", cells.get("label_stamps", ""))
            for said in filter(None, group.split(","))
        ),
    )


def stamps_cell(stamps: Iterable[tuple[str, str, str]]) -> str:
    groups = defaultdict(list)
    for stamp, name, sign in sorted(stamps):
        groups[stamp].append(sign + name)
    return " ".join(f"{stamp}:{','.join(said)}" for stamp, said in groups.items())
