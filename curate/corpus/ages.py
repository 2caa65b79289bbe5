"""What speaks of a photo's age besides its own row: its subject, and a crawled picture's words."""

from functools import cache, cached_property

from curate.common.names import loose_key, subject_key
from curate.common.sources import Source
from curate.common.statements import Age, Statement, Topic
from curate.db import Database
from data_manifests.minors import speaks_of_a_child


class SubjectAges:
    """What is known of subjects' ages now. Make a new one after a change."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.of = cache(self._of)

    def is_in_doubt(self, name: str) -> bool:
        return self.of(subject_key(name)) not in (None, Age.ADULT)

    def is_adult(self, key: str) -> bool:
        return self.stated(key) == Age.ADULT

    def stated(self, key: str) -> Age | None:
        """By a row about the subject as such."""
        said = self._latest.get(key)
        return Age(said.value) if said else self._of_spellings.get(loose_key(key))

    def lookalikes(self) -> list[str]:
        """The subjects who are in no doubt, but are spelt much like one who is."""
        doubted = {key for key, said in self._latest.items() if said.value != Age.ADULT}
        loose = set(map(loose_key, doubted | self._db.verdicts.subjects_doubted_by_photos()))
        names = self._db.erasing.names("subject") if loose else ()
        return sorted(n for n in names if loose_key(n) in loose and not self.of(subject_key(n)))

    def _of(self, key: str) -> Age | None:
        """An adult's age does not answer a doubt from a photo, since that may be an old one."""
        ages = {self.stated(key), *self._db.verdicts.doubts_of_photos(key)}
        return next((age for age in Age if age in ages), None)

    @cached_property
    def _latest(self) -> dict[str, Statement]:
        return {said.subject or "": said for said in self._db.statements.of_subjects()}

    @cached_property
    def _of_spellings(self) -> dict[str, Age]:
        """A child's row `1` that came before any photo means `001`, until someone is called `1`."""
        has_photos = self._db.verdicts.has_photos
        return {
            loose_key(key): Age(said.value)
            for key, said in self._latest.items()
            if said.value != Age.ADULT and not (said.seen or has_photos(key))
        }


def objection_to(source: Source) -> Statement | None:
    """That a crawled source's title, tags or file name speak of a child, if they do."""
    if not source.crawled:
        return None
    return _objection(*source.words)


def screen_stored_titles(db: Database) -> None:
    """For pictures that were crawled before their titles were screened as they are now."""
    db.statements.add(
        said._replace(sighting=number)
        for number, title in db.sightings.crawled_titles()
        if (said := _objection(title))
        and not any(known.topic == Topic.AGE for known in db.statements.bearing_on(number))
    )


def _objection(*texts: str) -> Statement | None:
    if words := next(filter(None, map(speaks_of_a_child, texts)), None):
        why = f"its title or tags say {words!r}"
        return Statement(Topic.AGE, Age.MINOR, origin="keyword", detail=why)
    return None
