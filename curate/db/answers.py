"""What annotators answered, and how far each is trusted."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from curate.db.connection import Queries, Row
from curate.db.reviews import OF_SCREEN, TASK, TILES


class Edit(NamedTuple):
    """A row of `edits`, which the migration that makes that table explains."""

    position: int
    annotation: int
    annotator: str
    answer: str
    seconds: float | None
    made_at: str
    independent: bool = False


class Answers(Queries):
    def edits(self, key: str) -> list[Edit]:
        """A screen's, oldest first."""
        query = f"SELECT {', '.join(Edit._fields)} FROM edits WHERE {OF_SCREEN} ORDER BY made_at"
        return [Edit(*row) for row in self._db.rows(query, (key,))]

    def replace_edits(self, key: str, edits: Collection[Edit]) -> None:
        self._add_annotators(edit.annotator for edit in edits)
        self._db.write(f"DELETE FROM edits WHERE {OF_SCREEN}", (key,))
        query = f"INSERT INTO edits VALUES ({TASK}, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
        self._db.write_many(query, [(key, *edit) for edit in edits])

    def replace_answers(self, key: str, answers: Iterable[tuple]) -> None:
        """A screen's. Each is a position, annotator, value, seconds and time."""
        answers = list(answers)
        self._add_annotators(answer[1] for answer in answers)
        self._db.write(f"DELETE FROM answers WHERE {OF_SCREEN}", (key,))
        query = f"INSERT INTO answers VALUES ({TASK}, ?2, ?3, ?4, ?5, ?6)"
        self._db.write_many(query, [(key, *answer) for answer in answers])

    def values(self) -> dict[tuple[str, int, str], int | None]:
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

    def independent_ballots(self) -> dict[tuple[int, str], dict[str, bool]]:
        """As `ballots`, but each annotator's first answer, and no edit or second opinion."""
        firsts: dict[tuple[int, str], dict[str, str]] = defaultdict(dict)
        for kept_id, attribute, annotator, answer in self._db.rows(
            f"""
            SELECT kept_id, attribute, annotator, answer
            FROM {TILES} JOIN edits USING (task_key, position) JOIN annotators ON name = annotator
            WHERE independent AND kept_id NOTNULL AND NOT second_opinion AND NOT excluded
            ORDER BY made_at
            """
        ):
            firsts[kept_id, attribute].setdefault(annotator, answer)
        return {
            key: {name: word == "yes" for name, word in ballot.items() if word in ("yes", "no")}
            for key, ballot in firsts.items()
        }

    def voters(self, attribute: str) -> dict[int, set[str]]:
        """Who has answered about each kept face, "can't tell" included."""
        query = (
            "SELECT kept_id, annotator FROM votes JOIN images ON id = image_id WHERE attribute = ?"
        )
        voters = defaultdict(set)
        for kept_id, annotator in self._db.rows(query, (attribute,)):
            voters[kept_id].add(annotator)
        return dict(voters)

    def disputed(self, attribute: str) -> dict[int, str]:
        """The origin of each disputed label on a kept face."""
        query = "SELECT image_id, origin FROM labels WHERE kept = 1 AND attribute = ? AND disputed"
        return dict(map(tuple, self._db.rows(query, (attribute,))))

    def label_states(self, attribute: str) -> list[Row]:
        """The image id, value, origin and `suspect` of each label on a kept face."""
        return self._db.rows(
            """
            SELECT labels.image_id, labels.value, origin, suspect FROM labels
            LEFT JOIN predictions USING (image_id, attribute, value) WHERE attribute = ? AND kept
            """,
            (attribute,),
        )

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

    def _add_annotators(self, names: Iterable[str]) -> None:
        self._db.write_many("INSERT OR IGNORE INTO annotators (name) VALUES (?)", zip(set(names)))
