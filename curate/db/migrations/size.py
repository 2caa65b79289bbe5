"""Formats 1 and 2 packed nothing, and stored a thumbnail of even the smallest picture."""

import sqlite3
from pathlib import Path

import numpy as np

from attributes.features import recipe_with_key
from curate.db.images import QUICK_TO_DECODE
from curate.db.vectors import packed
from periocular.finders import finder_named


def shrink(db: sqlite3.Connection, originals: Path) -> None:
    # Version 3 of the features is version 2, rounded.
    recipe = recipe_with_key("rich-3-mediapipe")

    def pack_features(vector: bytes) -> bytes:
        return packed(recipe.rounded(np.frombuffer(vector, "<f2")), recipe)

    def pack_landmarks(points: bytes, finder: str) -> bytes:
        scheme = finder_named(finder).scheme
        return scheme.to_bytes(np.frombuffer(points, "<f4").reshape(-1, scheme.dimensions))

    db.create_function("pack", 1, pack_features)
    db.create_function("pack", 2, pack_landmarks)
    db.create_function("is_stored", 1, lambda name: (originals / name[:2] / name).exists())
    db.execute(
        "UPDATE features SET vector = pack(vector), recipe = ? WHERE recipe = 'rich-2-mediapipe'",
        (recipe.key,),
    )
    db.execute(
        "UPDATE faces SET landmarks = pack(landmarks, finder) FROM images "
        "WHERE id = image_id AND length(landmarks)"
    )
    db.execute(
        f"""
        UPDATE thumbnails SET jpeg = x'' WHERE image_id IN (
            SELECT id FROM images WHERE {QUICK_TO_DECODE} AND is_stored(sha256)
        )
        """
    )
