"""What tables and captions say of people's ages."""

from collections.abc import Collection, Iterable

from curate.db.connection import AMONG, Queries, Row, among

# A source's id, its subject, and why it may show a minor or None for an adult. What is said of a
# subject as such has an id that no source has.
AgeStatement = tuple[str, str | None, str | None]


class Ages(Queries):
    def record(self, statements: Collection[AgeStatement]) -> set[int]:
        """Store these. Returns the images that this may concern."""
        ids = (among(statement[0] for statement in statements),)
        before = self._doubted_subjects(ids)
        self._db.write_many(
            """
            REPLACE INTO ages VALUES (
                ?1, subject_key(coalesce(?2, (SELECT subject FROM sources WHERE id = ?1))), ?3
            )
            """,
            statements,
        )
        held = f"""
            FROM sources JOIN images ON images.id = image_id JOIN ages ON source_id = sources.id
            WHERE sources.id {AMONG}
        """
        cleared = f"SELECT CAST(sha256 AS BLOB) {held} AND objection IS NULL"
        self._db.write(f"DELETE FROM marks WHERE kind = 'minor' AND hash IN ({cleared})", ids)
        # An adult's age changes a decision only where it answers a doubt.
        concerned = f"SELECT image_id {held} AND (objection NOTNULL OR rejection LIKE 'minor%')"
        images = set(self._db.column(concerned, ids))
        if subjects := before | self._doubted_subjects(ids):
            query = f"SELECT image_id FROM sources WHERE subject_key(subject) {AMONG}"
            images.update(self._db.column(query, (among(subjects),)))
        return images - {None}

    def name_subject(self, source_id: str) -> set[int]:
        """Tie a doubt to a subject that was named after it. Returns that subject's images."""
        query = """
            SELECT source_id, sources.subject, objection FROM ages JOIN sources ON id = source_id
            WHERE id = ? AND objection NOTNULL AND ages.subject IS NOT subject_key(sources.subject)
        """
        changed = self._db.rows(query, (source_id,))
        return self.record([(row[0], row[1], row[2]) for row in changed]) if changed else set()

    def _doubted_subjects(self, ids: tuple[str]) -> set[str]:
        query = f"SELECT subject FROM ages WHERE objection NOTNULL AND source_id {AMONG}"
        return set(self._db.column(query, ids)) - {None}

    def is_adult(self, source_id: str) -> bool | None:
        """None where nothing is known."""
        found = self._db.value(
            "SELECT objection IS NULL FROM ages WHERE source_id = ?", (source_id,)
        )
        return None if found is None else bool(found)

    def objection(self, source_id: str) -> str | None:
        return self._db.value("SELECT objection FROM ages WHERE source_id = ?", (source_id,))

    def subjects(self) -> list[Row]:
        """The name, subject and stamp of each source that has a subject."""
        return self._db.rows("SELECT source, subject, stamp FROM sources WHERE subject NOTNULL")

    def unscreened_titles(self) -> list[Row]:
        """The id and title of each crawled source of whose age nothing is known."""
        return self._db.rows(
            """
            SELECT id, title FROM sources
            WHERE crawled AND title NOTNULL AND id NOT IN (SELECT source_id FROM ages)
            """
        )

    def remember_contents(self, image_ids: Iterable[int]) -> None:
        """Tie each objection to the image's content, so that it outlives the source's name."""
        self._db.write(
            f"""
            INSERT OR IGNORE INTO marks SELECT 'minor', CAST(sha256 AS BLOB)
            FROM images JOIN sources ON image_id = images.id JOIN ages ON source_id = sources.id
            WHERE objection NOTNULL AND images.id {AMONG}
            """,
            (among(image_ids),),
        )

    def stored_minors(self, image_ids: Iterable[int]) -> list[Row]:
        """The id and hash of each minor's image in these images' clusters that still has pixels."""
        return self._db.rows(
            f"""
            SELECT id, sha256 FROM images JOIN thumbnails ON image_id = id
            WHERE rejection LIKE 'minor%'
            AND cluster IN (SELECT cluster FROM images WHERE id {AMONG})
            """,
            (among(image_ids),),
        )

    def cleared_sources(self) -> list[str]:
        """The sources whose pixels were deleted as a minor's, but which are no longer in doubt."""
        return self._db.column(
            """
            SELECT source FROM images JOIN sources ON image_id = images.id
            WHERE rejection LIKE 'not stored%'
            """
        )

    def doubted_contents(self) -> list[str]:
        """The hashes of the pictures that are out over a doubt about age."""
        return self._db.column(
            "SELECT sha256 FROM images "
            "WHERE rejection LIKE 'minor%' OR rejection LIKE 'not stored%'"
        )

    def sources_cleared_of(self, doubted: Iterable[str]) -> list[str]:
        """The sources of these contents that are no longer out as a minor's."""
        return self._db.column(
            f"""
            SELECT source FROM images JOIN sources ON image_id = images.id
            WHERE sha256 {AMONG} AND coalesce(rejection, '') NOT LIKE 'minor%' ORDER BY source
            """,
            (among(doubted),),
        )
