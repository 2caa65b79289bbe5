"""What an export needs to know of each kept face."""

from curate.db.connection import Queries, Row


class Releases(Queries):
    def seen(self) -> set[int]:
        """The kept faces that a person has looked at, in any of their copies."""
        return set(
            self._db.column(
                """
                SELECT kept_id FROM images WHERE id IN (
                    SELECT image_id FROM votes UNION SELECT image_id FROM corrections WHERE seen
                )
                """
            )
        )

    def copies(self) -> list[Row]:
        """Each source of a kept face, best first. `from_web` is whether its bytes were crawled."""
        return self._db.rows(
            """
            SELECT sources.*, sha256, kept_id, EXISTS (
                SELECT 1 FROM sources AS other WHERE other.image_id = images.id AND other.crawled
            ) AS from_web
            FROM images JOIN sources ON image_id = images.id WHERE kept_id NOTNULL
            ORDER BY merit DESC, sha256, sources.id != record_id, source
            """
        )
