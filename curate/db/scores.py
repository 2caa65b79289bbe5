"""Small cached vectors by which faces are ranked, and the faces that are there to rank or to draw.

The vectors are rows of `features`, and so go when a face is erased or measured again.
"""

import json
from collections.abc import Iterable

from curate.common.statements import CONFIRMED
from curate.db.connection import AMONG, Queries, Row, among


class Scores(Queries):
    def vectors(self, image_ids: Iterable[int], key: str) -> dict[int, bytes]:
        query = f"SELECT image_id, vector FROM features WHERE image_id {AMONG} AND recipe = ?"
        return dict(map(tuple, self._db.rows(query, (among(image_ids), key))))

    def store(self, key: str, vectors: Iterable[tuple[int, bytes]]) -> None:
        """Each is an image id and a vector. Faces that were erased meanwhile are passed over."""
        self._db.write_many(
            """
            REPLACE INTO features
            SELECT image_id, ?, ? FROM faces WHERE image_id = ? AND length(landmarks)
            """,
            ((key, vector, image_id) for image_id, vector in vectors),
        )

    def unlabelled(self, attribute: str) -> list[Row]:
        """The image id, record id and source of each kept face that has no yes or no."""
        return self._db.rows(
            """
            SELECT images.id, record_id, source FROM images JOIN sources ON sources.id = record_id
            WHERE kept_id = images.id AND NOT EXISTS (
                SELECT 1 FROM labels
                WHERE labels.image_id = images.id AND attribute = ? AND value NOTNULL
            )
            ORDER BY record_id
            """,
            (attribute,),
        )

    def has_untested_faces(self, attribute: str) -> bool:
        """Whether a face that is held out, or has no side yet, still lacks a verified label."""
        query = """
            SELECT 1 FROM images WHERE kept_id = id AND split IS NOT 'train' AND NOT EXISTS (
                SELECT 1 FROM labels
                WHERE image_id = images.id AND attribute = ? AND origin != 'keyword'
            )
            LIMIT 1
        """
        return self._db.row(query, (attribute,)) is not None

    def training_labels(self, attribute: str, value: bool, most: int) -> tuple[int, int]:
        """Of up to `most` such labels: those on training faces, and on faces with no side yet."""
        sides = self._db.column(
            """
            SELECT split FROM labels JOIN images ON id = image_id
            WHERE kept = 1 AND attribute = ? AND value = ? AND coalesce(split, 'train') = 'train'
            LIMIT ?
            """,
            (attribute, value, most),
        )
        return sides.count("train"), sides.count(None)

    def labels(self, attribute: str) -> list[tuple[int | None, str, int, list[int]]]:
        """Each value, origin and `drawn`, with the kept faces that have that label."""
        rows = self._db.rows(
            """
            SELECT value, origin, drawn, json_group_array(image_id) FROM labels
            WHERE kept = 1 AND attribute = ? GROUP BY value, origin, drawn
            """,
            (attribute,),
        )
        return [(value, origin, drawn, json.loads(ids)) for value, origin, drawn, ids in rows]

    def draws(self, attribute: str) -> tuple[list[int], list[float], list[int]]:
        """Kept faces, their chances, and whether they were drawn. A copy's row is its face's."""
        (lists,) = self._db.rows(
            """
            SELECT json_group_array(kept_id), json_group_array(chance), json_group_array(drawn)
            FROM draws CROSS JOIN images ON id = image_id WHERE attribute = ? AND kept_id NOTNULL
            """,
            (attribute,),
        )
        faces, chances, drawn = map(json.loads, lists)
        return faces, chances, drawn

    def drawn(self, attribute: str) -> dict[int, float]:
        """The chance of each kept face that was drawn."""
        query = """
            SELECT kept_id, max(chance) FROM draws CROSS JOIN images ON id = image_id
            WHERE attribute = ? AND drawn AND kept_id NOTNULL GROUP BY kept_id
        """
        return dict(map(tuple, self._db.rows(query, (attribute,))))

    def store_draws(self, attribute: str, draws: Iterable[tuple[int, float, bool]]) -> None:
        """Each is an image id, its chance and whether it is drawn. Erased faces are passed over."""
        self._db.write_many(
            """
            INSERT INTO draws SELECT ?1, id, ?3, ?4 FROM images WHERE id = ?2
            ON CONFLICT DO UPDATE SET chance = ?3, drawn = ?4
            """,
            ((attribute, *row) for row in draws),
        )

    def records(self, image_ids: Iterable[int]) -> dict[int, tuple[str, str]]:
        """The record id and source of each of these faces that is kept."""
        query = f"""
            SELECT images.id, record_id, source FROM images JOIN sources ON sources.id = record_id
            WHERE images.id {AMONG} AND kept_id = images.id
        """
        return {row[0]: (row[1], row[2]) for row in self._db.rows(query, (among(image_ids),))}

    def sides(self, image_ids: Iterable[int]) -> dict[int, str | None]:
        """The split of each of these faces that is kept."""
        query = f"SELECT id, split FROM images WHERE id {AMONG} AND kept_id = id"
        return dict(map(tuple, self._db.rows(query, (among(image_ids),))))

    def suspects(self, image_ids: Iterable[int] | None) -> list[Row]:
        """The image id, attribute, value, origin and score of each label that training doubted."""
        only, parameters = _of(image_ids)
        query = f"""
            SELECT image_id, attribute, value, origin, score
            FROM predictions CROSS JOIN labels USING (image_id, attribute, value)
            WHERE {only} AND suspect AND kept
        """
        return self._db.rows(query, parameters)

    def newer_labels(self, names: Iterable[str], image_ids: Iterable[int] | None) -> list[Row]:
        """The same of those given since the training here. A face new to it has no score."""
        only, parameters = _of(image_ids)
        query = f"""
            SELECT image_id, attribute, labels.value, origin, score
            FROM labels LEFT JOIN predictions USING (image_id, attribute)
            WHERE EXISTS (SELECT 1 FROM predictions) AND {only} AND +kept AND +attribute {AMONG}
                AND labels.value NOTNULL AND predictions.value IS NOT labels.value
        """
        return self._db.rows(query, (*parameters, among(names)))

    def confirmed(self, image_ids: Iterable[int]) -> set[tuple[int, str, int]]:
        """Each kept face, attribute and value that a person has confirmed.

        The user does so by giving a label that already stands, and an annotator by agreeing with
        another annotator or with a table.
        """
        rows = self._db.rows(
            """
            WITH own AS (
                SELECT id, kept_id FROM images WHERE kept_id IN (SELECT value FROM json_each(?1))
            )
            SELECT kept_id, attribute, value FROM (
                SELECT kept_id, attribute, value, detail, max(statements.id)
                FROM own CROSS JOIN statements ON image_id = own.id
                WHERE topic = 'label' GROUP BY kept_id, attribute
            ) WHERE detail = ?2
            UNION
            SELECT kept_id, attribute, value FROM own CROSS JOIN votes ON image_id = own.id
            GROUP BY kept_id, attribute, value HAVING count(DISTINCT annotator) > 1 OR EXISTS (
                SELECT 1 FROM sightings CROSS JOIN statements AS said ON sighting = number
                WHERE sightings.image_id = own.id
                    AND origin = 'table'
                    AND (said.attribute, said.value) = (votes.attribute, votes.value)
            )
            """,
            (among(image_ids), CONFIRMED),
        )
        return set(map(tuple, rows))


def _of(image_ids: Iterable[int] | None) -> tuple[str, list[str]]:
    return ("1", []) if image_ids is None else (f"image_id {AMONG}", [among(image_ids)])
