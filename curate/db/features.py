"""Cached attribute features, and what the current models made of each label."""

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

    def replace_predictions(self, rows: Iterable[tuple]) -> None:
        """Each is an image id, attribute, held out, label, score and whether it is suspect."""
        with self._db.transaction():
            self._db.write("DELETE FROM predictions")
            self._db.write_many("INSERT INTO predictions VALUES (?, ?, ?, ?, ?, ?)", rows)

    def training_images(self) -> list[int]:
        """The images that the current attribute models learnt from."""
        return self._db.column("SELECT DISTINCT image_id FROM predictions WHERE NOT held_out")

    def suspects(self) -> list[Row]:
        """The likely errors that still stand, worst first within each attribute."""
        return self._db.rows(
            """
            SELECT record_id, source, attribute, value, origin, score
            FROM predictions JOIN labels USING (image_id, attribute, value)
            JOIN images ON images.id = predictions.image_id JOIN sources ON sources.id = record_id
            WHERE suspect AND kept AND origin IN ('keyword', 'table')
            ORDER BY attribute, abs(score) DESC
            """
        )
