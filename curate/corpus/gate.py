"""Whether a photo from outside may be used. It is judged as the corpus judges its copies."""

from functools import cached_property

from curate.common.bars import CRAWLED, FORGOTTEN, Bar, Cause, Purpose, may
from curate.common.names import subject_key
from curate.common.statements import Age
from curate.corpus.ages import SubjectAges
from curate.corpus.copies import CopySearch, Likeness
from curate.corpus.forgotten import Forgotten
from curate.db.bars import Mark
from curate.duplicates.hash_check import EyeHashes, HashCheck
from curate.workspace import Workspace

_A_MINORS = Bar.of(Cause.MINOR, "it or its subject was given an age that may be under 18")


class Gate:
    """Each method gives the bar that keeps a photo from `purpose`, or None."""

    def __init__(self, workspace: Workspace, purpose: Purpose) -> None:
        self._workspace, self._db = workspace, workspace.db
        if purpose != Purpose.STORE:
            workspace.require_no_erasure()
        self._forgotten, self._ages = Forgotten(self._db), SubjectAges(self._db)
        self._images: dict[int, Bar] = {}
        self._contents: dict[str, Bar] = {}
        if not may(Cause.CRAWLED, purpose):
            crawled = self._db.bars.crawled()
            exported = (mark.hex() for mark in self._db.bars.marks(Mark.EXPORTED))
            self._images = dict.fromkeys(crawled, CRAWLED)
            self._contents = dict.fromkeys((*crawled.values(), *exported), CRAWLED)
        for image, sha256, cause, _ in self._db.bars.against(purpose):
            bar = Bar.of(Cause(cause), "the corpus keeps this photo out of all use")
            self._images[image] = self._contents[sha256] = bar

    def on_file(self, sha256: str | None, subject: str | None = None) -> Bar | None:
        """By its bytes, and by whose it is."""
        if sha256 and self._forgotten.holds(sha256):
            return FORGOTTEN
        if bar := self._contents.get(sha256 or ""):
            return bar
        if subject and self._forgotten.has_withdrawn(subject):
            return FORGOTTEN
        # A photo that the corpus lets in has an adult's age of its own.
        is_minor = subject and self._ages.of(subject_key(subject)) == Age.MINOR
        is_let_in = is_minor and self._db.sightings.subjects_of(sha256 or "")
        return _A_MINORS if is_minor and not is_let_in else None

    def on_face(self, likeness: Likeness) -> Bar | None:
        """By being a copy of a photo that is barred."""
        if self._forgotten.resembles(likeness.fingerprint, likeness.crop):
            return FORGOTTEN
        if not self._images:
            return None
        pictures, eyes = self._unseen
        if pictures.holds(likeness.fingerprint, likeness.crop) or eyes.find(likeness.crop):
            return _A_MINORS
        return next((self._images[image] for image in self._copies.of(likeness)), None)

    @cached_property
    def _copies(self) -> CopySearch:
        return CopySearch(self._workspace, self._images)

    @cached_property
    def _unseen(self) -> tuple[HashCheck, EyeHashes]:
        """Of a minor's picture only hashes are stored."""
        eyes = {
            i: hashed for i, hashed in self._db.images.eye_hashes().items() if i in self._images
        }
        prints = (row[1] for rows in self._db.clusters.fingerprints(eyes) for row in rows)
        return HashCheck(prints), EyeHashes(eyes.values())
