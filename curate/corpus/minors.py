"""Keeping out the pictures that a table says may be of minors, under whatever name they come."""

import sqlite3
from collections.abc import Collection

from curate.common.sources import RefusalError
from curate.corpus.blocklist import leave_marks, marks_of
from curate.workspace import AMONG, among

MINOR = RefusalError("minor: its table gives an age that may be under 18", "rejected")
COPY_OF_MINOR = RefusalError(
    "minor: a table gives a copy of it an age that may be under 18", "rejected"
)


def minors_in(db: sqlite3.Connection) -> set[str]:
    return {mark.decode() for mark in marks_of(db, "minor")}


def record_ages(
    db: sqlite3.Connection, minors: Collection[str], adults: Collection[str]
) -> list[int]:
    """Mark and unmark content hashes. Returns the stored images that need a new decision."""
    db.executemany(
        "DELETE FROM marks WHERE kind = 'minor' AND hash = ?",
        [(sha256.encode(),) for sha256 in adults],
    )
    leave_marks(db, "minor", map(str.encode, minors))
    rows = db.execute(f"SELECT id FROM images WHERE sha256 {AMONG}", (among([*minors, *adults]),))
    return [row[0] for row in rows]
