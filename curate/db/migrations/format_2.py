"""Turning the claims, ages, decisions and history of format 2 into sightings and statements.

The records, statuses and labels are carried over as they stand, and judged anew at the next write.
"""

import json
import re
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from curate.common import names
from curate.common.statements import Statement

_FACTS = (
    *("provider", "query", "title", "creator", "licence", "landing_page", "subject", "split"),
    *("manifest_id", "reviewed"),
)
_OLD_TABLES = (
    *("claims", "replaced_claims", "removed_sources", "former_contents", "ages", "decisions"),
    *("corrections_2", "sources_2"),
)
_CAUSES = ("minor", "marked for removal", "excluded", "replaced", "not stored", "no face")
# What a witness said, by its origin and name.
Claims = dict[tuple[str, str], dict[str, Any]]


def subject_key(name: str | None) -> str | None:
    """The names that format 2 took for one subject's had the same key."""
    if name is None:
        return None
    plain = re.sub(r"(?<=\d)[.,]0+$", "", unicodedata.normalize("NFKD", name).casefold().strip())
    plain = "".join(char for char in plain if not unicodedata.combining(char))
    parts = (part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", plain))
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(parts)) or name


def move_to_statements(db: sqlite3.Connection) -> None:
    mover = _Mover(db)
    mover.former_contents()
    mover.sources()
    mover.ages()
    mover.decisions()
    # Statements are numbered in the order of their steps, which is the order that counts.
    said = sorted(mover.said, key=lambda entry: entry[0])
    insert = f"INSERT INTO statements VALUES ({', '.join('?' * len(Statement._fields))})"
    db.executemany(insert, (statement for _, statement in said))
    heading = "substr(rejection, 1, instr(rejection, ':') - 1)"
    db.execute(
        f"UPDATE images SET cause = iif({heading} IN {_CAUSES}, {heading}, 'quality') "
        "WHERE rejection NOTNULL"
    )
    db.execute("DELETE FROM marks WHERE kind = 'minor'")
    for table in _OLD_TABLES:
        db.execute(f"DROP TABLE {table}")


