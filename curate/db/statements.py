"""The statements, and the steps that they belong to."""

from collections.abc import Iterable

from curate.common.formatting import now
from curate.common.statements import Statement
from curate.db.connection import AMONG, Queries, Row, among

_INSERT = f"INSERT INTO statements VALUES ({', '.join('?' * len(Statement._fields))})"
_OF_SUBJECTS = "sighting IS NULL AND image_id IS NULL"


class Statements(Queries):
    def add(self, statements: Iterable[Statement]) -> None:
        self._db.write_many(_INSERT, statements)

    def bearing_on(self, sighting: int) -> list[Statement]:
        """Its own, and those on files of its cluster that have left, oldest first."""
        rows = self._db.rows(
            """
            SELECT * FROM statements WHERE sighting IN (
                SELECT ?1 UNION SELECT other.number FROM sightings AS own
                JOIN images ON images.id = own.image_id JOIN images AS kin USING (cluster)
                JOIN sightings AS other ON other.image_id = kin.id
                WHERE own.number = ?1 AND other.state = 'left'
            ) ORDER BY id
            """,
            (sighting,),
        )
        return list(map(Statement._make, rows))

    def of_subjects(self) -> list[Statement]:
        """Oldest first."""
        query = f"SELECT * FROM statements INDEXED BY statements_of_subjects WHERE {_OF_SUBJECTS}"
        return sorted(map(Statement._make, self._db.rows(query)), key=lambda said: said.id or 0)

    def subjects_named_by(self, step: int) -> list[Statement]:
        query = "SELECT * FROM statements WHERE step_id = ? AND topic = 'subject'"
        return list(map(Statement._make, self._db.rows(query, (step,))))

    def detach(self, ids: Iterable[int | None]) -> None:
        """Put these out of the reach of `undo`."""
        self._db.write(f"UPDATE statements SET step_id = NULL WHERE id {AMONG}", (among(ids),))

    def has_own_work(self) -> bool:
        """Whether a person has decided or corrected anything."""
        return self._db.row("SELECT 1 FROM statements WHERE image_id NOTNULL LIMIT 1") is not None


class Steps(Queries):
    def begin(self, command: str, summary: str) -> int:
        """Add a step, and return its id."""
        query = "INSERT INTO steps (command, summary, made_at) VALUES (?, ?, ?)"
        return self._db.insert(query, (command, summary, now()))

    def drop_if_empty(self, step: int) -> bool:
        """Whether it said nothing, and so was dropped."""
        query = """
            DELETE FROM steps WHERE id = ?1
            AND NOT EXISTS (SELECT 1 FROM statements WHERE step_id = ?1)
        """
        return bool(self._db.write(query, (step,)))

    def all(self) -> list[Row]:
        """Newest first."""
        return self._db.rows("SELECT * FROM steps ORDER BY id DESC")

    def undo(self, step: int) -> tuple[set[int], set[int]]:
        """Drop its statements. Returns the images and the sightings that they were about."""
        query = "DELETE FROM statements WHERE step_id = ? RETURNING image_id, sighting"
        dropped = self._db.rows(query, (step,))
        restored = "removal_marks JOIN tiles USING (task_key, position) WHERE restored = ?"
        marked = self._db.column(f"SELECT image_id FROM {restored}", (step,))
        self._db.write("UPDATE removal_marks SET restored = 0 WHERE restored = ?", (step,))
        self._db.write("UPDATE steps SET undone = 1 WHERE id = ?", (step,))
        images, sightings = ({row[column] for row in dropped} - {None} for column in (0, 1))
        return images | set(marked), sightings
