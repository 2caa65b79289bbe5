"""The labels, which are derived from statements and answers."""

import json
from collections.abc import Iterable, Iterator

from curate.db.connection import AMONG, Queries, Row, among


class Labels(Queries):
    def standing(self, image_ids: Iterable[int]) -> dict[tuple[int, str], int]:
        """By image and attribute, the known labels of these images' kept faces."""
        query = f"""
            SELECT id, attribute, value FROM images CROSS JOIN labels ON image_id = kept_id
            WHERE id {AMONG} AND value NOTNULL
        """
        return {(row[0], row[1]): row[2] for row in self._db.rows(query, (among(image_ids),))}

    def of_images(self, image_ids: Iterable[int]) -> list[Row]:
        return self._db.rows(f"SELECT * FROM labels WHERE image_id {AMONG}", (among(image_ids),))

    def grouped(self, image_ids: Iterable[int]) -> Iterator[tuple[str, int, str, int, list[int]]]:
        """Each attribute, value, origin and `disputed`, with those of the images that have it."""
        # The plus has SQLite walk the index that is in this order, and not sort a million rows.
        rows = self._db.rows(
            f"""
            SELECT attribute, value, origin, disputed, json_group_array(image_id) FROM labels
            WHERE +image_id {AMONG} GROUP BY kept, attribute, value, origin, disputed
            """,
            (among(image_ids),),
        )
        return ((row[0], row[1], row[2], row[3], json.loads(row[4])) for row in rows)

    def known(self) -> list[Row]:
        """The attribute, image id, value, origin and `drawn` of each yes or no on a kept face."""
        return self._db.rows(
            "SELECT attribute, image_id, value, origin, drawn FROM labels "
            "WHERE kept AND value NOTNULL"
        )

    def counts(self) -> list[Row]:
        """The number of kept faces for each attribute, value, origin and `disputed`."""
        return self._db.rows(
            """
            SELECT attribute, value, origin, disputed, count(*) FROM labels WHERE kept = 1
            GROUP BY attribute, value, origin, disputed
            """
        )

    def disputes(self) -> set[tuple[int, str]]:
        query = "SELECT image_id, attribute FROM labels WHERE kept = 1 AND disputed"
        return set(map(tuple, self._db.rows(query)))

    def confirmed(self, attribute: str) -> list[int]:
        """The images, kept or not, that a table or a person says have the attribute."""
        return self._db.column(
            """
            SELECT image_id FROM labels
            WHERE kept IN (0, 1) AND attribute = ? AND value = 1 AND origin != 'keyword'
            """,
            (attribute,),
        )
