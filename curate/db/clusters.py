"""Images that may be copies of each other, and the decision on each."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from curate.db.connection import AMONG, Queries, Row, among

_CHUNK = 65_536


class Clusters(Queries):
    def ids(self, image_ids: Iterable[int] | None = None) -> list[int]:
        """The clusters that hold these images, or all."""
        if image_ids is None:
            return self._db.column("SELECT DISTINCT cluster FROM images")
        query = f"SELECT DISTINCT cluster FROM images WHERE id {AMONG}"
        return self._db.column(query, (among(image_ids),))

    def of(self, image_id: int) -> int | None:
        return self._db.value("SELECT cluster FROM images WHERE id = ?", (image_id,))

    def merge(self, cluster: int, into: int) -> None:
        self._db.write("UPDATE images SET cluster = ? WHERE cluster = ?", (into, cluster))

    def relatives(self, image_id: int) -> list[Row]:
        """The `id` and `kept_id` of each image of its cluster, itself included."""
        return self._db.rows(
            """
            SELECT other.id, other.kept_id FROM images AS own
            JOIN images AS other USING (cluster) WHERE own.id = ?
            """,
            (image_id,),
        )

    def members(self, clusters: Iterable[int]) -> dict[int, list[Row]]:
        """Each cluster's images, best first, with all that bears on whether each is kept.

        `best_source` is None if no source holds the image now. `decision` is the user's latest.
        `minor` and `marked_by` say why the image and its copies must stay out, or are None.
        An export's crop comes after every photo, since it is enlarged and only seems better.
        """
        rows = self._db.rows(
            f"""
            SELECT images.id, cluster, measures, finder, fingerprint, rejection, kept_id, record_id,
                EXISTS (SELECT 1 FROM thumbnails WHERE image_id = images.id) AS has_pixels,
                EXISTS (SELECT 1 FROM sources WHERE image_id = images.id AND manifest_id NOTNULL)
                    AS from_manifest,
                (SELECT min(manifest_id NOTNULL AND manifest_id != substr(sha256, 1, 16))
                    FROM sources WHERE image_id = images.id) IS 1 AS is_crop,
                (SELECT id FROM sources WHERE image_id = images.id
                    ORDER BY manifest_id NOTNULL AND NOT crawled, licence IS NULL, length(source),
                        source LIMIT 1) AS best_source,
                (EXISTS (SELECT 1 FROM corrections WHERE image_id = images.id AND seen)
                    OR EXISTS (SELECT 1 FROM votes WHERE image_id = images.id)) AS answered,
                (SELECT decision FROM decisions WHERE image_id = images.id
                    ORDER BY step_id DESC LIMIT 1) AS decision,
                (SELECT group_concat(DISTINCT annotator) FROM tiles
                    JOIN removal_marks USING (task_key, position)
                    WHERE image_id = images.id AND NOT restored) AS marked_by,
                coalesce(
                    (SELECT max(objection) FROM sources JOIN ages ON source_id = sources.id
                        WHERE image_id = images.id),
                    (SELECT 'minor: a copy of it was given an age that may be under 18' FROM marks
                        WHERE kind = 'minor' AND hash = CAST(sha256 AS BLOB)),
                    (SELECT 'minor: it has no age of its own, and its subject may be under 18'
                        FROM sources JOIN ages ON ages.subject = subject_key(sources.subject)
                        WHERE image_id = images.id AND objection NOTNULL AND NOT EXISTS (
                            SELECT 1 FROM sources JOIN ages ON source_id = sources.id
                            WHERE image_id = images.id))
                ) AS minor
            FROM images LEFT JOIN faces ON image_id = images.id
            WHERE cluster {AMONG} ORDER BY cluster, is_crop, merit DESC, sha256
            """,
            (among(clusters),),
        )
        return {cluster: list(own) for cluster, own in groupby(rows, itemgetter("cluster"))}

    def decide(
        self, image_id: int, rejection: str | None, kept_id: int | None, record_id: str | None
    ) -> None:
        self._db.write(
            "UPDATE images SET rejection = ?, kept_id = ?, record_id = ? WHERE id = ?",
            (rejection, kept_id, record_id, image_id),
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
            SELECT merit, fingerprint, quantisation, arrival, edges,
                (SELECT min(CAST(substr(stamp, instr(stamp, ' ') + 1) AS INTEGER)) FROM sources
                    WHERE image_id = images.id) AS modified
            FROM images JOIN faces ON faces.image_id = id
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

    def fingerprints(self, image_ids: Iterable[int] | None = None) -> Iterator[list[Row]]:
        """The id and fingerprint of these faces, or of all, in chunks."""
        only = "" if image_ids is None else f"AND image_id {AMONG}"
        wanted, last = [] if image_ids is None else [among(image_ids)], -1
        while rows := self._db.rows(
            f"SELECT image_id, fingerprint FROM faces WHERE image_id > ? {only} "
            f"ORDER BY image_id LIMIT {_CHUNK}",
            (last, *wanted),
        ):
            yield rows
            last = rows[-1][0]
