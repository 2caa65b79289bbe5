"""Images that may be copies of each other, and what comparing them gave."""

from collections.abc import Iterable, Iterator

from curate.db.connection import AMONG, Queries, Row, among

_CHUNK = 65_536


class Clusters(Queries):
    def ids(self, image_ids: Iterable[int] | None = None) -> list[int]:
        """The clusters that hold these images, or all."""
        if image_ids is None:
            return self._db.column("SELECT DISTINCT cluster FROM images")
        query = f"SELECT DISTINCT cluster FROM images WHERE id {AMONG}"
        return self._db.column(query, (among(image_ids),))

    def with_measures(self) -> list[Row]:
        """Each cluster with a face; whether that is alone; and its measures, finder and reason."""
        return self._db.rows(
            """
            SELECT cluster, count(*) = 1, measures, finder, rejection FROM images
            GROUP BY cluster HAVING max(measures NOTNULL)
            """
        )

    def images(self, clusters: Iterable[int]) -> list[int]:
        return self._db.column(f"SELECT id FROM images WHERE cluster {AMONG}", (among(clusters),))

    def of(self, image_id: int) -> int | None:
        return self._db.value("SELECT cluster FROM images WHERE id = ?", (image_id,))

    def merge(self, cluster: int, into: int) -> None:
        self._db.write("UPDATE images SET cluster = ? WHERE cluster = ?", (into, cluster))

    def relatives(self, image_ids: Iterable[int]) -> list[Row]:
        """The `cluster`, `id` and `kept_id` of each image of these images' clusters."""
        return self._db.rows(
            f"""
            SELECT cluster, id, kept_id FROM images
            WHERE cluster IN (SELECT cluster FROM images WHERE id {AMONG}) ORDER BY cluster
            """,
            (among(image_ids),),
        )

    def record_arrival(self, image_id: int, job_began: float, edges: bytes) -> None:
        """An image that is measured again keeps its first arrival."""
        query = "UPDATE images SET arrival = ? WHERE id = ? AND arrival IS NULL"
        self._db.write(query, (job_began, image_id))
        self._db.write("REPLACE INTO edge_maps VALUES (?, ?)", (image_id, edges))

    def contender(self, image_id: int) -> Row:
        """What chooses between close copies. `modified` is its oldest file's time, or None."""
        return self._db.rows(
            """
            SELECT merit, fingerprint, quantisation, arrival, edges, finder, landmarks,
                1.0 * width / height AS aspect,
                (SELECT min(CAST(substr(stamp, instr(stamp, ' ') + 1) AS INTEGER)) FROM sources
                    WHERE image_id = images.id) AS modified
            FROM images JOIN faces ON faces.image_id = id JOIN fingerprints USING (image_id)
            LEFT JOIN edge_maps ON edge_maps.image_id = id WHERE id = ?
            """,
            (image_id,),
        )[0]

    def pixel_check(self, first: int, second: int) -> Row | None:
        """The stored `similarity` and `same_eyes` of two images."""
        return self._db.row(
            "SELECT similarity, same_eyes FROM pixel_checks WHERE first_id = ? AND second_id = ?",
            sorted((first, second)),
        )

    def set_pixel_check(self, first: int, second: int, similarity: float, same_eyes: bool) -> None:
        self._db.write(
            "REPLACE INTO pixel_checks VALUES (?, ?, ?, ?)",
            (*sorted((first, second)), similarity, same_eyes),
        )

    def fingerprint(self, image_id: int) -> bytes:
        query = "SELECT fingerprint FROM fingerprints WHERE image_id = ?"
        return self._db.value(query, (image_id,))

    def fingerprints(self, image_ids: Iterable[int] | None = None) -> Iterator[list[Row]]:
        """The id and fingerprint of these faces, or of all, in chunks."""
        only = "" if image_ids is None else f"AND image_id {AMONG}"
        wanted, last = [] if image_ids is None else [among(image_ids)], -1
        while rows := self._db.rows(
            f"SELECT image_id, fingerprint FROM fingerprints WHERE image_id > ? {only} "
            f"ORDER BY image_id LIMIT {_CHUNK}",
            (last, *wanted),
        ):
            yield rows
            last = rows[-1][0]
