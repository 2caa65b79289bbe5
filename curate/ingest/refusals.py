"""Why a picture from the web is not stored at all."""

from curate.common.bars import Cause
from curate.common.names import subject_key
from curate.common.sources import RefusalError, Source
from curate.common.statements import Age, Topic
from curate.corpus.ages import SubjectAges, objection_to
from curate.db import Database
from curate.ingest.analysis import Analysis
from data_manifests.artworks import speaks_of_an_artwork
from periocular.look import Look

# A longer text is a description, which may well mention a statue in passing.
_LONGEST_CATEGORY = 100


def refusal_by_words(source: Source) -> RefusalError | None:
    """A manifest's face has been in a corpus, so its title does not count against it."""
    if not source.crawled or source.is_vouched_for or source.provenance.manifest_id:
        return None
    title, file_name, *tags = source.words
    texts = title, file_name, *(tag for tag in tags if len(tag) <= _LONGEST_CATEGORY)
    if words := next(filter(None, map(speaks_of_an_artwork, texts)), None):
        reason = f"an artwork: its title or tags say {words!r}"
        return RefusalError(reason, "rejected", Cause.NO_PHOTO)
    return None


def refusal_by_content(db: Database, source: Source, analysis: Analysis) -> RefusalError | None:
    if not source.crawled:
        return None
    if analysis.forbids_mining:
        return RefusalError("opted out: its IPTC metadata prohibits data mining", "rejected")
    # This is a guess, so it leaves no hash that would bar a copy. A stated age is handled as such.
    is_child = analysis.face and analysis.face.finding.look == Look.CHILD
    if is_child and not _has_age(db, source):
        return RefusalError("looks like a child: it was not stored", "rejected", Cause.YOUNG)
    return None


def _has_age(db: Database, source: Source) -> bool:
    """Whether an adult's or a minor's age is stated. One that cannot be read is none."""
    earlier = (db.statements.bearing_on(row["number"]) for row in db.sightings.at(source.id))
    said = [*(word for words in earlier for word in words), *source.said, objection_to(source)]
    ages = {word.value for word in said if word and word.topic == Topic.AGE}
    if subject := source.provenance.subject:
        ages.add(SubjectAges(db).of(subject_key(subject)))
    return not ages.isdisjoint({Age.ADULT, Age.MINOR})
