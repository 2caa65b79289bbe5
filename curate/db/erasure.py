"""Finding and deleting all that the database holds of a photo, a creator or a subject."""

import json
from collections.abc import Collection, Iterable

from curate.common.bars import Cause
from curate.db.connection import AMONG, Queries, Row, among

_HIT_URL, _HIT_PAGE = "json_extract(result, '$.url')", "json_extract(result, '$.landing_page')"
_IN_ORDER = "ORDER BY state = 'here', number"


class Erasing(Queries):
    def sightings(self, column: str, values: Iterable) -> list[Row]:
        """All that have one of these values, past and removed ones too. The latest come last."""
        query = f"SELECT * FROM sightings WHERE {column} {AMONG} {_IN_ORDER}"
        return self._db.rows(query, (among(values),))

    def named_after_forgetting(self, marks: Iterable[bytes]) -> list[Row]:
        """The sightings that are barred for a subject or creator with one of these marks."""
        query = f"""
            SELECT sightings.* FROM images CROSS JOIN sightings ON sightings.image_id = images.id
            CROSS JOIN statements ON sighting = number WHERE cause = ? AND detail {AMONG}
        """
        return self._db.rows(query, (Cause.WITHDRAWN, among(mark.hex() for mark in marks)))

    def names(self, column: str) -> set[str]:
        return set(self._db.column(f"SELECT DISTINCT {column} FROM sightings")) - {None, ""}

    def hits(self) -> list[Row]:
        """The `source`, `landing_page` and `creator` of each search result, fetched or not."""
        return self._db.rows(
            f"""
            SELECT {_HIT_URL} AS source, {_HIT_PAGE} AS landing_page,
                json_extract(result, '$.creator') AS creator FROM hits
            """
        )

    def files_without_subject(self) -> set[str]:
        query = "SELECT source FROM sources WHERE subject IS NULL AND image_id AND NOT crawled"
        return set(self._db.column(query))

    def delete(
        self,
        sightings: Collection[int],
        image_ids: Iterable[int],
        source_ids: Iterable[str],
        subjects: Collection[str],
        subject_keys: Collection[str],
    ) -> list[int]:
        """Returns the images that stay, and need a new verdict."""
        numbers, images, ids = among(sightings), among(image_ids), among(source_ids)
        named = f"topic = 'subject' AND value {AMONG}"
        self._db.write(
            f"""
            DELETE FROM hits WHERE source_id {AMONG} OR source_id NOT IN (SELECT id FROM sources)
            AND {_HIT_PAGE} IN (SELECT landing_page FROM sightings WHERE number {AMONG})
            """,
            (ids, numbers),
        )
        # Another photo may once have lain at an erased path, or been taken for this subject's.
        misnamed = (
            self._db.column(
                f"DELETE FROM statements WHERE {named} RETURNING sighting", (among(subjects),)
            )
            if subjects
            else []
        )
        self._db.write(
            f"""
            UPDATE sightings SET source = '', id = ''
            WHERE state = 'left' AND (id {AMONG} OR number {AMONG})
            """,
            (ids, among(misnamed)),
        )
        staying = self._db.column(
            f"""
            SELECT id FROM images WHERE cluster IN (SELECT cluster FROM images WHERE id {AMONG})
            UNION SELECT image_id FROM sightings WHERE number {AMONG} AND image_id NOTNULL
            """,
            (images, among(misnamed)),
        )
        if subject_keys:
            self._db.write(f"DELETE FROM statements WHERE subject {AMONG}", (among(subject_keys),))
        query = f"UPDATE sightings SET successor = NULL WHERE state = 'left' AND successor {AMONG}"
        self._db.write(query, (numbers,))
        self._db.write(f"DELETE FROM sightings WHERE number {AMONG}", (numbers,))
        self._db.write(f"DELETE FROM images WHERE id {AMONG}", (images,))
        self._db.write(
            "DELETE FROM label_tables "
            "WHERE NOT EXISTS (SELECT 1 FROM statements WHERE voice = witness)"
        )
        return staying

    def note(self, names: Iterable[bytes], left_behind: list[str]) -> None:
        query = "INSERT INTO erasures (left_behind) VALUES (?)"
        erasure = self._db.insert(query, (json.dumps(left_behind),))
        query = "INSERT OR IGNORE INTO erased_names VALUES (?, ?)"
        self._db.write_many(query, ((name, erasure) for name in names))

    def noted(self, start: bytes) -> list[list[str]]:
        """What each erasure left behind that went by a name whose hash starts so."""
        texts = self._db.column(
            """
            SELECT left_behind FROM erasures WHERE id IN (
                SELECT erasure_id FROM erased_names WHERE hash BETWEEN ? AND ?
            ) ORDER BY id
            """,
            (start, start.ljust(32, b"\xff")),
        )
        return list(map(json.loads, texts))
