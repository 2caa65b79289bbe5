"""What `browse` reads: the columns that it filters by, and the records that it shows."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from curate.common.bars import Cause
from curate.db.connection import AMONG, Queries, Row, among

_SHOWN = """
    SELECT records.*, width, height, format, sha256, finder, measures,
        coalesce(images.split, records.split) AS side,
        EXISTS (SELECT 1 FROM thumbnails WHERE thumbnails.image_id = images.id) AS has_pixels
    FROM records LEFT JOIN images ON images.id = records.image_id
"""


@dataclass(frozen=True)
class Version:
    """A moment in the database's life. `schema` changes when the file is repaired."""

    schema: int
    change: int


@dataclass(frozen=True)
class Changes:
    images: Collection[int]
    source_rows: Collection[int]


class Browsing(Queries):
    def version(self) -> Version:
        latest = self._db.value("SELECT coalesce(max(id), 0) FROM changes")
        return Version(self._db.value("PRAGMA schema_version"), latest)

    def changes(self, since: Version, until: Version) -> Changes | None:
        """None if the log no longer tells, so that everything must be read again."""
        ((entries, *lists),) = self._db.rows(
            """
            SELECT count(*), json_group_array(DISTINCT image_id),
                json_group_array(DISTINCT source_row)
            FROM changes WHERE id > ? AND id <= ?
            """,
            (since.change, until.change),
        )
        if since.schema != until.schema or entries != until.change - since.change:
            return None
        return Changes(*(set(json.loads(text)) - {None} for text in lists))

    def columns(self, changes: Changes | None) -> list[Row]:
        """What is filtered and sorted by, for the sources that changed or for all."""
        only, parameters = "", []
        if changes:
            only = f"WHERE own.number {AMONG} OR own.image_id {AMONG}"
            parameters = [among(changes.source_rows), among(changes.images)]
        return self._db.rows(
            f"""
            SELECT own.number AS row, own.id, own.source || ' ' || coalesce(own.title, '') AS text,
                coalesce(kept_id, own.image_id, 0) AS face, status,
                iif(cause = '{Cause.MARKED}', cause,
                    substr(reason, 1, instr(reason || ':', ':') - 1)) AS reason, own.query,
                coalesce(images.split, own.split, 'none') AS split,
                iif(measures IS NULL, NULL, merit) AS quality,
                json_extract(measures, '$.sharpness') AS sharpness,
                json_extract(measures, '$.eye_distance') AS size,
                abs(json_extract(measures, '$.yaw')) AS turn,
                iif(status = 'held', (
                    SELECT min(maturity) FROM images AS kin WHERE kin.cluster = images.cluster
                ), NULL) AS maturity
            FROM sources AS own LEFT JOIN images ON images.id = own.image_id {only}
            """,
            parameters,
        )

    def labels(self, changes: Changes | None) -> list[tuple[str, tuple, list[int]]]:
        """Each attribute and (value, origin, disputed), with the images that have that label."""
        only, parameters = _of_changed(changes)
        rows = self._db.rows(
            f"""
            SELECT attribute, value, origin, disputed, json_group_array(image_id) FROM labels
            WHERE {only} GROUP BY kept, attribute, value, origin, disputed
            """,
            parameters,
        )
        return [(name, tuple(label), json.loads(images)) for name, *label, images in rows]

    def records(self, ids: Iterable[str]) -> list[Row]:
        """Each with the facts of its image, in no particular order."""
        return self._db.rows(f"{_SHOWN} WHERE records.id {AMONG}", (among(ids),))

    def copies(self, kept_id: int, most: int) -> list[Row]:
        """The records of a kept face: the kept one, then its duplicates."""
        return self._db.rows(
            f"""
            {_SHOWN} WHERE records.image_id IN (SELECT id FROM images WHERE kept_id = ?)
            ORDER BY status != 'kept', merit DESC, source LIMIT ?
            """,
            (kept_id, most),
        )

    def pictures_of_steps(self, most_each: int) -> dict[int, list[dict[str, str]]]:
        """The `source` and `title` of a few of the pictures that each standing step is about."""
        rows = self._db.rows(
            """
            SELECT steps.id, source, title FROM steps CROSS JOIN sightings ON number IN (
                SELECT DISTINCT coalesce(sighting, (
                    SELECT min(number) FROM sources WHERE sources.image_id = statements.image_id
                ))
                FROM statements WHERE step_id = steps.id LIMIT ?
            )
            """,
            (most_each,),
        )
        named: dict[int, list[dict[str, str]]] = {}
        for step, source, title in rows:
            named.setdefault(step, []).append({"source": source, "title": title})
        return named

    def answers(self, image_id: int) -> list[Row]:
        """Every answer on an image and its duplicates. One that `counts` was not set aside."""
        return self._db.rows(
            """
            SELECT attribute, 'annotator' AS origin, annotator AS witness, value,
                answered_at AS time, NOT excluded AS counts, 0 AS imported
            FROM tiles CROSS JOIN answers USING (task_key, position)
            JOIN tasks ON tasks.key = task_key JOIN annotators ON annotators.name = annotator
            WHERE image_id IN (SELECT id FROM images WHERE id = ?1 OR kept_id = ?1) ORDER BY time
            """,
            (image_id,),
        )


def _of_changed(changes: Changes | None) -> tuple[str, list[str]]:
    return (f"image_id {AMONG}", [among(changes.images)]) if changes else ("1", [])
