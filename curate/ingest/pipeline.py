"""The one way into the corpus: get the bytes, analyse them, link copies, decide, label.

Threads fetch bytes and wait for the workers; the caller's thread alone writes. Each batch is one
transaction, so a job that is killed at any moment leaves a corpus that the same job completes.
"""

import hashlib
import queue
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass

from curate.common.names import digest
from curate.common.sources import RefusalError, Source
from curate.common.workers import Workers, start_workers
from curate.corpus.blocklist import Forgotten, creator_mark
from curate.corpus.clusters import Groups
from curate.corpus.decisions import follow_settings, settle
from curate.corpus.minors import COPY_OF_MINOR, minors_in, record_ages
from curate.duplicates.index import HashIndex
from curate.ingest.analysis import Analysis, analyse
from curate.ingest.store import drop_source, held_by, insert_image, record_source, store_original
from curate.workspace import Workspace
from periocular.finders import finder_named

_COMMIT_SECONDS = 0.5


@dataclass(frozen=True)
class Arrival:
    """What a thread made of a source. A known content has no analysis, and a forgotten no hash."""

    source: Source
    sha256: str | None = None
    analysis: Analysis | None = None
    refusal: RefusalError | None = None


class Intake:
    def __init__(self, workspace: Workspace, workers: Workers, threads: int) -> None:
        self._workspace, self._workers = workspace, workers
        self._finder = workspace.finder
        self._threads = ThreadPoolExecutor(threads)
        self._capacity = threads
        self._finished: queue.SimpleQueue[Future[Arrival]] = queue.SimpleQueue()
        self._index = HashIndex.load(workspace.db)
        self._groups = Groups(workspace.db, workspace.settings)
        self._forgotten = Forgotten(workspace.db)
        self._minors = minors_in(workspace.db)
        self._reader, self._shared = workspace.connect(), threading.Lock()
        self._touched: set[int] = set()
        self._committed_at = time.monotonic()
        self.in_flight = self.done = self.blocked = 0

    def is_forgotten(self, source: Source) -> bool:
        subject = source.provenance.subject
        marks = digest(source.name), creator_mark(source.provenance.creator)
        withdrawn = subject is not None and digest(subject) in self._forgotten.subjects
        return withdrawn or not self._forgotten.sources.isdisjoint(marks)

    def record_ages(self, minors: Collection[str], adults: Collection[str]) -> None:
        self._touched.update(record_ages(self._workspace.db, minors, adults))
        self._minors = minors_in(self._workspace.db)

    def submit(self, source: Source, read: Callable[[], bytes]) -> None:
        """Start on a source. `read` runs in a thread, and may raise `RefusalError`."""
        while self.in_flight >= 2 * self._capacity:
            self.collect()
        self.in_flight += 1
        self._threads.submit(self._examine, source, read).add_done_callback(self._finished.put)

    def record(self, source: Source, refusal: RefusalError | None = None) -> None:
        """Refuse a source unread, or only bring a known one's claims and provenance up to date."""
        self._touched |= record_source(self._workspace.db, source, refusal)
        self._count_one()

    def collect(self) -> None:
        """Wait for one source and store it."""
        try:
            future = self._finished.get(timeout=_COMMIT_SECONDS)
        except queue.Empty:
            self.commit()
            future = self._finished.get()
        self.in_flight -= 1
        self._store(future.result())
        self._count_one()

    def finish(self) -> None:
        while self.in_flight:
            self.collect()
        self.commit()

    def commit(self) -> None:
        settle(self._workspace, self._touched, self._groups)
        self._workspace.db.commit()
        self._touched.clear()
        self._committed_at = time.monotonic()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._shared:
            self._reader.close()

    def _count_one(self) -> None:
        self.done += 1
        if time.monotonic() - self._committed_at > _COMMIT_SECONDS:
            self.commit()

    def _examine(self, source: Source, read: Callable[[], bytes]) -> Arrival:
        try:
            data = read()
        except RefusalError as refusal:
            return Arrival(source, refusal=refusal)
        content = hashlib.sha256(data)
        sha256 = content.hexdigest()
        if content.digest() in self._forgotten.contents:
            return Arrival(source)
        if sha256 in self._minors:
            return Arrival(source, refusal=COPY_OF_MINOR)
        with self._shared:
            if self._reader.execute("SELECT 1 FROM images WHERE sha256 = ?", (sha256,)).fetchall():
                return Arrival(source, sha256)
        analysis = self._workers.run(analyse, data, self._finder)
        if isinstance(analysis, str):
            return Arrival(source, refusal=RefusalError(analysis))
        if source.crawled and analysis.forbids_mining:
            reason = "opted out: its IPTC metadata prohibits data mining"
            return Arrival(source, refusal=RefusalError(reason, "rejected"))
        if analysis.face:
            if self._forgotten.resembles(analysis.face.fingerprint):
                return Arrival(source)
            with self._shared:
                store_original(self._workspace, sha256, data)
        return Arrival(source, sha256, analysis)

    def _store(self, arrival: Arrival) -> None:
        db = self._workspace.db
        if arrival.refusal:
            self._touched |= record_source(db, arrival.source, arrival.refusal)
        elif arrival.sha256 is None:
            # Not even its address is kept: that may well name the person.
            db.execute("DELETE FROM hits WHERE source_id = ?", (arrival.source.id,))
            if arrival.source.crawled:
                db.execute(
                    "INSERT OR IGNORE INTO marks VALUES ('source', ?)",
                    (digest(arrival.source.name),),
                )
            self._touched |= drop_source(db, arrival.source)
            self.blocked += 1
        else:
            image_id = self._image_id(arrival.sha256, arrival.analysis)
            former = held_by(db, arrival.source) - {image_id}
            if former and not former & self._groups.copies_of([image_id]):
                # The labels, credit and subject of one photo say nothing of another.
                self._touched |= drop_source(db, arrival.source)
            self._touched |= record_source(db, arrival.source, image_id)

    def _image_id(self, sha256: str, analysis: Analysis | None) -> int:
        db = self._workspace.db
        if known := db.execute("SELECT id FROM images WHERE sha256 = ?", (sha256,)).fetchone():
            return known[0]
        assert analysis is not None
        image_id = insert_image(db, sha256, analysis)
        if analysis.face:
            self._groups.link(image_id, analysis.face.fingerprint, self._index)
        return image_id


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
