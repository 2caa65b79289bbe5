"""All that bears on a cluster of images, and storing what `judge` makes of it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from curate.common.sources import Provenance
from curate.common.statements import Statement
from curate.db.connection import AMONG, Queries, among

FACTS = [column.name for column in fields(Provenance)]
_DERIVED = ["record", "removed", "status", "reason", "duplicate_of", "doubt", "subject_key", *FACTS]


class Image(NamedTuple):
    """One file content. `marked_by` names the annotators whose "remove" waits."""

    id: int
    sha256: str = ""
    measures: str | None = None
    finder: str = ""
    fingerprint: bytes | None = None
    has_pixels: bool = True
    marked_by: str | None = None
    look: str | None = None


class Sighting(NamedTuple):
    number: int
    id: str
    source: str
    crawled: bool = False
    state: str = "here"
    successor: int | None = None
    image_id: int | None = None
    refusal: str | None = None
    refusal_kind: str | None = None


class Vote(NamedTuple):
    image_id: int
    attribute: str
    annotator: str
    value: int | None
    weight: float = 1
    drawn: bool = False


@dataclass
class Evidence:
    """One cluster, or one sighting that has no image. Images come best first, the rest by age."""

    images: list[Image] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    votes: list[Vote] = field(default_factory=list)


class Verdicts(Queries):
    def evidence(self, clusters: Iterable[int], bare: Iterable[int] = ()) -> list[Evidence]:
        """Of these clusters, and of the `bare` sightings, which have no image."""
        found: dict[int, Evidence] = defaultdict(Evidence)
        of_image, of_sighting = {}, {}
        for cluster, *image in self._db.rows(
            f"""
            SELECT cluster, id, sha256, measures, finder, fingerprint,
                EXISTS (SELECT 1 FROM thumbnails WHERE image_id = id),
                (SELECT group_concat(DISTINCT annotator) FROM tiles
                    JOIN removal_marks USING (task_key, position)
                    WHERE image_id = id AND NOT restored),
                look
            FROM images LEFT JOIN fingerprints ON image_id = id
            WHERE cluster {AMONG} ORDER BY merit DESC, sha256
            """,
            (among(clusters),),
        ):
            of_image[image[0]] = found[cluster]
            found[cluster].images.append(Image._make(image))
        images = among(of_image)
        query = f"""
            SELECT {", ".join(Sighting._fields)} FROM sightings
            WHERE image_id {AMONG} OR number {AMONG} ORDER BY number
        """
        for seen in map(Sighting._make, self._db.rows(query, (images, among(bare)))):
            own = of_image[seen.image_id] if seen.image_id else found[-seen.number]
            of_sighting[seen.number] = own
            own.sightings.append(seen)
        query = f"SELECT * FROM statements WHERE image_id {AMONG} OR sighting {AMONG} ORDER BY id"
        for said in map(Statement._make, self._db.rows(query, (images, among(of_sighting)))):
            own = of_sighting[said.sighting] if said.sighting else of_image[said.image_id]
            own.statements.append(said)
        query = f"SELECT {', '.join(Vote._fields)} FROM votes WHERE image_id {AMONG}"
        for vote in map(Vote._make, self._db.rows(f"{query} ORDER BY answered_at", (images,))):
            of_image[vote.image_id].votes.append(vote)
        return list(found.values())

    def images_of(self, sightings: Iterable[int]) -> dict[int, int | None]:
        query = f"SELECT number, image_id FROM sightings WHERE number {AMONG}"
        return dict(map(tuple, self._db.rows(query, (among(sightings),))))

    def images_of_subjects(self, keys: Iterable[str]) -> list[int]:
        query = f"SELECT image_id FROM sightings WHERE subject_key {AMONG} AND image_id NOTNULL"
        return self._db.column(query, (among(keys),))

    def has_photos(self, subject_key: str) -> bool:
        query = "SELECT 1 FROM sightings WHERE subject_key = ? AND state != 'expected' LIMIT 1"
        return self._db.row(query, (subject_key,)) is not None

    def subjects_doubted_by_photos(self) -> set[str]:
        query = "SELECT subject_key FROM sightings WHERE subject_key NOTNULL AND doubt NOTNULL"
        return set(self._db.column(query))

    def doubts_of_photos(self, subject_key: str) -> list[str]:
        query = "SELECT DISTINCT doubt FROM sightings WHERE subject_key = ? AND doubt NOTNULL"
        return self._db.column(query, (subject_key,))

    def store_images(self, outcomes: Iterable[tuple]) -> None:
        """Each is an id, a cause, a reason, the kept image and the record that stands for it."""
        self._db.write_many(
            """
            UPDATE images SET cause = ?2, rejection = ?3, kept_id = ?4, record_id = ?5,
                purged = purged AND cause IS ?2
            WHERE id = ?1 AND (cause, rejection, kept_id, record_id) IS NOT (?2, ?3, ?4, ?5)
            """,
            outcomes,
        )

    def store_sightings(self, derived: dict[int, dict]) -> set[str]:
        """Returns the keys of the subjects on whom a photo's age now casts a doubt, or did."""
        query = f"SELECT number, {', '.join(_DERIVED)} FROM sightings WHERE number {AMONG}"
        changed, subjects = [], set()
        for old in self._db.rows(query, (among(derived),)):
            new = derived[old["number"]]
            if (values := tuple(map(new.get, _DERIVED))) != old[1:]:
                changed.append((*values, old["number"]))
                before, after = (
                    {(subject, doubt)} if subject and doubt else set()
                    for subject, doubt in (
                        (old["subject_key"], old["doubt"]),
                        (new.get("subject_key"), new.get("doubt")),
                    )
                )
                subjects |= {subject for subject, _ in before ^ after}
        update = f"UPDATE sightings SET {' = ?, '.join(_DERIVED)} = ? WHERE number = ?"
        self._db.write_many(update, changed)
        return subjects

    def store_labels(self, image_ids: Iterable[int], labels: Iterable[tuple]) -> None:
        """Each is an image id, attribute, kept, value, origin, disputed and drawn."""
        query = f"SELECT * FROM labels WHERE image_id {AMONG}"
        stored, wanted = set(map(tuple, self._db.rows(query, (among(image_ids),)))), set(labels)
        delete = "DELETE FROM labels WHERE image_id = ? AND attribute = ?"
        self._db.write_many(delete, (row[:2] for row in stored - wanted))
        self._db.write_many("INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?, ?)", wanted - stored)
