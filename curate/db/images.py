"""Each distinct file content: its measures, its face, its cluster and what was decided of it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from curate.common.bars import Cause, Purpose, causes_against
from curate.db.connection import AMONG, Queries, Row, among

# Such a face's thumbnail is about as large as its original, and takes 1 ms to cut from it again.
QUICK_TO_DECODE = "measures NOTNULL AND width * height <= 160000"


@dataclass(frozen=True)
class FaceRow:
    landmarks: bytes
    fingerprint: bytes
    measures: Mapping[str, Any]
    merit: float
    look: str | None = None
    maturity: float | None = None


@dataclass(frozen=True)
class ImageRow:
    sha256: str
    format: str
    width: int
    height: int
    quantisation: float
    finder: str
    thumbnail: bytes
    face: FaceRow | None


class Images(Queries):
    def store(self, image: ImageRow) -> int:
        """Add an image, or replace the measures of a known one. Returns its id."""
        face = image.face
        with self._db.transaction():
            query = "SELECT 1 FROM images WHERE sha256 = ? AND measures NOTNULL"
            had_face = self._db.row(query, (image.sha256,))
            image_id = self._db.value(
                """
                INSERT INTO images
                    (sha256, format, width, height, quantisation, finder, merit, measures)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (sha256) DO UPDATE
                SET finder = excluded.finder, merit = excluded.merit, measures = excluded.measures
                RETURNING id
                """,
                (
                    *(image.sha256, image.format, image.width, image.height, image.quantisation),
                    image.finder,
                    face.merit if face else 0,
                    json.dumps(face.measures) if face else None,
                ),
            )
            own = (image_id,)
            if face and not had_face:  # To measure a face again must not change who is let in.
                self.store_looks([(image_id, face.look, face.maturity)])
            self._db.write("UPDATE images SET cluster = id WHERE id = ? AND cluster IS NULL", own)
            self._db.write("DELETE FROM features WHERE image_id = ?", own)
            self._db.write("DELETE FROM outdated_images WHERE image_id = ?", own)
            self._db.write("DELETE FROM pixel_checks WHERE first_id = ?1 OR second_id = ?1", own)
            self._db.write("REPLACE INTO thumbnails VALUES (?, ?)", (image_id, image.thumbnail))
            if face:
                self._db.write("REPLACE INTO faces VALUES (?, ?)", (image_id, face.landmarks))
                entry = image_id, face.fingerprint
                self._db.write("REPLACE INTO fingerprints VALUES (?, ?)", entry)
            else:
                self._db.write("DELETE FROM faces WHERE image_id = ?", own)
        return image_id

    def store_looks(self, looks: Iterable[tuple[int, str | None, float | None]]) -> None:
        self._db.write_many("UPDATE images SET look = ?2, maturity = ?3 WHERE id = ?1", looks)

    def with_cause(self, cause: Cause) -> list[int]:
        return self._db.column("SELECT id FROM images WHERE cause = ?", (cause,))

    def kept_without_look(self) -> list[int]:
        """The kept images, and their duplicates, that are from before there was a screen."""
        return self._db.column("SELECT id FROM images WHERE kept_id NOTNULL AND look IS NULL")

    def delete_pixels(self, image_ids: Iterable[int]) -> None:
        """Delete all that shows the faces. Their fingerprints, labels and answers stay."""
        ids = (among(image_ids),)
        for table in "thumbnails", "edge_maps", "features", "predictions", "run_predictions":
            self._db.write(f"DELETE FROM {table} WHERE image_id {AMONG}", ids)
        self._db.write(f"UPDATE faces SET landmarks = x'' WHERE image_id {AMONG}", ids)

    def spare_thumbnail(self, sha256: str) -> None:
        """Once its original is stored, a small picture's thumbnail is left empty."""
        own = f"FROM images WHERE sha256 = ? AND {QUICK_TO_DECODE}"
        # A row that only shrank would leave its page nearly empty.
        with self._db.transaction():
            self._db.write(f"DELETE FROM thumbnails WHERE image_id = (SELECT id {own})", (sha256,))
            self._db.write(f"INSERT INTO thumbnails SELECT id, x'' {own}", (sha256,))

    def eye_hashes(self) -> dict[int, bytes]:
        return dict(map(tuple, self._db.rows("SELECT image_id, hash FROM eye_hashes")))

    def store_eye_hashes(self, hashes: Mapping[int, bytes]) -> None:
        self._db.write_many("REPLACE INTO eye_hashes VALUES (?, ?)", hashes.items())

    def id_of(self, sha256: str) -> int:
        """0 if there is no such image."""
        return self._db.value("SELECT id FROM images WHERE sha256 = ?", (sha256,)) or 0

    def state_of(self, sha256: str) -> Row:
        """Its id, its cause, and whether it has a face."""
        query = "SELECT id, cause, measures NOTNULL FROM images WHERE sha256 = ?"
        return self._db.rows(query, (sha256,))[0]

    def is_measured(self, sha256: str, finder: str) -> bool:
        """Whether this finder has measured the content, and its thumbnail is stored."""
        query = (
            "SELECT 1 FROM images JOIN thumbnails ON image_id = id WHERE sha256 = ? AND finder = ?"
        )
        return self._db.row(query, (sha256, finder)) is not None

    def ids(self) -> set[int]:
        return set(self._db.column("SELECT id FROM images"))

    def with_hashes(self, contents: Iterable[str]) -> set[int]:
        return set(
            self._db.column(f"SELECT id FROM images WHERE sha256 {AMONG}", (among(contents),))
        )

    def known(self, contents: Iterable[str]) -> set[str]:
        query = f"SELECT sha256 FROM images WHERE sha256 {AMONG}"
        return set(self._db.column(query, (among(contents),)))

    def name_of(self, sha256: str) -> str | None:
        """A path or URL at which this content was seen: a present one, if there is any."""
        query = """
            SELECT source FROM sightings JOIN images ON images.id = image_id WHERE sha256 = ?
            ORDER BY status IS NULL, removed
        """
        return self._db.value(query, (sha256,))

    def outdated(self, finder: str, measures: Iterable[str]) -> list[Row]:
        """Those that another finder measured, that lack one of these measures, or a profile."""
        lacks_one = "SELECT 1 FROM json_each(?) WHERE NOT instr(measures, json_quote(value))"
        is_outdated = f"id IN outdated_images OR EXISTS ({lacks_one})"
        condition = f"finder != ? OR (length(landmarks) AND ({is_outdated}))"
        return self._to_measure(condition, finder, among(measures))

    def count_recoloured(self) -> int:
        """The faces whose measures were taken without their colour profile."""
        query = "SELECT count(*) FROM outdated_images CROSS JOIN faces USING (image_id)"
        return self._db.value(f"{query} WHERE length(landmarks)")

    def with_pixels_due(self) -> list[Row]:
        """The records' images that should have a thumbnail and, with a face, an original."""
        condition = f"record_id NOTNULL AND coalesce(cause, '') NOT {AMONG}"
        return self._to_measure(condition, among(causes_against(Purpose.STORE)))

    def _to_measure(self, condition: str, *parameters: str) -> list[Row]:
        """`has_verdict` is whether a person has answered about the face, or decided on it."""
        return self._db.rows(
            f"""
            SELECT id, sha256, finder, landmarks, measures NOTNULL AS has_face,
                EXISTS (SELECT 1 FROM thumbnails WHERE thumbnails.image_id = id) AS has_thumbnail,
                id IN (
                    SELECT image_id FROM votes UNION SELECT image_id FROM statements WHERE image_id
                ) AS has_verdict
            FROM images LEFT JOIN faces ON image_id = id WHERE {condition} ORDER BY id
            """,
            parameters,
        )

    def hashes(self, image_ids: Iterable[int] | None = None) -> set[str]:
        """The content hashes of these images and of their duplicates, or of all images."""
        if image_ids is None:
            return set(self._db.column("SELECT sha256 FROM images"))
        query = f"SELECT sha256 FROM images WHERE id {AMONG} OR kept_id {AMONG}"
        return set(self._db.column(query, (among(image_ids),) * 2))

    def newest_id(self) -> int:
        return self._db.value("SELECT coalesce(max(id), 0) FROM images")

    def count_kept(self) -> int:
        return self._db.value("SELECT count(*) FROM images WHERE kept_id = id")

    def rejections(self) -> dict[int, str]:
        query = "SELECT id, rejection FROM images WHERE rejection NOTNULL"
        return dict(map(tuple, self._db.rows(query)))

    def face(self, image_id: int) -> Row | None:
        """A name of it, its `sha256`, `finder` and `landmarks`; None if it has no stored face."""
        return self._db.row(
            """
            SELECT (SELECT source FROM sightings WHERE id = record_id), sha256, finder, landmarks
            FROM images JOIN faces ON image_id = images.id
            WHERE images.id = ? AND length(landmarks)
            """,
            (image_id,),
        )

    def get(self, image_id: int) -> Row | None:
        """Its columns, and its `landmarks`, `fingerprint`, `eye_hash` and `jpeg`, or None for each.

        `thumbnail_of` gives the thumbnail, of which `jpeg` is only the stored form.
        """
        return self._db.row(
            """
            SELECT images.*, landmarks, fingerprint, eye_hashes.hash AS eye_hash, jpeg FROM images
            LEFT JOIN faces ON faces.image_id = id LEFT JOIN thumbnails ON thumbnails.image_id = id
            LEFT JOIN fingerprints ON fingerprints.image_id = id
            LEFT JOIN eye_hashes ON eye_hashes.image_id = id
            WHERE id = ?
            """,
            (image_id,),
        )

    def sides(self) -> list[Row]:
        """Each kept image in the order of its hash, with its copies' `fixed` and `given` sides."""
        return self._db.rows(
            """
            SELECT kept.id, kept.sha256, group_concat(DISTINCT images.split) AS fixed,
                group_concat(DISTINCT sources.split) AS given
            FROM images AS kept JOIN images ON images.kept_id = kept.id
            LEFT JOIN sources ON image_id = images.id
            GROUP BY kept.id ORDER BY kept.sha256
            """
        )

    def owners(self) -> list[Row]:
        """For each source of a kept face: the `kept_id`, its `subject`, and a local `path`."""
        return self._db.rows(
            """
            SELECT kept_id, subject, iif(crawled, NULL, source) AS path
            FROM sources JOIN images ON images.id = image_id WHERE kept_id NOTNULL
            """
        )

    def set_sides(self, sides: Mapping[int, str]) -> None:
        query = "UPDATE images SET split = ?2 WHERE kept_id = ?1 AND split IS NOT ?2"
        self._db.write_many(query, sides.items())
