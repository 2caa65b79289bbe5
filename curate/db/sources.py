"""Each path or URL, with its credit and the claims that came with it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import fields

from curate.common.formatting import now
from curate.common.sources import Provenance, RefusalError, Source
from curate.db.connection import AMONG, Queries, Row, among

PROVENANCE = [field.name for field in fields(Provenance)]
_MERGES = {name: f"coalesce(excluded.{name}, {name})" for name in PROVENANCE} | {
    # The first query that found a source stays its query; the rest follows the latest word.
    "provider": "coalesce(provider, excluded.provider)",
    "query": "coalesce(query, excluded.query)",
    "licence_url": "iif(excluded.licence IS NULL, licence_url, excluded.licence_url)",
}
_UPSERT = f"""
    INSERT INTO sources (id, source, crawled, added_at, {", ".join(PROVENANCE)})
    VALUES (?, ?, ?, ?{", ?" * len(PROVENANCE)})
    ON CONFLICT (id) DO UPDATE SET {", ".join(f"{k} = {v}" for k, v in _MERGES.items())}
"""
# The value of a claim that a person could not tell, which only a manifest makes.
_UNKNOWN = -1
_ONE_WITNESS = "(source_id, origin, witness) = (?, ?, ?)"
_KEEP_REPLACED = "INSERT OR IGNORE INTO replaced_claims VALUES (?, ?, ?, ?, ?)"
# `undo` takes these columns back too. They are kept as if they were claims of the origin `FACT`.
FACT, UNDONE_FACTS = "fact", {"licence": ("licence", "licence_url"), "subject": ("subject",)}
# Stands for a table that format 1 knew only by the hash of a path, and whose photos have moved.
_LOST_TABLE = "moved "
# Follows a table's witness, for the claims of its rows that name a subject and no photo.
OF_SUBJECTS = " subjects"


class Sources(Queries):
    def exist(self) -> bool:
        return self._db.row("SELECT 1 FROM sources LIMIT 1") is not None

    def get(self, source_id: str) -> Row | None:
        return self._db.row("SELECT * FROM sources WHERE id = ?", (source_id,))

    def image_of(self, source_id: str) -> int | None:
        return self._db.value("SELECT image_id FROM sources WHERE id = ?", (source_id,))

    def of_image(self, image_id: int) -> list[Row]:
        return self._db.rows(
            "SELECT * FROM sources WHERE image_id = ? ORDER BY crawled", (image_id,)
        )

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
        query = "SELECT id FROM sources WHERE source BETWEEN ?1 AND ?1 || char(1114111)"
        return self._db.column(query, (prefix,))

    def crawled_contents(self) -> set[str]:
        """The content hashes of the pictures that came from the web, even if removed since."""
        return set(
            self._db.column(
                """
                SELECT sha256 FROM images WHERE id IN (
                    SELECT image_id FROM sources WHERE crawled
                    UNION SELECT image_id FROM removed_sources WHERE json_extract(row, '$.crawled')
                )
                """
            )
        )

    def record(
        self, source: Source, outcome: int | RefusalError | None, step: int | None = None
    ) -> set[int]:
        """Store a source with its image's id or its refusal. None leaves its outcome as it is.

        The claims that it replaces are kept under `step`. Returns the images that this touches.
        """
        held = self.image_of(source.id)
        if outcome is not None and held not in (None, outcome):
            self._remember_content(source.id)
        if step is not None:
            self._keep_replaced_facts(source, step)
        if subject := source.provenance.subject:
            # What tables said of one subject does not hold once the photo is another's.
            query = """
                SELECT DISTINCT witness FROM sources JOIN claims ON source_id = id
                WHERE id = ? AND subject_key(subject) != subject_key(?) AND witness GLOB ?
            """
            for witness in self._db.column(query, (source.id, subject, f"*{OF_SUBJECTS}")):
                self.set_claims(source.id, "table", witness, {}, step)
        facts = vars(source.provenance).values()
        self._db.write(_UPSERT, (source.id, source.name, source.crawled, now(), *facts))
        update = (
            "UPDATE sources SET image_id = ?, refusal = ?, refusal_kind = ?, stamp = ? WHERE id = ?"
        )
        if isinstance(outcome, RefusalError):
            self._db.write(update, (None, outcome.reason, outcome.kind, source.stamp, source.id))
        elif outcome is not None:
            self._db.write(update, (outcome, None, None, source.stamp, source.id))
        for (origin, witness), values in source.claims.items():
            self.set_claims(source.id, origin, witness, values, step)
            if origin == "table" and values:
                self._db.write(
                    "DELETE FROM claims WHERE source_id = ? AND witness GLOB ? "
                    f"AND attribute {AMONG}",
                    (source.id, f"{_LOST_TABLE}*", among(values)),
                )
        return {image for image in (held, outcome) if isinstance(image, int)}

    def set_claims(
        self,
        source_id: str,
        origin: str,
        witness: str,
        values: Mapping[str, bool | None],
        step: int | None = None,
    ) -> None:
        """Replace all that one witness says of a source."""
        key = source_id, origin, witness
        numbers = {name: _UNKNOWN if value is None else value for name, value in values.items()}
        stored = self._db.rows(f"SELECT attribute, value FROM claims WHERE {_ONE_WITNESS}", key)
        if (before := dict(map(tuple, stored))) == numbers:
            return
        if step is not None:
            self._db.write(_KEEP_REPLACED, (*key, step, json.dumps(before)))
        self._db.write(f"DELETE FROM claims WHERE {_ONE_WITNESS}", key)
        self._db.write_many(
            "INSERT INTO claims VALUES (?, ?, ?, ?, ?)", [(*key, *item) for item in numbers.items()]
        )

    def drop(self, source_id: str) -> set[int]:
        """Delete a source with its claims and credit. Returns the images that this touches."""
        held = self.image_of(source_id)
        self._remember_content(source_id)
        self._db.write("DELETE FROM sources WHERE id = ?", (source_id,))
        self._db.write("DELETE FROM replaced_claims WHERE source_id = ?", (source_id,))
        return set() if held is None else {held}

    def rename(self, old_id: str, source: Source) -> None:
        """Give a source whose file has moved its new name. All that is known of it follows."""
        moved = source.id, old_id
        self._db.rows("PRAGMA defer_foreign_keys = ON")
        self._db.write("UPDATE sources SET source = ?, id = ? WHERE id = ?", (source.name, *moved))
        self.hand_over(old_id, source.id)

    def hand_over(self, old_id: str, new_id: str) -> None:
        """Move the claims, their history and the age of a path to the path that follows it."""
        moved = new_id, old_id
        for table in "claims", "replaced_claims", "former_contents", "ages":
            # What has just been said under the new name stands.
            self._db.write(f"UPDATE OR IGNORE {table} SET source_id = ? WHERE source_id = ?", moved)
            self._db.write(f"DELETE FROM {table} WHERE source_id = ?", (old_id,))
        self._db.write(
            """
            UPDATE claims SET witness = ?2 || witness WHERE source_id = ?1 AND origin = 'table'
            AND witness NOT IN (SELECT witness FROM label_tables) AND witness NOT GLOB '*[^0-9a-f]*'
            """,
            (new_id, _LOST_TABLE),
        )

    def label_tables(self) -> dict[str, str]:
        """The path of each table that was read, by its witness."""
        return dict(map(tuple, self._db.rows("SELECT witness, path FROM label_tables")))

    def set_label_tables(self, tables: Iterable[tuple[str, str]]) -> None:
        self._db.write_many("REPLACE INTO label_tables VALUES (?, ?)", tables)

    def _keep_replaced_facts(self, source: Source, step: int) -> None:
        given = {w: v for w in UNDONE_FACTS if (v := getattr(source.provenance, w)) is not None}
        known = self.get(source.id) if given else None
        for witness, value in given.items():
            before = {name: known and known[name] for name in UNDONE_FACTS[witness]}
            if before[witness] != value:
                self._db.write(_KEEP_REPLACED, (source.id, FACT, witness, step, json.dumps(before)))

    def _remember_content(self, source_id: str) -> None:
        self._db.write(
            """
            REPLACE INTO former_contents
            SELECT id, image_id, subject FROM sources WHERE id = ? AND image_id NOTNULL
            """,
            (source_id,),
        )
