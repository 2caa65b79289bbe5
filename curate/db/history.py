"""The user's decisions, as steps that can be taken back in any order."""

import json
from collections.abc import Iterable, Mapping

from curate.common.formatting import now
from curate.common.names import source_id as id_of
from curate.common.sources import Source
from curate.db.connection import AMONG, Queries, Row, among
from curate.db.sources import FACT, PROVENANCE, Sources

# In place of a step, for a source whose path was taken by another photo.
_SET_ASIDE = 0
_SINCE = f"source_id = ? AND (step_id > ? OR step_id = {_SET_ASIDE})"
_LATER_CHANGE = """
    (source_id, origin, witness, step_id) = (?1, ?2, ?3, (
        SELECT min(step_id) FROM replaced_claims
        WHERE (source_id, origin, witness) = (?1, ?2, ?3) AND step_id > ?4
    ))
"""


class History(Queries):
    def begin(self, command: str, summary: str) -> int:
        """Add a step, and return its id."""
        with self._db.transaction():
            return self._db.value(
                "INSERT INTO steps (command, summary, made_at) VALUES (?, ?, ?) RETURNING id",
                (command, summary, now()),
            )

    def end_claims(self, step: int) -> bool:
        """Whether an `add` changed any claim. If not, its step is dropped."""
        query = """
            DELETE FROM steps WHERE id = ?1
            AND NOT EXISTS (SELECT 1 FROM replaced_claims WHERE step_id = ?1)
            AND NOT EXISTS (SELECT 1 FROM decisions WHERE step_id = ?1)
        """
        return not self._db.write(query, (step,))

    def steps(self) -> list[Row]:
        """Newest first."""
        return self._db.rows("SELECT * FROM steps ORDER BY id DESC")

    def decide(self, step: int, decisions: Iterable[tuple[int, str]]) -> None:
        """Each is an image id and a decision."""
        query = "REPLACE INTO decisions VALUES (?2, ?1, ?3)"
        self._db.write_many(query, ((step, *decision) for decision in decisions))

    def correct(
        self, step: int, labels: Iterable[tuple[int, str, bool | None]], seen: bool
    ) -> None:
        """Each is an image id, an attribute and a value."""
        query = "REPLACE INTO corrections VALUES (?3, ?4, ?1, ?5, ?2)"
        self._db.write_many(query, ((step, seen, *label) for label in labels))

    def has_own_work(self) -> bool:
        """Whether a person has decided or corrected anything."""
        query = "SELECT 1 FROM corrections UNION ALL SELECT 1 FROM decisions LIMIT 1"
        return self._db.row(query) is not None

    def remove_sources(self, step: int, source_ids: Iterable[str]) -> set[int]:
        """Take sources out, and keep what is needed to put them back. Returns their images."""
        ids = (among(source_ids),)
        rows = self._db.rows(f"SELECT * FROM sources WHERE id {AMONG}", ids)
        for row in rows:
            claims = self._db.rows("SELECT * FROM claims WHERE source_id = ?", (row["id"],))
            saved = json.dumps(dict(row)), json.dumps(list(map(tuple, claims)))
            entry = step, row["id"], row["image_id"], *saved
            self._db.write("INSERT INTO removed_sources VALUES (?, ?, ?, ?, ?)", entry)
        self._db.write(f"DELETE FROM sources WHERE id {AMONG}", ids)
        self._db.write(f"DELETE FROM hits WHERE source_id {AMONG}", ids)
        return {row["image_id"] for row in rows} - {None}

    def set_aside(self, source_id: str, alias: Source) -> None:
        """Take a source out under another name, until `bring_back` finds its image a new path."""
        sources = Sources(self._db)
        row = sources.get(source_id)
        assert row is not None
        self._db.write("DELETE FROM removed_sources WHERE source_id = ?", (alias.id,))
        sources.rename(source_id, alias)
        self.remove_sources(_SET_ASIDE, [alias.id])
        former = source_id, row["image_id"], row["subject"]
        self._db.write("REPLACE INTO former_contents VALUES (?, ?, ?)", former)

    def bring_back(self, source: Source, image_id: int) -> bool:
        """Give what was set aside of this image to the source. Returns whether there was any."""
        query = "SELECT rowid, * FROM removed_sources WHERE image_id = ? AND step_id = ?"
        if not (found := self._db.row(query, (image_id, _SET_ASIDE))):
            return False
        self._db.write("DELETE FROM removed_sources WHERE rowid = ?", (found["rowid"],))
        self._db.write("DELETE FROM former_contents WHERE image_id = ?", (image_id,))
        self._restore_source(found["row"], found["claims"])
        Sources(self._db).rename(found["source_id"], source)
        return True

    def added_again(self, step: int) -> list[Row]:
        """Each file that the step removed, another path that has brought it since, and its hash."""
        return self._db.rows(
            """
            SELECT json_extract(row, '$.source'), source, sha256
            FROM removed_sources JOIN sources USING (image_id)
            JOIN steps ON steps.id = step_id JOIN images ON images.id = image_id
            WHERE step_id = ? AND sources.id != source_id AND added_at >= made_at
            AND NOT crawled AND NOT json_extract(row, '$.crawled') ORDER BY source
            """,
            (step,),
        )

    def undo(self, step: int, moved: Mapping[str, str]) -> set[int]:
        """Take a step back. Returns the images that this touches.

        `moved` gives the present path of each removed file that has moved since.
        """
        touched = self._restore_sources(step, moved) | self._restore_claims(step)
        for table in "decisions", "corrections":
            query = f"DELETE FROM {table} WHERE step_id = ? RETURNING image_id"
            touched.update(self._db.column(query, (step,)))
        restored = "removal_marks JOIN tiles USING (task_key, position) WHERE restored = ?"
        touched.update(self._db.column(f"SELECT image_id FROM {restored}", (step,)))
        self._db.write("UPDATE removal_marks SET restored = 0 WHERE restored = ?", (step,))
        self._db.write("UPDATE steps SET undone = 1 WHERE id = ?", (step,))
        return touched

    def _restore_sources(self, step: int, moved: Mapping[str, str]) -> set[int]:
        query = "DELETE FROM removed_sources WHERE step_id = ? RETURNING *"
        sources, removed = Sources(self._db), self._db.rows(query, (step,))
        for old in removed:
            new = moved.get(json.loads(old["row"])["source"])
            self._restore_source(old["row"], old["claims"], new)
            if new and not sources.get(old["source_id"]):
                sources.hand_over(old["source_id"], id_of(new))
        return {row["image_id"] for row in removed} - {None}

    def _restore_source(self, text: str, claims: str, name: str | None = None) -> None:
        """Under `name`, if it is given. What has been said there since stands."""
        row = json.loads(text) | ({"id": id_of(name), "source": name} if name else {})
        merges = (f"{c} = coalesce({c}, excluded.{c})" for c in PROVENANCE if c != "licence_url")
        self._db.write(
            f"""
            INSERT INTO sources ({", ".join(row)}) VALUES ({", ".join("?" * len(row))})
            ON CONFLICT DO UPDATE SET {", ".join(merges)},
                licence_url = iif(licence IS NULL, excluded.licence_url, licence_url)
            WHERE image_id = excluded.image_id
            """,
            list(row.values()),
        )
        # A source that was added again with another photo gets none of the old one's claims.
        if Sources(self._db).image_of(row["id"]) == row["image_id"]:
            query = "INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?, ?)"
            self._db.write_many(query, ((row["id"], *claim[1:]) for claim in json.loads(claims)))

    def _restore_claims(self, step: int) -> set[int]:
        sources, touched = Sources(self._db), set()
        query = """
            DELETE FROM replaced_claims WHERE step_id = ?
            RETURNING source_id, origin, witness, claims
        """
        for source_id, origin, witness, before in self._db.rows(query, (step,)):
            key = source_id, origin, witness
            # If a later step changed them again, that one stands, and inherits what to go back to.
            update = f"UPDATE replaced_claims SET claims = ?5 WHERE {_LATER_CHANGE}"
            if self._db.write(update, (*key, step, before)):
                continue
            touched.add(sources.image_of(source_id))
            if origin == FACT:
                self._restore_facts(source_id, before, step)
                continue
            if sources.get(source_id):
                sources.set_claims(*key, json.loads(before))
            self._restore_removed_claims(key, json.loads(before), step)
        return {image for image in touched if image}

    def _restore_facts(self, source_id: str, before: str, step: int) -> None:
        # That a photo is of a child's subject is part of the age, which stays.
        is_a_minors = self._db.row(
            """
            SELECT 1 FROM sources JOIN ages ON ages.subject = subject_key(sources.subject)
            WHERE id = ? AND objection NOTNULL
            """,
            (source_id,),
        )
        for column, value in json.loads(before).items():
            if column == "subject" and is_a_minors:
                continue
            self._db.write(f"UPDATE sources SET {column} = ? WHERE id = ?", (value, source_id))
            self._db.write(
                f"UPDATE removed_sources SET row = json_set(row, '$.{column}', ?) WHERE {_SINCE}",
                (value, source_id, step),
            )

    def _restore_removed_claims(self, key: tuple, before: dict[str, int], step: int) -> None:
        """A source that was removed since must not bring undone claims back with it."""
        query = f"SELECT rowid, claims FROM removed_sources WHERE {_SINCE}"
        for rowid, text in self._db.rows(query, (key[0], step)):
            others = [claim for claim in json.loads(text) if tuple(claim[:3]) != key]
            claims = json.dumps(others + [(*key, *item) for item in before.items()])
            self._db.write("UPDATE removed_sources SET claims = ? WHERE rowid = ?", (claims, rowid))
