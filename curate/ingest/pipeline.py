"""The one way into the corpus: get the bytes, analyse them, link copies, decide, label.

Threads fetch bytes and wait for the workers; the caller's thread alone writes. It gathers what
arrives and writes it in short transactions. So a job that is killed at any moment leaves a corpus
that the same job completes, and a person's edit never waits long.
"""

import hashlib
import queue
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from curate.common.names import digest
from curate.common.sources import RefusalError, Source
from curate.common.urls import spellings
from curate.common.workers import Workers, start_workers
from curate.corpus.blocklist import Forgotten, creator_mark, delete_pixels
from curate.corpus.clusters import Clusters, load_index
from curate.corpus.decisions import follow_settings, settle
from curate.corpus.minors import objection_to
from curate.db.ages import AgeStatement
from curate.db.images import FaceRow, ImageRow
from curate.erasure.minors import erase_pixels
from curate.ingest.analysis import Analysis, analyse
from curate.ingest.moves import Moves
from curate.workspace import Workspace
from periocular.alignment import FACE
from periocular.finders import finder_named

# A batch is written when it reaches any of these.
_BATCH_SECONDS, _BATCH_SOURCES, _BATCH_BYTES = 0.3, 300, 50_000_000
# Where the eyes lie in an exported face.
_ALIGNED_EYES = np.array(
    [[(FACE.width - 1 + side * FACE.eye_distance) / 2, FACE.eye_height] for side in (-1, 1)]
)


@dataclass(frozen=True)
class Arrival:
    """What became of a source.

    Content that is new comes with its `data` and `analysis`, and content that the corpus has with
    only its `sha256`. With nothing set, only the source's claims and credit are brought up to date.
    """

    source: Source
    sha256: str | None = None
    data: bytes = b""
    analysis: Analysis | None = None
    refusal: RefusalError | None = None
    is_forgotten: bool = False


