"""Formats 1 and 2 measured a picture's stored numbers, whatever its colour profile."""

import sqlite3
from pathlib import Path

from periocular.image import is_recoloured


def mark_recoloured(db: sqlite3.Connection, originals: Path) -> None:
    """Their features are computed again when next needed, and their measures by `remeasure`."""
    images = db.execute("SELECT id, sha256 FROM images WHERE measures NOTNULL").fetchall()
    ids = [(id_,) for id_, sha256 in images if is_recoloured(originals / sha256[:2] / sha256)]
    db.executemany("INSERT INTO outdated_images VALUES (?)", ids)
    db.executemany("DELETE FROM features WHERE image_id = ?", ids)
