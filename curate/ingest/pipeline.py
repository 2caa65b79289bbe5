"""The one way into the corpus: get the bytes, analyse them, link copies, decide, label.

Threads fetch bytes and wait for the workers; the caller's thread alone writes. It gathers what
arrives and writes it in short transactions. So a job that is killed at any moment leaves a corpus
that the same job completes, and a person's edit never waits long.
"""

import hashlib
import queue
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curate.common.bars import Purpose, may
from curate.common.names import digest
from curate.common.sources import RefusalError, Source
from curate.common.statements import Statement, Topic
from curate.common.urls import spellings
from curate.common.workers import Workers, start_workers
from curate.corpus.ages import objection_to
from curate.corpus.clusters import Clusters, load_index
from curate.corpus.decisions import follow_settings, settle
from curate.corpus.forgotten import Forgotten, creator_mark, delete_pixels, subject_marks
from curate.corpus.places import Places
from curate.corpus.screen import screen_unvouched
from curate.db.bars import Mark
from curate.db.images import FaceRow, ImageRow
from curate.discovery import content_hash
from curate.erasure.minors import purge_minors
from curate.ingest.analysis import Analysis, analyse
from curate.ingest.refusals import refusal_by_content, refusal_by_words
from curate.workspace import Workspace
from periocular import screen
from periocular.alignment import FACE
from periocular.finders import finder_named

# A batch is written when it reaches any of these.
_BATCH_SECONDS, _BATCH_SOURCES, _BATCH_BYTES = 0.3, 300, 50_000_000
# Small files go to a worker in groups, since each trip costs a tenth as much as analysing one.
_GROUP_FILES, _GROUP_BYTES = 4, 500_000
# Where the eyes lie in an exported face.
_ALIGNED_EYES = np.array(
    [[(FACE.width - 1 + side * FACE.eye_distance) / 2, FACE.eye_height] for side in (-1, 1)]
)


@dataclass(frozen=True)
class Arrival:
    """What became of a source.

    Content that `is_new` comes with its `data` and `analysis`, and content that the corpus has with
    only its `sha256`. With nothing set, only what is said of the source is stored. An `is_echo`
    row of a manifest names a picture that the corpus has, and was not read.
    """

    source: Source
    sha256: str | None = None
    data: bytes = b""
    analysis: Analysis | None = None
    refusal: RefusalError | None = None
    is_forgotten: bool = False
    is_echo: bool = False
    is_new: bool = False


class _Job(NamedTuple):
    source: Source
    read: Callable[[], bytes]
    analysis: Analysis | None


