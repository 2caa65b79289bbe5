"""Formats 1 and 2 stored features unpacked, and a thumbnail of even the smallest picture."""

import sqlite3
from pathlib import Path

import numpy as np

from attributes.features import recipe_with_key
from curate.db.images import QUICK_TO_DECODE
from curate.db.vectors import packed


def shrink(db: sqlite3.Connection, originals: Path) -> None:
    # Version 3 of the features is version 2, rounded.
    recipe = recipe_with_key("rich-3-mediapipe")
    db.create_function("pack", 1, lambda v: packed(recipe.rounded(np.frombuffer(v, "<f2")), recipe))
    db.create_function("is_stored", 1, lambda name: (originals / name[:2] / name).exists())
    db.execute(
        "UPDATE features SET vector = pack(vector), recipe = ? WHERE recipe = 'rich-2-mediapipe'",
        (recipe.key,),
    )
    db.execute(
        f"""
        UPDATE thumbnails SET jpeg = x'' WHERE image_id IN (
            SELECT id FROM images WHERE {QUICK_TO_DECODE} AND is_stored(sha256)
        )
        """
    )
