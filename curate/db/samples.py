"""The few faces that the report shows. Hash order is as good as a random sample."""

from curate.common.bars import Purpose, causes_against
from curate.common.names import source_id
from curate.db.connection import AMONG, Queries, Row, among

_COLUMNS = """
    images.id, sources.id AS record, source, title, creator, licence, width, height, rejection
"""
_ONE_EACH = f"{_COLUMNS} FROM images JOIN sources ON sources.id = record_id"


class Samples(Queries):
    def kept(self, most: int) -> list[Row]:
        query = f"SELECT {_ONE_EACH} WHERE kept_id = images.id ORDER BY sha256 LIMIT ?"
        return self._db.rows(query, (most,))

    def rejected(self) -> list[Row]:
        """All that a report may show."""
        return self._db.rows(
            f"""
            SELECT {_ONE_EACH} JOIN thumbnails ON thumbnails.image_id = images.id
            WHERE cause NOTNULL AND cause NOT {AMONG} ORDER BY sha256
            """,
            (among(causes_against(Purpose.REPORT)),),
        )

    def showable(self, source: str) -> Row | None:
        """Its picture, if it has one that a report may show."""
        return self._db.row(
            f"""
            SELECT {_COLUMNS} FROM images JOIN sources ON sources.image_id = images.id
            JOIN thumbnails ON thumbnails.image_id = images.id
            WHERE sources.id = ? AND (cause IS NULL OR cause NOT {AMONG})
            """,
            (source_id(source), among(causes_against(Purpose.REPORT))),
        )

    def failed(self, most: int) -> list[Row]:
        """Each source and reason. Where there are too many, every cause has its share."""
        return self._db.rows(
            """
            SELECT source, reason FROM (
                SELECT source, reason, row_number() OVER (
                    PARTITION BY substr(reason, 1, instr(reason || ':', ':')) ORDER BY source
                ) AS place FROM records WHERE status = 'failed' ORDER BY place LIMIT ?
            ) ORDER BY source
            """,
            (most,),
        )

    def first_and_last_path(self) -> list[str]:
        """In alphabetical order, so what these two start with, every local file does."""
        query = "SELECT min(source), max(source) FROM sources WHERE NOT crawled"
        return [path or "" for path in self._db.rows(query)[0]]

    def duplicate_groups(self, most_groups: int, most_each: int) -> list[list[Row]]:
        """Each kept face, then its copies."""
        kept = self._db.column(
            """
            SELECT kept_id FROM images JOIN sources ON image_id = images.id WHERE kept_id NOTNULL
            GROUP BY kept_id HAVING count(*) > 1
            ORDER BY count(DISTINCT images.id) = 1, min(sha256) LIMIT ?
            """,
            (most_groups,),
        )
        query = f"""
            SELECT {_COLUMNS} FROM images JOIN sources ON image_id = images.id WHERE kept_id = ?
            ORDER BY images.id != kept_id, sources.id != record_id LIMIT ?
        """
        return [self._db.rows(query, (kept_id, most_each)) for kept_id in kept]

    def worst_errors(self, attribute: str, most: int) -> list[Row]:
        """Kept, held-out faces whose label of today the model gets most wrong."""
        return self._db.rows(
            f"""
            SELECT score, labels.value, {_ONE_EACH}
            JOIN predictions ON predictions.image_id = images.id
            JOIN labels ON labels.image_id = images.id AND labels.attribute = predictions.attribute
            WHERE labels.attribute = ? AND kept AND held_out AND labels.value != (score > 0)
            ORDER BY abs(score) DESC LIMIT ?
            """,
            (attribute, most),
        )
