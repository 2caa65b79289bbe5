"""Formats 1 and 2 stored features unpacked, and a thumbnail of even the smallest picture."""

import sqlite3
from pathlib import Path

import numpy as np

from attributes.features import RECIPES
from curate.db.images import QUICK_TO_DECODE
from curate.db.vectors import packed


def shrink(db: sqlite3.Connection, originals: Path) -> None:
    recipes = {recipe.key: recipe for recipe in RECIPES}

    def pack(vector: bytes, key: str) -> bytes:
        return packed(np.frombuffer(vector, "<f2"), recipes[key]) if key in recipes else vector

    db.create_function("pack", 2, pack)
    db.create_function("is_stored", 1, lambda name: (originals / name[:2] / name).exists())
    db.execute("UPDATE features SET vector = pack(vector, recipe)")
    db.execute(
        f"""
        UPDATE thumbnails SET jpeg = x'' WHERE image_id IN (
            SELECT id FROM images WHERE {QUICK_TO_DECODE} AND is_stored(sha256)
        )
        """
    )
