"""What must stay out: images by their cause, and what is gone by its hashes."""

from collections.abc import Iterable
from enum import StrEnum

from curate.common.bars import Cause, Purpose, causes_against
from curate.db.connection import AMONG, Queries, Row, among


class Mark(StrEnum):
    """What a hash was taken of. All but the last were forgotten. Workspaces store the values."""

    SOURCE = "source"  # A URL or a creator.
    CONTENT = "content"
    PICTURE = "picture"
    EYES = "eyes"
    SUBJECT = "subject"
    EXPORTED = "exported"  # The crop of a crawled face, as it left.


class Bars(Queries):
    def marks(self, kind: Mark) -> set[bytes]:
        return set(self._db.column("SELECT hash FROM marks WHERE kind = ?", (kind,)))

    def mark(self, kind: Mark, hashes: Iterable[bytes]) -> None:
        query = "INSERT OR IGNORE INTO marks VALUES (?, ?)"
        self._db.write_many(query, ((kind, value) for value in hashes))

    def unmark(self, kind: Mark, value: bytes) -> bool:
        """Whether it was there."""
        return bool(self._db.write("DELETE FROM marks WHERE kind = ? AND hash = ?", (kind, value)))

    def against(self, purpose: Purpose) -> list[Row]:
        """The `id`, `sha256`, `cause` and `rejection` of each image that may not be used so."""
        query = f"SELECT id, sha256, cause, rejection FROM images WHERE cause {AMONG}"
        return self._db.rows(query, (among(causes_against(purpose)),))

    def crawled(self) -> dict[int, str]:
        """The hash of each image that came from the web, even if it was removed since."""
        query = """
            SELECT images.id, sha256 FROM sightings JOIN images ON images.id = image_id
            WHERE crawled
        """
        return dict(map(tuple, self._db.rows(query)))

    def to_purge(self) -> list[Row]:
        """The `id`, `sha256` and `has_pixels` of each image that is newly barred from the disk."""
        return self._db.rows(
            f"""
            SELECT id, sha256, EXISTS (SELECT 1 FROM thumbnails WHERE image_id = id) AS has_pixels
            FROM images WHERE cause {AMONG} AND NOT purged
            """,
            (among(causes_against(Purpose.STORE)),),
        )

    def set_purged(self, image_ids: Iterable[int]) -> None:
        self._db.write(f"UPDATE images SET purged = 1 WHERE id {AMONG}", (among(image_ids),))

    def records_with(self, *causes: Cause) -> dict[str, int]:
        """The image of each, by its path or URL."""
        query = f"""
            SELECT source, image_id FROM images CROSS JOIN sources ON image_id = images.id
            WHERE cause {AMONG}
        """
        return dict(map(tuple, self._db.rows(query, (among(causes),))))
