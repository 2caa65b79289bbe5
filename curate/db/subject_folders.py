"""The folders that are each one subject's, known only by hashes."""

from collections.abc import Iterable

from curate.db.connection import Queries, Row


class SubjectFolders(Queries):
    def by_hash(self) -> dict[bytes, Row]:
        """Each row of `subject_folders`, and whether its step is `undone`."""
        query = (
            "SELECT subject_folders.*, undone FROM subject_folders LEFT JOIN steps ON id = step_id"
        )
        return {row["folder"]: row for row in self._db.rows(query)}

    def add(self, step: int, folders: Iterable[tuple[bytes, bytes, bytes | None]]) -> None:
        """Each is a `folder`, a `name` and `withdrawn`."""
        query = "REPLACE INTO subject_folders VALUES (?, ?, ?, ?)"
        self._db.write_many(query, ((*folder, step) for folder in folders))

    def withdraw(self, folder: bytes, subject: bytes) -> None:
        query = "UPDATE subject_folders SET withdrawn = ? WHERE folder = ?"
        self._db.write(query, (subject, folder))
