"""Cached attribute features, and what the attribute models made of each label."""

import json
from collections.abc import Iterable

from curate.db.connection import AMONG, Queries, Row, among


class Features(Queries):
    def vector(self, image_id: int, recipe: str) -> bytes:
        query = "SELECT vector FROM features WHERE image_id = ? AND recipe = ?"
        return self._db.value(query, (image_id, recipe))

    def missing(self, image_ids: Iterable[int], recipe: str) -> list[Row]:
        """The id, hash and finder of each of these faces that has no vector yet."""
        return self._db.rows(
            f"""
            SELECT id, sha256, finder FROM images JOIN faces ON image_id = id WHERE id {AMONG}
            AND NOT EXISTS (SELECT 1 FROM features WHERE image_id = id AND recipe = ?)
            """,
            (among(image_ids), recipe),
        )

    def landmarks(self, image_id: int) -> bytes:
        return self._db.value("SELECT landmarks FROM faces WHERE image_id = ?", (image_id,))

    def store(self, vectors: Iterable[tuple[int, str, bytes]]) -> None:
        """Each is an image id, a recipe's key and a vector."""
        self._db.write_many("REPLACE INTO features VALUES (?, ?, ?)", vectors)

    def labels(self) -> list[tuple[str, int, str, int, list[int]]]:
        """Each attribute, value, origin and `drawn`, with the kept faces that have that label."""
        rows = self._db.rows(
            """
            SELECT attribute, value, origin, drawn, json_group_array(image_id) FROM labels
            WHERE kept AND value NOTNULL GROUP BY attribute, value, origin, drawn
            """
        )
        return [(row[0], row[1], row[2], row[3], json.loads(row[4])) for row in rows]

    def kept_hashes(self) -> dict[int, str]:
        return dict(map(tuple, self._db.rows("SELECT id, sha256 FROM images WHERE kept_id = id")))

    def training_side(self) -> list[int]:
        """The kept images that are not held out, in the order of their hashes, which is random."""
        query = "SELECT id FROM images WHERE kept_id = id AND split = 'train' ORDER BY sha256"
        return self._db.column(query)

    def add_run_predictions(self, part: str, rows: Iterable[tuple[int, bool, float, bool]]) -> None:
        """Each is an image id, its label, its score and whether the label is suspect."""
        self._db.write_many(
            "REPLACE INTO run_predictions SELECT id, ?1, ?3, ?4, ?5 FROM images WHERE id = ?2",
            ((part, *row) for row in rows),
        )

    def run_scores(self, part: str) -> dict[int, float]:
        query = "SELECT image_id, score FROM run_predictions WHERE part = ?"
        return dict(map(tuple, self._db.rows(query, (part,))))

    def part_sizes(self) -> dict[str, int]:
        query = "SELECT part, count(*) FROM run_predictions GROUP BY part"
        return dict(map(tuple, self._db.rows(query)))

    def keep_only_parts(self, parts: Iterable[str]) -> None:
        self._db.write(f"DELETE FROM run_predictions WHERE part NOT {AMONG}", (among(parts),))

    def switch_predictions(
        self, unchanged: Iterable[str], parts: Iterable[tuple[str, bool, str]]
    ) -> None:
        """Keep the `unchanged` attributes' rows, and add each attribute, held out and part's."""
        with self._db.transaction():
            query = f"DELETE FROM predictions WHERE attribute NOT {AMONG}"
            self._db.write(query, (among(unchanged),))
            self._db.write_many(
                """
                REPLACE INTO predictions SELECT image_id, ?, ?, value, score, suspect
                FROM run_predictions WHERE part = ?
                """,
                parts,
            )

    def training_images(self) -> list[int]:
        """The images that the current attribute models learnt from."""
        return self._db.column("SELECT DISTINCT image_id FROM predictions WHERE NOT held_out")