class Intake:
    """Takes sources in.

    Afterwards, `blocked` counts those that were forgotten earlier, `partly_read` gives the number
    of frames in each file that has several, and `left_behind` is what the user must delete.
    """

    def __init__(self, workspace: Workspace, workers: Workers, threads: int) -> None:
        self._workspace, self._db, self.workers = workspace, workspace.db, workers
        self._finder = workspace.finder
        self._threads, self._capacity = ThreadPoolExecutor(threads), threads
        self._finished: queue.SimpleQueue[Future[Arrival]] = queue.SimpleQueue()
        self._index = load_index(self._db)
        self._forgotten, self._moves = Forgotten(self._db), Moves(self._db)
        self._batch: list[Arrival] = []
        self._batch_bytes, self._committed_at = 0, time.monotonic()
        self._minors: dict[int, str] = {}
        self._waiting_ages: dict[str, AgeStatement] = {}
        self.step: int | None = None
        self.in_flight = self.done = self.blocked = 0
        self.partly_read: dict[str, int] = {}
        self.left_behind: list[str] = []

    def is_forgotten(self, source: Source) -> bool:
        subject = source.provenance.subject
        names = spellings(source.name) if source.crawled else [source.name]
        marks = *map(digest, names), creator_mark(source.provenance.creator)
        withdrawn = subject is not None and self._forgotten.has_withdrawn(subject)
        return withdrawn or not self._forgotten.sources.isdisjoint(marks)

    def record_ages(
        self, statements: Collection[AgeStatement], changed: Collection[str] = ()
    ) -> None:
        """The sources whose ids are in `changed` may no longer hold the photo that they did.

        Their ages wait until they are read, so as not to be taken for the earlier photo's.
        """
        self._waiting_ages = {s[0]: s for s in statements if s[0] in changed}
        with self._db.transaction():
            touched = self._db.ages.record([s for s in statements if s[0] not in changed])
            self._settle(touched, Clusters(self._db, self._workspace.settings))

    def submit(
        self, source: Source, read: Callable[[], bytes], analysis: Analysis | None = None
    ) -> None:
        """Start on a source. `read` runs in a thread, and may raise `RefusalError`.

        `analysis` is given where the bytes have been analysed already.
        """
        while self.in_flight >= 2 * self._capacity:
            self.collect()
        self.in_flight += 1
        self._threads.submit(self._examine, source, read, analysis).add_done_callback(
            self._finished.put
        )

    def record(self, source: Source, refusal: RefusalError | None = None) -> None:
        """Refuse a source unread, or only bring a known one's claims and credit up to date."""
        self._gather(Arrival(source, refusal=refusal))

    def collect(self) -> None:
        """Wait for one source."""
        try:
            future = self._finished.get(timeout=_BATCH_SECONDS)
        except queue.Empty:
            self.commit()
            future = self._finished.get()
        self.in_flight -= 1
        self._gather(future.result())

    def finish(self) -> None:
        while self.in_flight:
            self.collect()
        self.commit()
        if self._minors:
            self.left_behind += erase_pixels(self._workspace, self._minors)
            self._minors.clear()

    def commit(self) -> None:
        """Write all that has arrived."""
        batch, self._batch, self._batch_bytes = self._batch, [], 0
        if batch:
            follow_settings(self._workspace)
            clusters = Clusters(self._db, self._workspace.settings)
            with self._db.transaction():
                self._settle(
                    {i for arrival in batch for i in self._store(arrival, clusters)}, clusters
                )
                self._store_originals(batch)
        self._committed_at = time.monotonic()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _gather(self, arrival: Arrival) -> None:
        self._batch.append(arrival)
        self._batch_bytes += len(arrival.data)
        self.done += 1
        is_full = len(self._batch) >= _BATCH_SOURCES or self._batch_bytes >= _BATCH_BYTES
        if is_full or time.monotonic() - self._committed_at > _BATCH_SECONDS:
            self.commit()

    def _examine(self, source: Source, read: Callable[[], bytes], done: Analysis | None) -> Arrival:
        listed_as = source.provenance.manifest_id
        if listed_as and self._forgotten.holds(listed_as):
            return Arrival(source, is_forgotten=True)
        if listed_as and (known := self._db.releases.content_of(listed_as)):
            return Arrival(source, known)
        try:
            data = read()
        except RefusalError as refusal:
            return Arrival(source, refusal=refusal)
        sha256 = hashlib.sha256(data).hexdigest()
        if self._forgotten.holds(sha256):
            return Arrival(source, is_forgotten=True)
        if self._db.images.is_measured(sha256, self._finder):
            return Arrival(source, sha256)
        analysis = done or self.workers.run(analyse, data, self._finder)
        if listed_as and not isinstance(analysis, str) and _is_unfound_crop(analysis):
            analysis = self.workers.run(analyse, data, self._finder, _ALIGNED_EYES)
        if isinstance(analysis, str):
            return Arrival(source, refusal=RefusalError(analysis))
        if source.crawled and analysis.forbids_mining:
            reason = "opted out: its IPTC metadata prohibits data mining"
            return Arrival(source, refusal=RefusalError(reason, "rejected"))
        if analysis.face and self._forgotten.resembles(
            analysis.face.fingerprint, analysis.thumbnail
        ):
            return Arrival(source, is_forgotten=True)
        return Arrival(source, sha256, data, analysis)

    def _store(self, arrival: Arrival, clusters: Clusters) -> set[int]:
        """Returns the images that need a new decision."""
        db, source = self._db, arrival.source
        if arrival.is_forgotten:
            # Not even its address is kept, since that may well name the person.
            db.searches.drop_hits(source.id)
            if source.crawled:
                db.blocklist.add("source", [digest(source.name)])
            self.blocked += 1
            return db.sources.drop(source.id)
        if (objection := objection_to(source)) and db.ages.is_adult(source.id) is None:
            db.ages.record([(source.id, None, objection)])
        if arrival.sha256 is None:
            return self._record(source, arrival.refusal)
        image_id, touched = self._image_id(arrival.sha256, arrival.analysis, clusters), set()
        if arrival.analysis and arrival.analysis.frames > 1:
            self.partly_read[source.name] = arrival.analysis.frames
        same_photo = partial(clusters.copies_of, retouched=False)
        former, doubt = db.sources.image_of(source.id), db.ages.objection(source.id)
        if former and former != image_id and former not in same_photo([image_id]):
            # The labels, credit and subject of one photo say nothing of another.
            touched = {former}
            if source.crawled:
                db.sources.drop(source.id)
            else:
                self._moves.set_aside(source, former)
        self._moves.follow(source, image_id, arrival.sha256)
        if touched and doubt and not db.sources.get(source.id):
            # What is new at a child's path may be that photo, edited past recognition.
            db.ages.record([(source.id, None, doubt)])
        return touched | self._record(source, image_id)

    def _record(self, source: Source, outcome: int | RefusalError | None) -> set[int]:
        touched = self._db.sources.record(source, outcome, self.step)
        if age := self._waiting_ages.pop(source.id, None):
            touched |= self._db.ages.record([age])
        if source.provenance.subject:
            touched |= self._db.ages.name_subject(source.id)
        return touched

    def _image_id(self, sha256: str, analysis: Analysis | None, clusters: Clusters) -> int:
        images = self._db.images
        if analysis is None or images.is_measured(sha256, self._finder):
            return images.id_of(sha256)
        image_id = images.store(image_row(sha256, analysis, self._finder))
        if analysis.face:
            clusters.link(image_id, analysis.face.fingerprint, self._index, analysis.face.edges)
        return image_id

    def _settle(self, image_ids: Collection[int], clusters: Clusters) -> None:
        self._db.ages.remember_contents(image_ids)
        settle(self._workspace, image_ids, clusters)
        self._minors |= map(tuple, self._db.ages.stored_minors(image_ids))

    def _store_originals(self, batch: list[Arrival]) -> None:
        """Of a minor's picture nothing is written but its hashes, which keep its copies out."""
        minors = {sha256: image_id for image_id, sha256 in self._minors.items()}
        for arrival in batch:
            if not (arrival.sha256 and arrival.analysis):
                continue
            if arrival.sha256 not in minors:
                if arrival.analysis.face:
                    self._workspace.store_original(arrival.sha256, arrival.data)
            elif not self._workspace.original(arrival.sha256).exists():
                delete_pixels(self._db, [minors[arrival.sha256]])
                self._minors.pop(minors[arrival.sha256], None)


def _is_unfound_crop(analysis: Analysis) -> bool:
    return analysis.face is None and (analysis.width, analysis.height) == (FACE.width, FACE.height)


def image_row(sha256: str, analysis: Analysis, finder: str) -> ImageRow:
    face = analysis.face
    return ImageRow(
        sha256,
        analysis.format,
        analysis.width,
        analysis.height,
        analysis.quantisation,
        finder,
        analysis.thumbnail,
        FaceRow(face.landmarks, face.fingerprint, asdict(face.measures), face.merit)
        if face
        else None,
    )


@contextmanager
def open_intake(workspace: Workspace, jobs: int, downloads: int = 0) -> Iterator[Intake]:
    """An intake for about `jobs` images, with threads for this many downloads at once."""
    if jobs and not workspace.scheduler:
        finder_named(workspace.finder).prepare()
    with workspace.writing(), start_workers(workspace.scheduler, jobs) as workers:
        follow_settings(workspace)
        with closing(Intake(workspace, workers, downloads + 3 * workers.count)) as intake:
            yield intake
            intake.finish()
