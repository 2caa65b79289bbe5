"""The screens that annotators get, and the faces that they mark for removal.

A screen has a task for each attribute that it asks about, and a task has a tile for each face.
No two tiles of a screen have the same position. A screen's key is that of its first task.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from curate.common.bars import Cause
from curate.db.connection import AMONG, Queries, Row, among

TILES = "tasks JOIN tiles ON task_key = key JOIN images ON id = image_id"
_ASKED = "NOT withdrawn AND NOT example"
_WAITS = f"state IN ('planned', 'open') AND {_ASKED}"
_WAITS_FOR_SECOND = (
    f"state = 'done' AND answers_given BETWEEN 1 AND answers_wanted - 1 AND {_ASKED}"
)
OF_SCREEN = "task_key IN (SELECT key FROM tasks WHERE screen_key = ?1)"
# The task of the screen ?1 that has the position ?2.
TASK = f"(SELECT task_key FROM tiles WHERE {OF_SCREEN} AND position = ?2)"
_MARKED = """EXISTS (
    SELECT 1 FROM removal_marks
    WHERE task_key = key AND position = tiles.position AND NOT restored
)"""


class Reviews(Queries):
    def add_screen(
        self,
        key: str,
        server: str,
        form: str,
        tiles: Mapping[str, Mapping[int, int]],
        answers_wanted: int = 1,
        second_opinion: bool = False,
    ) -> None:
        """Plan a screen. For each attribute, `tiles` has the image id at each position."""
        topic = "+".join(tiles)
        for number, attribute in enumerate(filter(tiles.get, tiles)):
            own = f"{key}-{number}" if number else key
            self._db.write(
                """
                INSERT INTO tasks (
                    key, server, attribute, form, state, screen_key, topic, answers_wanted,
                    second_opinion
                ) VALUES (?, ?, ?, ?, 'planned', ?, ?, ?, ?)
                """,
                (own, server, attribute, form, key, topic, answers_wanted, second_opinion),
            )
            self._db.write_many(
                "INSERT INTO tiles (task_key, position, image_id, drawn) VALUES (?, ?, ?, 0)",
                [(own, *tile) for tile in tiles[attribute].items()],
            )

    def count_screens(self, topic: str, form: str) -> int:
        query = "SELECT count(*) FROM tasks WHERE key = screen_key AND topic = ? AND form = ?"
        return self._db.value(query, (topic, form))

    def count_tasks(self, attribute: str | None = None) -> int:
        query = "SELECT count(*) FROM tasks WHERE attribute = coalesce(?, attribute)"
        return self._db.value(query, (attribute,))

    def forms(self) -> dict[str, Any]:
        """The form of each screen, by its key."""
        return dict(map(tuple, self._db.rows("SELECT screen_key, form FROM tasks")))

    def planned(self) -> list[tuple[str, Any, bool]]:
        """The topic, form and `second_opinion` of the screens that are still to be sent."""
        rows = self._db.rows(
            """
            SELECT topic, form, second_opinion FROM tasks WHERE state = 'planned'
            GROUP BY topic, form, second_opinion ORDER BY min(rowid)
            """
        )
        return [(topic, form, bool(second_opinion)) for topic, form, second_opinion in rows]

    def planned_tiles(self, topic: str, form: str, second_opinion: bool = False) -> list[Row]:
        """`number` counts the screens of this kind, from 1."""
        return self._db.rows(
            f"""
            SELECT screen_key, number, answers_wanted, attribute, position, example, image_id,
                kept_id, sha256
            FROM {TILES} JOIN (
                SELECT screen_key, row_number() OVER (ORDER BY rowid) AS number FROM tasks
                WHERE key = screen_key AND topic = ? AND form = ? AND second_opinion = ?
            ) USING (screen_key)
            WHERE state = 'planned' AND NOT withdrawn ORDER BY number, position
            """,
            (topic, form, second_opinion),
        )

    def confirmed_examples(self, attribute: str, limit: int) -> list[int]:
        """The best kept faces that the user looked at and labelled yes, and is not asking about."""
        return self._db.column(
            f"""
            SELECT id FROM labels JOIN images ON id = labels.image_id
            WHERE attribute = ?1 AND kept AND value AND origin = 'correction' AND EXISTS (
                SELECT 1 FROM corrections WHERE image_id = id AND attribute = ?1 AND value AND seen
            ) AND id NOT IN (SELECT id FROM {TILES} WHERE attribute = ?1 AND {_WAITS})
            ORDER BY merit DESC LIMIT ?2
            """,
            (attribute, limit),
        )

    def add_examples(self, topic: str, attribute: str, examples: Iterable[tuple[int, int]]) -> None:
        """Put each position and image id on the planned grids."""
        self._db.write_many(
            """
            INSERT OR IGNORE INTO tiles (task_key, position, image_id, drawn, example)
            SELECT key, ?, ?, 0, 1 FROM tasks
            WHERE state = 'planned' AND form = 'grid' AND topic = ? AND attribute = ?
            """,
            [(*example, topic, attribute) for example in examples],
        )

    def open_planned(self, server: str, topics: Iterable[str]) -> None:
        self._db.write(
            "UPDATE tasks SET state = 'open', server = ? "
            f"WHERE state = 'planned' AND topic {AMONG}",
            (server, among(topics)),
        )

    def set_states(self, server: str, present: Iterable[str], closed: Collection[str]) -> None:
        """Record which screens are on the server. A planned one that has an answer did arrive."""
        self._db.write_many(
            """
            UPDATE tasks
            SET server = ?1, state = iif(?2, 'done', iif(state = 'planned', state, 'open'))
            WHERE screen_key = ?3
            """,
            [(server, key in closed, key) for key in present],
        )

    def set_progress(self, server: str, progress: Mapping[str, tuple[int, int]]) -> None:
        """The answers wanted and given, for each screen that is on the server.

        Any other screen waits for nobody, and its unanswered faces are free to be sent again.
        """
        self._db.write_many(
            """
            UPDATE tasks SET answers_wanted = ?2, answers_given = ?3
            WHERE screen_key = ?1 AND state != 'planned'
            """,
            [(key, *numbers) for key, numbers in progress.items()],
        )
        self._db.write(
            f"""
            UPDATE tasks SET state = iif(state = 'open', 'gone', state), answers_wanted = 0
            WHERE state != 'planned' AND server = ? AND NOT screen_key {AMONG}
            """,
            (server, among(progress)),
        )

    def out_for_review(self, attribute: str) -> set[int]:
        return self._asked(attribute, f"({_WAITS} OR {_WAITS_FOR_SECOND})")

    def had_second_opinion(self, attribute: str) -> set[int]:
        return self._asked(attribute, "second_opinion AND answers_given AND NOT withdrawn")

    def _asked(self, attribute: str, condition: str) -> set[int]:
        query = f"SELECT kept_id FROM {TILES} WHERE attribute = ? AND {condition}"
        return set(self._db.column(query, (attribute,)))

    def waiting(self, *, for_second: bool = False) -> dict[str, int]:
        """For each attribute that was ever sent, the faces that lack a first or second answer."""
        rows = self._db.rows(
            f"""
            SELECT attribute, sum({_WAITS_FOR_SECOND if for_second else _WAITS})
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
        """Those that were withdrawn, and whose server shows their face or a mark that is lifted."""
        return self._tiles(f"withdrawn AND (NOT cleared OR shows_mark AND NOT {_MARKED})")

    def _tiles(self, condition: str, *parameters: str) -> list[Row]:
        return self._db.rows(
            f"""
            SELECT server, screen_key, topic, key, position, example, sha256, kept_id,
                {_MARKED} AS marked
            FROM {TILES} WHERE {condition}
            """,
            parameters,
        )

    def dropped_faces(self) -> set[int]:
        """Examples that have left the corpus, and faces still to be answered that are out."""
        return set(
            self._db.column(
                f"""
                SELECT id FROM {TILES} WHERE example AND NOT withdrawn AND kept_id IS NULL
                    OR ({_WAITS} OR {_WAITS_FOR_SECOND})
                    AND cause NOT IN ('{Cause.NO_RECORD}', '{Cause.QUALITY}')
                """
            )
        )

    def servers(self) -> list[str]:
        """Those that hold screens."""
        return self._db.column("SELECT DISTINCT server FROM tasks WHERE state IN ('open', 'done')")

    def set_withdrawn(self, image_ids: Iterable[int]) -> None:
        query = f"UPDATE tiles SET withdrawn = 1 WHERE NOT withdrawn AND image_id {AMONG}"
        self._db.write(query, (among(image_ids),))

    def set_cleared(self, tiles: Iterable[tuple[str, int, bool]]) -> None:
        """Each is a task's key, a position, and whether its "remove" was left on the screen."""
        query = (
            "UPDATE tiles SET cleared = 1, shows_mark = ?3 WHERE task_key = ?1 AND position = ?2"
        )
        self._db.write_many(query, tiles)

    def positions(self, key: str) -> dict[int, bool]:
        """Those that a screen asks about, and whether the face at each was withdrawn."""
        query = f"SELECT position, withdrawn FROM tiles WHERE {OF_SCREEN} AND NOT example"
        return {position: bool(gone) for position, gone in self._db.rows(query, (key,))}

    def shown_images(self) -> list[int]:
        return self._db.column("SELECT DISTINCT image_id FROM tiles")

    def replace_removal_marks(self, key: str, marks: Collection[tuple[int, str, str]]) -> bool:
        """A screen's. Each is a position, annotator and time. Returns whether anything changed.

        A mark that is already known stays as it is, so one that was restored stays restored.
        An annotator who is excluded makes no new ones.
        """
        gone = self._db.write(
            f"""
            DELETE FROM removal_marks WHERE {OF_SCREEN} AND NOT restored
            AND NOT position || ' ' || annotator || ' ' || marked_at {AMONG}
            """,
            (key, among(" ".join(map(str, mark)) for mark in marks)),
        )
        new = self._db.write_many(
            f"""
            INSERT OR IGNORE INTO removal_marks (task_key, position, annotator, marked_at)
            SELECT {TASK}, ?2, ?3, ?4 FROM annotators WHERE name = ?3 AND NOT excluded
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
