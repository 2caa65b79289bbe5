"""Finding and deleting all that the database holds of a photo, a creator or a subject."""

from collections.abc import Collection, Iterable

from curate.common.names import is_url, source_id
from curate.db.connection import AMONG, Queries, Row, among
from curate.db.sources import FACT

# Sources that `remove` took out are kept for `undo`, so must be found too.
_SOURCES = """(
    SELECT id, source, image_id, subject, creator, landing_page FROM sources
    UNION ALL
    SELECT source_id, json_extract(row, '$.source'), image_id, json_extract(row, '$.subject'),
        json_extract(row, '$.creator'), json_extract(row, '$.landing_page')
    FROM removed_sources
)"""
_HIT_URL, _HIT_PAGE = "json_extract(result, '$.url')", "json_extract(result, '$.landing_page')"


class Erasing(Queries):
    def named(self, name: str) -> set[str]:
        """The paths and URLs that are this name, or have it as their landing page."""
        return set(
            self._db.column(
                f"""
                SELECT source FROM {_SOURCES} WHERE ?1 IN (source, landing_page)
                UNION SELECT {_HIT_URL} FROM hits WHERE ?1 IN ({_HIT_URL}, {_HIT_PAGE})
                """,
                (name,),
            )
        )

    def creators(self) -> list[Row]:
        """Each path or URL with its creator, whether it was downloaded or only found."""
        return self._db.rows(
            f"""
            SELECT source, creator FROM {_SOURCES}
            UNION SELECT {_HIT_URL}, json_extract(result, '$.creator') FROM hits
            """
        )

    def subjects(self) -> set[str]:
        query = f"SELECT subject FROM {_SOURCES} UNION SELECT subject FROM former_contents"
        return set(self._db.column(query)) - {None}

    def sources_of_subjects(self, subjects: Iterable[str]) -> set[str]:
        return self._where(f"SELECT source FROM {_SOURCES} WHERE subject", subjects)

    def files_without_subject(self) -> set[str]:
        query = f"SELECT source FROM {_SOURCES} WHERE subject IS NULL AND image_id NOTNULL"
        return {name for name in self._db.column(query) if not is_url(name)}

    def sources_of_images(self, image_ids: Iterable[int]) -> set[str]:
        return self._where(f"SELECT source FROM {_SOURCES} WHERE image_id", image_ids)

    def images_of(
        self, sources: Collection[str], subjects: Iterable[str], contents: Iterable[str]
    ) -> set[int]:
        """The images that these sources and subjects have or once had, or with these hashes."""
        former = "SELECT image_id FROM former_contents WHERE"
        return (
            self._where(f"SELECT image_id FROM {_SOURCES} WHERE source", sources)
            | self._where(f"{former} source_id", map(source_id, sources))
            | self._where(f"{former} subject", subjects)
            | self._where("SELECT id FROM images WHERE sha256", contents)
        )

    def delete(
        self, sources: Iterable[str], image_ids: Iterable[int], subjects: Collection[str]
    ) -> list[int]:
        """Returns the images that remain of their clusters, which need a new decision."""
        ids, images = (among(map(source_id, sources)),), (among(image_ids),)
        relatives = self._db.column(
            f"SELECT id FROM images WHERE cluster IN (SELECT cluster FROM images WHERE id {AMONG})",
            images,
        )
        self._db.write(
            f"""
            DELETE FROM hits WHERE source_id NOT IN (SELECT id FROM sources)
            AND {_HIT_PAGE} IN (SELECT landing_page FROM {_SOURCES} WHERE id {AMONG})
            """,
            ids,
        )
        for table in "hits", "replaced_claims", "removed_sources":
            self._db.write(f"DELETE FROM {table} WHERE source_id {AMONG}", ids)
        # That a subject is a minor must outlive one photo of them, but not the subject.
        self._db.write(
            f"DELETE FROM ages WHERE source_id {AMONG} AND (objection IS NULL OR subject IS NULL)",
            ids,
        )
        self._db.write(f"DELETE FROM sources WHERE id {AMONG}", ids)
        self._db.write(f"DELETE FROM images WHERE id {AMONG}", images)
        self._db.write_many(
            """
            DELETE FROM ages WHERE subject = subject_key(?)
            AND source_id NOT IN (SELECT id FROM sources)
            """,
            zip(subjects),
        )
        self._db.write(
            f"""
            UPDATE replaced_claims SET claims = json_object('subject', NULL)
            WHERE origin = '{FACT}' AND json_extract(claims, '$.subject') {AMONG}
            """,
            (among(subjects),),
        )
        self._db.write("DELETE FROM label_tables WHERE witness NOT IN (SELECT witness FROM claims)")
        return relatives

    def _where(self, query: str, values: Iterable) -> set:
        return set(self._db.column(f"{query} {AMONG}", (among(values),))) - {None}