class _Mover:
    """`said` holds each statement after the step that places it among the others."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.said: list[tuple[float, Statement]] = []
        self._tables = [row[0] for row in db.execute("SELECT witness FROM label_tables")]
        # The latest sighting of each source id, and its row.
        self._latest: dict[str, tuple[int, dict[str, Any]]] = {}

    def former_contents(self) -> None:
        query = """
            SELECT source_id, former.image_id, former.subject, source, crawled, kept_id
            FROM former_contents AS former JOIN images ON images.id = former.image_id
            LEFT JOIN sources_2 ON sources_2.id = source_id
            WHERE former.image_id IS NOT sources_2.image_id
            AND former.image_id NOT IN (SELECT image_id FROM removed_sources WHERE step_id = 0)
        """
        for id_, image, subject, name, crawled, is_copy in self._db.execute(query).fetchall():
            row = {"id": id_, "source": name or "", "crawled": crawled or 0, "image_id": image}
            row |= {"subject": subject} if subject and not is_copy else {}
            self._say(-1, self._sighting(row | {"state": "left"}), *_facts(row))

    def sources(self) -> None:
        """A source that was removed and added again has several lives, with one history."""
        lives, claims, history = defaultdict(list), self._claims(), defaultdict(list)
        query = "SELECT source_id, step_id, row, claims FROM removed_sources"
        for id_, step, row, own in self._db.execute(f"{query} ORDER BY step_id").fetchall():
            said: Claims = defaultdict(dict)
            for _, origin, witness, name, value in json.loads(own):
                said[origin, witness][name] = value
            lives[id_].append((step, json.loads(row), said))
        for row in self._records():
            lives[row["id"]].append((None, row, claims[row["id"]]))
        for id_, *change in self._db.execute("SELECT * FROM replaced_claims ORDER BY step_id"):
            history[id_].append(change)
        for id_, own in lives.items():
            for place, (removal, row, said) in enumerate(own, 1):
                if removal == 0:  # Another photo took its path, and it was kept under an alias.
                    row["source"] = row["source"].rpartition(" (image ")[0]
                    row["id"] = names.source_id(row["source"])
                state = "here" if place == len(own) and removal != 0 else "left"
                number = self._sighting(row | {"state": state, "removed": bool(removal)})
                self._latest[id_] = number, row
                changes = [c for c in history[id_] if not removal or c[2] < removal]
                history[id_] = history[id_][len(changes) :]
                self._replay(number, row, said, changes)
                if removal:
                    self._say(removal, number, Statement("removal", step_id=removal))
        self._db.execute(
            """
            UPDATE sightings SET successor = (
                SELECT number FROM sightings AS later
                WHERE later.id = sightings.id AND state = 'here'
            ) WHERE state = 'left'
            """
        )

    def ages(self) -> None:
        spellings = defaultdict(set)
        for (name,) in self._db.execute(
            "SELECT DISTINCT subject FROM sightings WHERE subject NOTNULL"
        ):
            spellings[subject_key(name)].add(names.subject_key(name))
        for id_, key, objection in self._db.execute("SELECT * FROM ages").fetchall():
            is_crawled = bool(objection) and objection.startswith("minor: its title")
            said = _age(objection, "keyword" if is_crawled else "table")
            number, row = self._latest.get(id_, (None, {}))
            if not number and id_ != names.source_id(f"subject {key}") and objection:
                number = self._sighting(
                    {"id": id_, "source": "", "crawled": 0, "state": "expected"}
                )
            if number:
                self._say(0, number, said)
            if number and objection and not is_crawled:
                self._db.execute("UPDATE sightings SET doubt = 'minor' WHERE number = ?", (number,))
            # The doubt reached every spelling of its subject, and must go on doing so.
            own = {names.subject_key(row.get("subject") or "")}
            for subject in (spellings[key] or {key}) - own if key and objection else ():
                self._say(0, None, said._replace(subject=subject, seen=subject in spellings[key]))
        # The doubts that were tied to a content, and whose source has gone.
        for (image,) in self._db.execute(
            """
            SELECT images.id FROM marks JOIN images ON sha256 = CAST(hash AS TEXT)
            WHERE kind = 'minor' AND images.id NOT IN (
                SELECT image_id FROM sightings WHERE doubt NOTNULL AND image_id NOTNULL
                UNION SELECT image_id FROM sources_2 JOIN ages ON source_id = id
                WHERE objection NOTNULL AND image_id NOTNULL
            )
            """
        ).fetchall():
            row = {"id": "", "source": "", "crawled": 0, "state": "left", "image_id": image}
            why = "minor: a copy of it was given an age that may be under 18"
            self._say(0.5, self._sighting(row), _age(why, "table"))

    def decisions(self) -> None:
        """Each was of one image, and now is of its photo. What stood must go on standing."""
        for image, name, step, value, seen in self._db.execute("SELECT * FROM corrections_2"):
            said = Statement("label", -1 if value is None else value, name, "correction", seen=seen)
            self._say(step + 0.5, None, said._replace(image_id=image, step_id=step or None))
        for image, step, decision in self._db.execute(
            """
            SELECT image_id, step_id, iif(decision = 'keep' AND kept_id = id AND EXISTS (
                SELECT 1 FROM pixel_checks JOIN images AS copy ON copy.id IN (first_id, second_id)
                WHERE image_id IN (first_id, second_id) AND copy.id != image_id
                AND same_eyes AND similarity >= 0.968 AND copy.record_id NOTNULL
                AND copy.id IN (SELECT image_id FROM decisions)
                AND (copy.rejection LIKE 'excluded%'
                    OR copy.kept_id = copy.id AND copy.merit >= images.merit)
            ), 'apart', decision)
            FROM decisions JOIN images ON id = image_id
            UNION ALL
            SELECT id, (
                SELECT max(step_id) FROM decisions JOIN images AS copy ON copy.id = image_id
                WHERE copy.cluster = images.cluster AND decision = 'exclude'
            ), 'exclude' FROM images
            WHERE rejection LIKE 'excluded%' AND id NOT IN (SELECT image_id FROM decisions)
            AND cluster IN (
                SELECT cluster FROM decisions JOIN images ON id = image_id WHERE decision = 'apart'
            )
            """
        ):
            self._say(
                step or 0, None, Statement("decision", decision, image_id=image, step_id=step)
            )

    def _records(self) -> list[dict[str, Any]]:
        rows = self._db.execute(
            """
            SELECT sources_2.*,
                CASE
                    WHEN refusal_kind = 'rejected' OR images.rejection NOTNULL THEN 'rejected'
                    WHEN image_id IS NULL THEN 'failed'
                    WHEN kept.record_id = sources_2.id THEN 'kept'
                    ELSE 'duplicate'
                END AS status,
                coalesce(refusal, images.rejection) AS reason,
                nullif(kept.record_id, sources_2.id) AS duplicate_of
            FROM sources_2 LEFT JOIN images ON images.id = image_id
            LEFT JOIN images AS kept ON kept.id = images.kept_id ORDER BY sources_2.rowid
            """
        )
        return list(map(dict, rows))

    def _claims(self) -> dict[str, Claims]:
        claims: dict[str, Claims] = defaultdict(lambda: defaultdict(dict))
        for id_, origin, witness, name, value in self._db.execute("SELECT * FROM claims"):
            claims[id_][origin, witness][name] = value
        return claims

    def _replay(self, number: int, row: dict[str, Any], now: Claims, changes: list[list]) -> None:
        """Each change holds what stood before its step, so the steps are read backwards."""
        row, now = dict(row), defaultdict(dict, now)
        for origin, witness, step, text in reversed(changes):
            before = json.loads(text)
            if origin == "fact":
                after = [said for said in _facts(row) if said.topic == witness]
                row |= before
            else:
                dropped = dict.fromkeys(before.keys() - now[origin, witness].keys())
                after = list(
                    _labels(row, self._tables, origin, witness, dropped | now[origin, witness])
                )
                now[origin, witness] = before
            # A claim that moved to another origin in one step is taken back before it is made.
            for said in after:
                self._say(step - (said.value is None) / 4, number, said._replace(step_id=step))
        self._say(0, number, *_facts(row))
        for (origin, witness), values in now.items():
            self._say(0, number, *_labels(row, self._tables, origin, witness, values))

    def _sighting(self, row: dict[str, Any]) -> int:
        heading = (row.get("refusal") or "").partition(":")[0]
        row = {"added_at": ""} | row
        row["refusal_cause"] = heading if heading in ("minor", "no open licence") else None
        row["subject_key"] = row.get("subject") and names.subject_key(row["subject"])
        query = f"INSERT INTO sightings ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self._db.execute(query, list(row.values())).lastrowid or 0

    def _say(self, order: float, number: int | None, *statements: Statement) -> None:
        self.said += ((order, said._replace(sighting=number)) for said in statements)


def _facts(row: dict[str, Any]) -> Iterator[Statement]:
    for topic in _FACTS:
        url = row.get("licence_url") if topic == "licence" else None
        if row.get(topic) is not None or url:
            yield Statement(topic, row.get(topic), detail=url)


def _labels(
    row: dict[str, Any], tables: list[str], origin: str, witness: str, values: dict
) -> Iterator[Statement]:
    """A witness was a table's hash, a query or an option, with these words around it."""
    said = Statement("label", origin=origin, voice=witness.removeprefix("moved "))
    if row.get("manifest_id") and witness.startswith("manifest "):
        voice, _, drawn = witness.removeprefix("manifest ").partition(" ")
        channel = "stamp" if voice.startswith("@") else "manifest"
        # One with no stamp went by the start of its table's hash.
        voice = next((table for table in tables if table.startswith(voice)), voice)
        said = said._replace(voice=voice.removeprefix("@"), channel=channel, drawn=bool(drawn))
    elif origin == "table" and witness.endswith(" subjects"):
        whose = names.subject_key(row.get("subject") or "")
        said = said._replace(voice=witness.removesuffix(" subjects"), subject=whose)
    for name, value in values.items():
        if origin != "withdrawn":
            yield said._replace(attribute=name, value=value)
        elif value is not None:
            yield said._replace(topic="withdrawal", attribute=name, origin="")


def _age(objection: str | None, origin: str) -> Statement:
    detail = objection and objection.removeprefix("minor: ")
    return Statement("age", "minor" if objection else "adult", origin=origin, detail=detail)
