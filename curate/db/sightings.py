"""Where each content was seen. The view `sources` holds the sightings that are records now."""

from collections.abc import Iterable

from curate.common.formatting import now
from curate.common.sources import RefusalError, Source
from curate.db.connection import AMONG, Queries, Row, among

_UNDER = "source BETWEEN ?1 AND ?1 || char(1114111)"


class Sightings(Queries):
    def exist(self) -> bool:
        return self._db.row("SELECT 1 FROM sources LIMIT 1") is not None

    def get(self, source_id: str) -> Row | None:
        """Its record. `shared` is the hash of its content, if another place had that too."""
        query = """
            SELECT *, (
                SELECT sha256 FROM sightings AS other JOIN images ON images.id = other.image_id
                WHERE other.image_id = records.image_id AND other.state = 'here'
                AND other.number != records.number
            ) AS shared FROM records WHERE id = ?
        """
        return self._db.row(query, (source_id,))

    def at(self, source_id: str) -> list[Row]:
        """Those of this path or URL that are `here` or `expected`, even if removed."""
        query = "SELECT * FROM sightings WHERE id = ? AND state != 'left'"
        return self._db.rows(query, (source_id,))

    def of_image(self, image_id: int) -> list[Row]:
        """Those that are `here`, even if removed. Local files come first."""
        query = "SELECT * FROM sightings WHERE image_id = ? AND state = 'here' ORDER BY crawled"
        return self._db.rows(query, (image_id,))

    def lines_of(self, numbers: Iterable[int]) -> list[int]:
        """These records, and the earlier sightings whose statements count for them."""
        return self._db.column(
            f"""
            SELECT other.number FROM sightings AS own
            LEFT JOIN images ON images.id = own.image_id LEFT JOIN images AS kin USING (cluster)
            JOIN sightings AS other ON other.image_id = kin.id OR other.number = own.number
            WHERE own.number {AMONG} AND other.record = own.number AND NOT other.removed
            GROUP BY other.number
            """,
            (among(numbers),),
        )

    def is_first_of_its_photo(self, number: int) -> bool:
        query = """
            SELECT count(*) FROM sightings AS own JOIN images ON images.id = own.image_id
            JOIN images AS kin USING (cluster) JOIN sightings AS other ON other.image_id = kin.id
            WHERE own.number = ?
        """
        return self._db.value(query, (number,)) == 1

    def names(self) -> list[str]:
        return self._db.column("SELECT source FROM sources")

    def ids_starting(self, start: str, most: int) -> list[str]:
        query = "SELECT id FROM sources WHERE id BETWEEN ?1 AND ?1 || 'g' LIMIT ?2"
        return self._db.column(query, (start, most))

    def ids_named(self, name: str) -> list[str]:
        """By their path, URL or landing page."""
        return self._db.column("SELECT id FROM sources WHERE source = ?", (name,)) or (
            self._db.column("SELECT id FROM sources WHERE landing_page = ?", (name,))
        )

    def ids_under(self, prefix: str) -> list[str]:
        return self._db.column(f"SELECT id FROM sources WHERE {_UNDER}", (prefix,))

    def with_subjects(self) -> list[Row]:
        """Each that has a subject, and whether it `is_record`."""
        return self._db.rows(
            "SELECT source, subject, stamp, state = 'here' AND NOT removed AS is_record "
            "FROM sightings WHERE subject_key NOTNULL AND state != 'expected'"
        )

    def subjects_of(self, sha256: str) -> set[str]:
        query = "SELECT subject FROM images JOIN sightings ON image_id = images.id WHERE sha256 = ?"
        return set(self._db.column(query, (sha256,))) - {None}

    def subjects_under(self, prefix: str) -> list[str]:
        query = f"SELECT DISTINCT subject FROM sources WHERE {_UNDER} AND subject NOTNULL"
        return self._db.column(query, (prefix,))

    def crawled_titles(self) -> list[Row]:
        return self._db.rows("SELECT number, title FROM sources WHERE crawled AND title NOTNULL")

    def add(self, source: Source) -> int:
        """Returns its number. Until it is filled it is `expected`, and has only its name's hash."""
        return self._db.insert(
            "INSERT INTO sightings (id, source, crawled, state, added_at) "
            "VALUES (?, '', ?, 'expected', ?)",
            (source.id, source.crawled, now()),
        )

    def fill(self, number: int, source: Source, outcome: int | RefusalError) -> None:
        """Note the image that was found there, or why none was."""
        found: tuple = outcome, None, None, None
        if isinstance(outcome, RefusalError):
            found = None, outcome.reason, outcome.kind, outcome.cause
        self._db.write(
            """
            UPDATE sightings SET state = 'here', source = ?, crawled = ?, stamp = ?,
                image_id = ?, refusal = ?, refusal_kind = ?, refusal_cause = ?
            WHERE number = ?
            """,
            (source.name, source.crawled, source.stamp, *found, number),
        )

    def leave(self, number: int, successor: int | None) -> None:
        """What was said of a place before it had a picture is said of its successor's."""
        self._db.write(
            """
            UPDATE sightings SET state = 'left', successor = ?2,
                image_id = coalesce(image_id, (SELECT image_id FROM sightings WHERE number = ?2))
            WHERE number = ?1
            """,
            (number, successor),
        )

    def delete(self, number: int) -> None:
        self._db.write("DELETE FROM sightings WHERE number = ?", (number,))

    def tables(self) -> dict[str, str]:
        """The path of each table that was read, by its voice."""
        return dict(map(tuple, self._db.rows("SELECT witness, path FROM label_tables")))

    def set_tables(self, tables: Iterable[tuple[str, str]]) -> None:
        self._db.write_many("REPLACE INTO label_tables VALUES (?, ?)", tables)
