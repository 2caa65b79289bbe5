"""The screens that annotators get, and their answers. A tile is one face on one screen."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from curate.common.bars import Cause
from curate.db.connection import AMONG, Queries, Row, among

_TILES = "tasks JOIN tiles ON task_key = key JOIN images ON id = image_id"
_WAITS = "state IN ('planned', 'open') AND NOT withdrawn AND NOT example"


class Edit(NamedTuple):
    """A row of `edits`, which the migration that makes that table explains."""

    position: int
    annotation: int
    annotator: str
    answer: str
    seconds: float | None
    made_at: str


class Reviews(Queries):
    def add_task(
        self, key: str, server: str, attribute: str, form: str, tiles: Iterable[tuple[int, bool]]
    ) -> None:
        """Plan a screen. Each tile is an image id, and whether it was drawn at random."""
        entry = key, server, attribute, form
        self._db.write("INSERT INTO tasks VALUES (?, ?, ?, ?, 'planned')", entry)
        self._db.write_many(
            "INSERT INTO tiles (task_key, position, image_id, drawn) VALUES (?, ?, ?, ?)",
            [(key, position, *tile) for position, tile in enumerate(tiles)],
        )

    def count_tasks(self, attribute: str | None = None) -> int:
        query = "SELECT count(*) FROM tasks WHERE attribute = coalesce(?, attribute)"
        return self._db.value(query, (attribute,))

    def forms(self) -> dict[str, Any]:
        """The form of each task, by its key."""
        return dict(map(tuple, self._db.rows("SELECT key, form FROM tasks")))

    def planned_attributes(self) -> set[str]:
        return set(self._db.column("SELECT attribute FROM tasks WHERE state = 'planned'"))

    def planned_tiles(self, attribute: str, form: str) -> list[Row]:
        """`number` counts the attribute's screens, from 1."""
        return self._db.rows(
            """
            SELECT key, number, position, drawn, example, image_id, sha256
            FROM (
                SELECT *, row_number() OVER (ORDER BY rowid) AS number FROM tasks
                WHERE attribute = ?
            ) JOIN tiles ON task_key = key JOIN images ON id = image_id
            WHERE state = 'planned' AND form = ? AND NOT withdrawn ORDER BY number, position
            """,
            (attribute, form),
        )

    def confirmed_examples(self, attribute: str, limit: int) -> list[int]:
        """The best kept faces that the user looked at and labelled yes, and is not asking about."""
        return self._db.column(
            f"""
            SELECT id FROM labels JOIN images ON id = labels.image_id
            WHERE attribute = ?1 AND kept AND value AND origin = 'correction' AND EXISTS (
                SELECT 1 FROM corrections WHERE image_id = id AND attribute = ?1 AND value AND seen
            ) AND id NOT IN (SELECT id FROM {_TILES} WHERE attribute = ?1 AND {_WAITS})
            ORDER BY merit DESC LIMIT ?2
            """,
            (attribute, limit),
        )

    def add_examples(self, attribute: str, examples: Iterable[tuple[int, int]]) -> None:
        """Put each position and image id on the attribute's planned grids."""
        self._db.write_many(
            """
            INSERT OR IGNORE INTO tiles (task_key, position, image_id, drawn, example)
            SELECT key, ?, ?, 0, 1 FROM tasks
            WHERE state = 'planned' AND form = 'grid' AND attribute = ?
            """,
            [(*example, attribute) for example in examples],
        )

    def open_planned(self, server: str, attributes: Iterable[str]) -> None:
        self._db.write(
            "UPDATE tasks SET state = 'open', server = ? "
            f"WHERE state = 'planned' AND attribute {AMONG}",
            (server, among(attributes)),
        )

    def set_states(self, server: str, present: Iterable[str], closed: Collection[str]) -> None:
        """Record which tasks are on the server. A planned one that has an answer did arrive."""
        self._db.write_many(
            """
            UPDATE tasks
            SET server = ?1, state = iif(?2, 'done', iif(state = 'planned', state, 'open'))
            WHERE key = ?3
            """,
            [(server, key in closed, key) for key in present],
        )

    def note_deletions(
        self, server: str, present: Iterable[str], attributes: Iterable[str]
    ) -> None:
        """Free the faces of open tasks that are no longer on their server."""
        self._db.write(
            f"""
            UPDATE tasks SET state = 'gone'
            WHERE state = 'open' AND server = ? AND attribute {AMONG} AND NOT key {AMONG}
            """,
            (server, among(attributes), among(present)),
        )

    def out_for_review(self, attribute: str) -> set[int]:
        return self._asked(attribute, _WAITS)

    def asked_alone(self, attribute: str) -> set[int]:
        return self._asked(attribute, "form = 'face' AND state = 'done' AND NOT withdrawn")

    def _asked(self, attribute: str, condition: str) -> set[int]:
        query = f"SELECT kept_id FROM {_TILES} WHERE attribute = ? AND {condition}"
        return set(self._db.column(query, (attribute,)))

    def label_states(self, attribute: str) -> list[Row]:
        """The image id, value, origin, `disputed` and `suspect` of each label on a kept face."""
        return self._db.rows(
            """
            SELECT labels.image_id, labels.value, origin, disputed, suspect FROM labels
            LEFT JOIN predictions USING (image_id, attribute, value) WHERE attribute = ? AND kept
            """,
            (attribute,),
        )

    def waiting(self) -> dict[str, int]:
        """For each attribute that was ever sent, the faces that wait for an answer."""
        rows = self._db.rows(
            f"""
            SELECT attribute, sum({_WAITS})
            FROM tasks JOIN tiles ON task_key = key GROUP BY attribute
            """
        )
        return dict(map(tuple, rows))

    def count_open(self) -> int:
        return self._db.value(
            "SELECT count(*) FROM tiles JOIN tasks ON key = task_key "
            f"WHERE state = 'open' AND {_WAITS}"
        )

    def tiles_showing(self, image_ids: Iterable[int]) -> list[Row]:
        return self._tiles(f"id {AMONG}", among(image_ids))

    def tiles_to_clear(self) -> list[Row]:
        """Those that were withdrawn, but that their server may still show."""
        return self._tiles("withdrawn AND NOT cleared")

    def _tiles(self, condition: str, *parameters: str) -> list[Row]:
        return self._db.rows(
            f"""
            SELECT server, key, position, attribute, example, sha256, EXISTS (
                SELECT 1 FROM removal_marks WHERE task_key = key AND position = tiles.position
            ) AS marked FROM {_TILES} WHERE {condition}
            """,
            parameters,
        )

    def dropped_faces(self) -> set[int]:
        """Examples that have left the corpus, and faces still to be answered that are out."""
        return set(
            self._db.column(
                f"""
                SELECT id FROM {_TILES} WHERE example AND NOT withdrawn AND kept_id IS NULL
                    OR {_WAITS} AND cause NOT IN ('{Cause.NO_RECORD}', '{Cause.QUALITY}')
                """
            )
        )

    def servers(self) -> list[str]:
        """Those that hold screens."""
        return self._db.column("SELECT DISTINCT server FROM tasks WHERE state IN ('open', 'done')")

    def set_withdrawn(self, image_ids: Iterable[int]) -> None:
        query = f"UPDATE tiles SET withdrawn = 1 WHERE NOT withdrawn AND image_id {AMONG}"
        self._db.write(query, (among(image_ids),))

    def set_cleared(self, tiles: Iterable[tuple[str, int]]) -> None:
        self._db.write_many(
            "UPDATE tiles SET cleared = 1 WHERE task_key = ? AND position = ?", tiles
        )

    def positions(self, key: str) -> dict[int, bool]:
        """Those that a task asks about, and whether the face at each was withdrawn."""
        query = "SELECT position, withdrawn FROM tiles WHERE task_key = ? AND NOT example"
        return {position: bool(gone) for position, gone in self._db.rows(query, (key,))}

    def shown_images(self) -> list[int]:
        return self._db.column("SELECT DISTINCT image_id FROM tiles")

    def edits(self, key: str) -> list[Edit]:
        """A task's, oldest first."""
        query = f"SELECT {', '.join(Edit._fields)} FROM edits WHERE task_key = ? ORDER BY made_at"
        return [Edit(*row) for row in self._db.rows(query, (key,))]

    def replace_edits(self, key: str, edits: Collection[Edit]) -> None:
        self._add_annotators(edit.annotator for edit in edits)
        self._db.write("DELETE FROM edits WHERE task_key = ?", (key,))
        query = "INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._db.write_many(query, [(key, *edit) for edit in edits])

    def replace_answers(self, key: str, answers: Iterable[tuple]) -> None:
        """Each is a position, annotator, value, seconds and time."""
        answers = list(answers)
        self._add_annotators(answer[1] for answer in answers)
        self._db.write("DELETE FROM answers WHERE task_key = ?", (key,))
        query = "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?)"
        self._db.write_many(query, [(key, *answer) for answer in answers])

    def answers(self) -> dict[tuple[str, int, str], int | None]:
        """The value of each answer, by its task, position and annotator."""
        query = "SELECT task_key, position, annotator, value FROM answers"
        return {(row[0], row[1], row[2]): row[3] for row in self._db.rows(query)}

    def ballots(self) -> dict[tuple[int, str], dict[str, bool]]:
        """For each kept face and attribute, each annotator's latest yes or no."""
        votes: dict[tuple[int, str], dict[str, bool]] = defaultdict(dict)
        for kept_id, attribute, annotator, value in self._db.rows(
            """
            SELECT kept_id, attribute, annotator, value FROM votes JOIN images ON id = image_id
            WHERE kept_id NOTNULL ORDER BY answered_at
            """
        ):
            votes[kept_id, attribute].pop(annotator, None)
            if value is not None:
                votes[kept_id, attribute][annotator] = bool(value)
        return votes

    def seconds_on(self, attribute: str) -> list[float | None]:
        return self._db.column("SELECT seconds FROM votes WHERE attribute = ?", (attribute,))

    def seconds_by_annotator(self) -> list[Row]:
        return self._db.rows("SELECT annotator, seconds FROM answers")

    def annotators(self) -> dict[str, bool]:
        """Whether each is excluded, in the order of their names."""
        rows = self._db.rows("SELECT name, excluded FROM annotators ORDER BY name")
        return {name: bool(excluded) for name, excluded in rows}

    def set_excluded(self, annotator: str, excluded: bool) -> bool:
        """Whether there is such an annotator."""
        query = "UPDATE annotators SET excluded = ? WHERE name = ? COLLATE NOCASE"
        return bool(self._db.write(query, (excluded, annotator)))

    def set_weights(self, weights: Mapping[str, float]) -> None:
        self._db.write_many("UPDATE annotators SET weight = ?2 WHERE name = ?1", weights.items())

    def query_precisions(self) -> list[Row]:
        """Each query, attribute and claim, with the faces reviewed and the share that agree."""
        return self._db.rows(
            """
            SELECT voice, attribute, claim, count(*), avg(claim = value) FROM (
                SELECT DISTINCT voice, said.attribute, said.value AS claim, labels.value, kept_id
                FROM statements AS said JOIN sightings ON number = sighting
                JOIN images ON images.id = sightings.image_id
                JOIN labels ON labels.image_id = kept_id AND labels.attribute = said.attribute
                WHERE said.origin = 'keyword' AND channel = 'here' AND NOT removed
                    AND labels.origin IN ('annotator', 'correction') AND labels.value NOTNULL
            ) GROUP BY voice, attribute, claim ORDER BY attribute, voice
            """
        )

    def replace_removal_marks(self, key: str, marks: Collection[tuple[int, str, str]]) -> bool:
        """Each is a position, annotator and time. Returns whether anything changed.

        A mark that is already known stays as it is, so one that was restored stays restored.
        An annotator who is excluded makes no new ones.
        """
        self._add_annotators(mark[1] for mark in marks)
        gone = self._db.write(
            f"""
            DELETE FROM removal_marks WHERE task_key = ?
            AND NOT position || ' ' || annotator || ' ' || marked_at {AMONG}
            """,
            (key, among(" ".join(map(str, mark)) for mark in marks)),
        )
        new = self._db.write_many(
            """
            INSERT OR IGNORE INTO removal_marks (task_key, position, annotator, marked_at)
            SELECT ?1, ?2, ?3, ?4 FROM annotators WHERE name = ?3 AND NOT excluded
            """,
            [(key, *mark) for mark in marks],
        )
        return gone > 0 or new > 0

    def removal_marks(self) -> list[Row]:
        """The marks that wait for the researcher, oldest first, each with its face's record.

        If the marked file has since been saved again, that is the record of the copy it keeps out.
        """
        return self._db.rows(
            """
            SELECT images.id AS image_id, sources.id AS record_id, source, annotator, marked_at
            FROM removal_marks JOIN tiles USING (task_key, position)
            JOIN images ON images.id = tiles.image_id
            JOIN sources ON sources.id = coalesce(images.record_id, (
                SELECT min(record_id) FROM images AS copy
                WHERE copy.cluster = images.cluster AND copy.rejection = images.rejection
            ))
            WHERE NOT restored ORDER BY marked_at, source
            """
        )

    def restore(self, step: int, image_ids: Iterable[int]) -> None:
        self._db.write(
            f"""
            UPDATE removal_marks SET restored = ? WHERE NOT restored AND (task_key, position) IN (
                SELECT task_key, position FROM tiles WHERE image_id {AMONG}
            )
            """,
            (step, among(image_ids)),
        )

    def _add_annotators(self, names: Iterable[str]) -> None:
        self._db.write_many("INSERT OR IGNORE INTO annotators (name) VALUES (?)", zip(set(names)))