class Intake:
    """Takes sources in.

    Afterwards, `blocked` counts those that were forgotten earlier, `partly_read` gives the number
    of frames in each file that has several, and `left_behind` is what the user must delete.
    """

    def __init__(self, workspace: Workspace, workers: Workers, threads: int) -> None:
        self._workspace, self._db, self.workers = workspace, workspace.db, workers
        self._finder = workspace.finder
        self._threads, self._capacity = ThreadPoolExecutor(threads), threads
        self._finished: queue.SimpleQueue[Future[list[Arrival]]] = queue.SimpleQueue()
        self._group: list[_Job] = []
        self._groups_sent = 0
        self._index = load_index(self._db)
        self._forgotten, self.places = Forgotten(self._db), Places(self._db)
        self._batch: list[Arrival] = []
        self._batch_bytes, self._committed_at = 0, time.monotonic()
        self.in_flight = self.done = self.blocked = 0
        self.partly_read: dict[str, int] = {}
        self.left_behind: list[str] = []

    def is_forgotten(self, source: Source) -> bool:
        subject = source.provenance.subject
        names = spellings(source.name) if source.crawled else [source.name]
        marks = *map(digest, names), creator_mark(source.provenance.creator)
        withdrawn = subject is not None and self._forgotten.has_withdrawn(subject)
        return withdrawn or not self._forgotten.sources.isdisjoint(marks)

    def keep_out(self, source: Source) -> None:
        """Count a source whose subject or creator was forgotten. If we hold its photo, bar it."""
        self.blocked += 1
        known = self._db.sightings.get(source.id)
        content = None if source.crawled else content_hash(Path(source.name))
        seen = self._db.sightings.of_image(self._db.images.id_of(content or ""))
        if known and known["image_id"] and source.stamp in (None, known["stamp"]):
            seen = [known]
        elif not (known or seen):
            return
        subject = source.provenance.subject
        marks = self._forgotten.subjects.intersection(subject_marks(subject) if subject else ())
        mark = min(marks, default=creator_mark(source.provenance.creator))
        said = Statement(Topic.SUBJECT if marks else Topic.CREATOR, detail=mark.hex())
        with self._db.transaction():
            if known and known["number"] not in (row["number"] for row in seen):
                self.places.vacate(source)
            for row in seen:
                self.places.say(row["number"], [said])
            self._settle(Clusters(self._workspace))

    def foretell(
        self,
        unread: Iterable[tuple[Source, Iterable[Statement]]],
        known: Iterable[tuple[int, Iterable[Statement]]] = (),
        of_subjects: Sequence[Statement] = (),
    ) -> None:
        """Store doubts about age before any picture is read, so that none is stored meanwhile.

        They are of what will be read at some sources, of `known` sightings, and of subjects.
        """
        with self._db.transaction():
            for number, said in (*((self.places.expect(s), said) for s, said in unread), *known):
                self.places.say(number, said)
            self._db.statements.add(of_subjects)
            subjects = [said.subject or "" for said in of_subjects]
            self._settle(Clusters(self._workspace), subjects)

    def submit(
        self, source: Source, read: Callable[[], bytes], analysis: Analysis | None = None
    ) -> None:
        """Start on a source. `read` runs in a thread, and may raise `RefusalError`.

        `analysis` is given where the bytes have been analysed already.
        """
        while self._groups_sent >= 2 * self._capacity:
            self.collect()
        self.in_flight += 1
        self._group.append(_Job(source, read, analysis))
        size = sum(job.source.size or _GROUP_BYTES for job in self._group)
        if len(self._group) >= _GROUP_FILES or size >= _GROUP_BYTES:
            self._send()

    def record(self, source: Source, refusal: RefusalError | None = None) -> None:
        """Refuse a source unread, or only store what is said of a known one."""
        self._gather(Arrival(source, refusal=refusal))

    def collect(self) -> None:
        """Wait for at least one source."""
        self._send()
        future = None
        while future is None:  # On Windows, Ctrl-C does not end a wait that has no limit.
            try:
                future = self._finished.get(timeout=_BATCH_SECONDS)
            except queue.Empty:
                self.commit()
        self._groups_sent -= 1
        for arrival in future.result():
            self.in_flight -= 1
            self._gather(arrival)

    def finish(self) -> None:
        while self.in_flight:
            self.collect()
        self.commit()
        screen_unvouched(self._workspace)
        self.left_behind += purge_minors(self._workspace)

    def commit(self) -> None:
        """Write all that has arrived."""
        batch, self._batch, self._batch_bytes = self._batch, [], 0
        if batch:
            follow_settings(self._workspace)
            clusters = Clusters(self._workspace)
            with self._db.transaction():
                for arrival in batch:
                    self._store(arrival, clusters)
                self._settle(clusters)
                self._store_originals(batch)
        self._committed_at = time.monotonic()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _send(self) -> None:
        group, self._group = self._group, []
        if group:
            self._groups_sent += 1
            self._threads.submit(self._examine, group).add_done_callback(self._finished.put)

    def _gather(self, arrival: Arrival) -> None:
        self._batch.append(arrival)
        self._batch_bytes += len(arrival.data)
        self.done += 1
        is_full = len(self._batch) >= _BATCH_SOURCES or self._batch_bytes >= _BATCH_BYTES
        if is_full or time.monotonic() - self._committed_at > _BATCH_SECONDS:
            self.commit()

    def _examine(self, group: list[_Job]) -> list[Arrival]:
        fetched = [self._fetch(*job) for job in group]
        calls = [self._analyser(a) for a in fetched if a.is_new and not a.analysis]
        analyses = iter(self.workers.run_together(calls))
        return [self._admit(a, a.analysis or next(analyses)) if a.is_new else a for a in fetched]

    def _fetch(self, source: Source, read: Callable[[], bytes], done: Analysis | None) -> Arrival:
        listed_as = source.provenance.manifest_id
        if listed_as and self._forgotten.holds(listed_as):
            return Arrival(source, is_forgotten=True)
        if listed_as and (known := self._db.releases.content_of(listed_as)):
            return Arrival(source, known, is_echo=True)
        if refusal := refusal_by_words(source):
            return Arrival(source, refusal=refusal)
        try:
            data = read()
        except RefusalError as error:
            return Arrival(source, refusal=error)
        sha256 = hashlib.sha256(data).hexdigest()
        if self._forgotten.holds(sha256):
            return Arrival(source, is_forgotten=True)
        if self._db.images.is_measured(sha256, self._finder):
            is_lost = not self._workspace.original(sha256).exists()
            return Arrival(source, sha256, data if is_lost else b"")
        return Arrival(source, sha256, data, done, is_new=True)

    def _analyser(self, new: Arrival) -> Callable[..., Analysis | str]:
        return partial(analyse, new.data, self._finder, screened=not new.source.is_vouched_for)

    def _admit(self, new: Arrival, analysis: Analysis | str) -> Arrival:
        source = new.source
        if source.provenance.manifest_id and _is_unfound_crop(analysis):
            analysis = self.workers.run(self._analyser(new), _ALIGNED_EYES)
        if isinstance(analysis, str):
            return Arrival(source, refusal=RefusalError(analysis))
        if analysis.face and self._forgotten.resembles(
            analysis.face.fingerprint, analysis.thumbnail
        ):
            return Arrival(source, is_forgotten=True)
        if refusal := refusal_by_content(self._db, source, analysis):
            return Arrival(source, refusal=refusal)
        return replace(new, analysis=analysis)

    def _store(self, arrival: Arrival, clusters: Clusters) -> None:
        db, source = self._db, arrival.source
        if arrival.is_forgotten:
            # Not even its address is kept, since that may well name the person.
            db.searches.drop_hits(source.id)
            if source.crawled:
                db.bars.mark(Mark.SOURCE, [digest(source.name)])
            self.places.vacate(source)
            self.blocked += 1
            return
        if arrival.sha256:
            image_id = self._image_id(arrival.sha256, arrival.analysis, clusters)
            number = self.places.see(source, image_id, None if arrival.is_echo else arrival.sha256)
        elif arrival.refusal:
            number = self.places.see(source, arrival.refusal)
        elif known := db.sightings.get(source.id):
            number = known["number"]
            # The file that this one was copied from may have been deleted since.
            if source.stamp and not known["manifest_id"] and (sha256 := known["shared"]):
                self.places.follow_move(source, number, known["image_id"], sha256)
        else:
            return  # It was removed meanwhile.
        if arrival.analysis and arrival.analysis.frames > 1:
            self.partly_read[source.name] = arrival.analysis.frames
        objection = objection_to(source)
        self.places.say(number, (*source.statements(), *filter(None, [objection])))

    def _image_id(self, sha256: str, analysis: Analysis | None, clusters: Clusters) -> int:
        images = self._db.images
        if analysis is None or images.is_measured(sha256, self._finder):
            return images.id_of(sha256)
        image_id = images.store(image_row(sha256, analysis, self._finder))
        if face := analysis.face:
            clusters.link(image_id, face.fingerprint, self._index, face.edges, face.stretched)
        return image_id

    def _settle(self, clusters: Clusters, subjects: Iterable[str] = ()) -> None:
        touched, self.places.touched = self.places.touched, set()
        settle(self._workspace, (), clusters, sightings=touched, subjects=subjects)

    def _store_originals(self, batch: list[Arrival]) -> None:
        """Of a minor's picture nothing is written but its hashes, which keep its copies out."""
        for arrival in batch:
            if not (arrival.sha256 and arrival.data):
                continue
            image_id, cause, has_face = self._db.images.state_of(arrival.sha256)
            if may(cause, Purpose.STORE):
                if has_face:
                    self._workspace.store_original(arrival.sha256, arrival.data)
            elif not self._workspace.original(arrival.sha256).exists():
                delete_pixels(self._workspace, {image_id: arrival.sha256})


def _is_unfound_crop(analysis: Analysis | str) -> bool:
    if isinstance(analysis, str):
        return False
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
        FaceRow(face.landmarks, face.fingerprint, vars(face.measures), face.merit, *face.finding)
        if face
        else None,
    )


@contextmanager
def open_intake(
    workspace: Workspace, jobs: int, downloads: int = 0, *, screened: bool = True
) -> Iterator[Intake]:
    """An intake for about `jobs` images, with threads for this many downloads at once."""
    if jobs and not workspace.scheduler:
        finder_named(workspace.finder).prepare()
        if screened:
            screen.prepare()
    with workspace.writing(), start_workers(workspace.scheduler, jobs) as workers:
        follow_settings(workspace)
        with closing(Intake(workspace, workers, downloads + 3 * workers.count)) as intake:
            yield intake
            intake.finish()
