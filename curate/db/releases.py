"""What an export needs to know of each kept face, and what a manifest needs to find."""

from collections.abc import Iterable, Mapping

from curate.db.connection import AMONG, Queries, Row, among

# The images that a manifest knows by an id.
_LISTED = """(
    SELECT id FROM images WHERE sha256 BETWEEN ?1 AND ?1 || 'g'
    UNION SELECT image_id FROM sightings WHERE manifest_id = ?1
)"""


class Releases(Queries):
    def seen(self) -> set[int]:
        """The kept faces that a person has looked at, in any of their copies."""
        return set(
            self._db.column(
                """
                SELECT kept_id FROM images WHERE id IN (
                    SELECT image_id FROM votes UNION SELECT image_id FROM corrections WHERE seen
                    UNION SELECT image_id FROM sources WHERE reviewed
                )
                """
            )
        )

    def copies(self, kept_ids: Iterable[int]) -> list[Row]:
        """Each source of these kept faces, best first. `from_web` is whether it was crawled."""
        return self._db.rows(
            f"""
            SELECT number, image_id, kept_id, sha256, manifest_id, subject, licence, crawled,
                EXISTS (SELECT 1 FROM sources WHERE image_id = images.id AND crawled) AS from_web
            FROM images JOIN sources ON image_id = images.id WHERE kept_id {AMONG}
            ORDER BY images.id != kept_id, merit DESC, sha256, sources.id != record_id, source
            """,
            (among(kept_ids),),
        )

    def sources(self, sightings: Iterable[int]) -> dict[int, Row]:
        """By its number, each of these sightings with its image's measures."""
        query = f"""
            SELECT sightings.*, width, height, measures, finder, cluster
            FROM sightings JOIN images ON images.id = image_id WHERE number {AMONG}
        """
        return {row["number"]: row for row in self._db.rows(query, (among(sightings),))}

    def labels(self, image_ids: Iterable[int]) -> list[Row]:
        """The image id, attribute, value, origin and `drawn` of each label on these faces."""
        query = f"""
            SELECT image_id, attribute, value, origin, drawn FROM labels
            WHERE image_id {AMONG} AND NOT (disputed AND value IS NULL)
        """
        return self._db.rows(query, (among(image_ids),))

    def listed_ids(self, image_ids: Iterable[int]) -> set[str]:
        """The ids under which manifests brought these images, or their duplicates."""
        query = f"""
            SELECT manifest_id FROM sightings JOIN images ON images.id = image_id
            WHERE manifest_id NOTNULL AND (image_id {AMONG} OR kept_id {AMONG})
        """
        return set(self._db.column(query, (among(image_ids),) * 2))

    def listed_faces(self) -> list[Row]:
        """Each kept face that a manifest brought, with its id there."""
        return self._db.rows(
            """
            SELECT kept_id, manifest_id FROM sources JOIN images ON images.id = image_id
            WHERE manifest_id NOTNULL AND kept_id NOTNULL
            """
        )

    def content_of(self, manifest_id: str) -> str | None:
        """The hash of the stored picture that a manifest knows by this id, if there is one."""
        query = f"""
            SELECT sha256 FROM images JOIN thumbnails ON image_id = id WHERE id IN {_LISTED}
            ORDER BY sha256 NOT BETWEEN ?1 AND ?1 || 'g', merit DESC
        """
        return self._db.value(query, (manifest_id,))

    def is_held(self, manifest_id: str) -> bool:
        """Whether what was said of the face with this id still counts."""
        query = f"""
            SELECT 1 FROM images WHERE id IN {_LISTED} AND (
                kept_id NOTNULL
                OR EXISTS (SELECT 1 FROM sightings WHERE image_id = images.id AND NOT removed)
            )
        """
        return self._db.row(query, (manifest_id,)) is not None

    def own_stamps(self) -> set[str]:
        return set(self._db.column("SELECT DISTINCT stamp FROM label_stamps"))

    def stamps_of(self, kept_id: int) -> list[Row]:
        """The rows of `label_stamps` for a kept face and its copies."""
        query = (
            "SELECT label_stamps.* FROM images JOIN label_stamps ON image_id = id WHERE kept_id = ?"
        )
        return self._db.rows(query, (kept_id,))

    def stamp(
        self, image_id: int, stamp: str, labels: Mapping[str, tuple[bool | None, str]]
    ) -> None:
        """`labels` gives each attribute's value and origin."""
        self._db.write_many(
            "INSERT INTO label_stamps VALUES (?, ?, ?, ?, ?, 0)",
            ((image_id, name, stamp, *said) for name, said in labels.items()),
        )

    def withdraw_stamp(self, image_id: int, attribute: str, stamp: str) -> None:
        self._db.write(
            "UPDATE label_stamps SET withdrawn = 1 WHERE (image_id, attribute, stamp) = (?, ?, ?)",
            (image_id, attribute, stamp),
        )
