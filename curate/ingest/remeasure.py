"""Measuring a corpus again with another finder."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial

from curate.common.sources import RefusalError, Source
from curate.common.workers import Workers, start_workers
from curate.corpus.blocklist import Forgotten, delete_pixels
from curate.corpus.clusters import Clusters, load_index
from curate.corpus.decisions import follow_settings, settle
from curate.corpus.records import Funnel, funnel
from curate.corpus.staleness import models_of_other_finders
from curate.db import Row
from curate.db.records import RecordFilter
from curate.erasure.delete import Erasure, erase
from curate.erasure.minors import erase_pixels
from curate.ingest.analysis import Analysis, analyse
from curate.ingest.downloads import Download, downloading, downloads_at_once
from curate.ingest.entries import Entry
from curate.ingest.pipeline import image_row
from curate.workspace import Workspace
from periocular.finders import DEFAULT_FINDER, finder_named

_BATCH = 96


@dataclass(frozen=True)
class Remeasured(Funnel):
    """The corpus's funnel afterwards.

    Attributes
    ----------
    measured
        How many images were measured now.
    unavailable
        How many could not be: pictures that were never stored, and whose source is gone or changed.
    forgotten
        How many turned out to be copies of forgotten photos, and were erased.
    changes
        The number of records for each change of status, such as `"rejected -> kept"`.
    retrain
        The models that another finder made. They go on working with that one until trained again.
    """

    finder: str = ""
    measured: int = 0
    unavailable: int = 0
    forgotten: int = 0
    changes: dict[str, int] = field(default_factory=dict)
    retrain: list[str] = field(default_factory=list)


def remeasure(workspace: Workspace) -> Remeasured:
    """Find the faces again with the finder in `curate.toml`, or else with the default one.

    Every label, answer, decision and split stays. A picture in which no face was found is read
    again from its path or URL. An interrupted run is completed by the next.

    Parameters
    ----------
    workspace : Workspace

    Returns
    -------
    Remeasured

    Examples
    --------
    >>> result = curate.remeasure(workspace)
    >>> result.changes, result.retrain
    ({'rejected -> kept': 212}, ['attributes', 'matcher'])
    """
    workspace.require_workspace()
    finder, db = workspace.settings.finder or DEFAULT_FINDER, workspace.db
    if not workspace.scheduler:
        finder_named(finder).prepare()
    with workspace.writing(), downloading(workspace.settings) as download:
        before = {row["id"]: row["status"] for row in db.records.matching(RecordFilter())}
        follow_settings(workspace)
        db.notes.set("finder", finder)
        images = db.images.measured_by_another(finder)
        with start_workers(workspace.scheduler, len(images)) as workers:
            measure = partial(_measure, workspace, workers, download, finder)
            measured, forgotten = _store_all(
                workspace, finder, _in_batches(workspace, measure, images)
            )
        if forgotten:
            with workspace.reviewing():
                erase(workspace, Erasure(images=forgotten))
        if minors := dict(map(tuple, db.ages.stored_minors(row["id"] for row in images))):
            erase_pixels(workspace, minors)
    changes = Counter(
        f"{before[row['id']]} -> {row['status']}"
        for row in db.records.matching(RecordFilter())
        if before.get(row["id"], row["status"]) != row["status"]
    )
    return Remeasured(
        **asdict(funnel(workspace)),
        finder=finder,
        measured=measured,
        unavailable=len(images) - measured - len(forgotten),
        forgotten=len(forgotten),
        changes=dict(changes.most_common()),
        retrain=models_of_other_finders(workspace),
    )


Measured = tuple[Row, bytes, Analysis]


def _in_batches(
    workspace: Workspace, measure: Callable[[Row], Measured | None], images: list[Row]
) -> Iterator[list[Measured]]:
    """The next batch is measured while the caller stores the last."""
    threads = ThreadPoolExecutor(downloads_at_once())
    try:
        waiting = threads.map(measure, images[:_BATCH])
        for start in range(0, len(images), _BATCH):
            workspace.progress("Measuring", start, len(images))
            batch = list(filter(None, waiting))
            waiting = threads.map(measure, images[start + _BATCH : start + 2 * _BATCH])
            yield batch
        workspace.progress("Measuring", len(images), len(images))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _measure(
    workspace: Workspace, workers: Workers, download: Download, finder: str, row: Row
) -> Measured | None:
    """The bytes come along only if they are not stored yet."""
    is_stored = workspace.original(row["sha256"]).exists()
    data = workspace.read_original(row["sha256"]) if is_stored else _fetch(workspace, download, row)
    if data is None:
        return None
    eyes = None
    if row["landmarks"] and row["has_verdict"]:
        # A face that a person has seen is there, whether or not the new finder sees it.
        scheme = finder_named(row["finder"]).scheme
        eyes = scheme.eye_centres(scheme.from_bytes(row["landmarks"]))
    # Format 1 took a camera raw file for the preview inside it, and such a face stays.
    analysis = workers.run(analyse, data, finder, eyes, is_stored)
    return None if isinstance(analysis, str) else (row, b"" if is_stored else data, analysis)


def _fetch(workspace: Workspace, download: Download, row: Row) -> bytes | None:
    for source in workspace.db.sources.of_image(row["id"]):
        with suppress(RefusalError):
            data = Entry(Source(source["source"], bool(source["crawled"]))).read(download)
            if hashlib.sha256(data).hexdigest() == row["sha256"]:
                return data
    return None


def _store_all(
    workspace: Workspace, finder: str, batches: Iterator[list[Measured]]
) -> tuple[int, set[int]]:
    """Returns how many were stored, and the images that are copies of forgotten photos."""
    db, stored, erased = workspace.db, 0, set()
    index, forgotten = load_index(db, db.images.measured_by(finder)), Forgotten(db)
    for batch in batches:
        clusters, touched = Clusters(db, workspace.settings), {}
        with db.transaction():
            for row, data, analysis in batch:
                # A face that was in the corpus has been through this check, and its labels stay.
                face, is_new = analysis.face, row["landmarks"] is None
                if face and is_new and forgotten.resembles(face.fingerprint, analysis.thumbnail):
                    erased.add(row["id"])
                    continue
                db.images.store(image_row(row["sha256"], analysis, finder))
                touched[row["id"]] = row["sha256"], data if face else b""
                if face:
                    clusters.link(row["id"], face.fingerprint, index, face.edges)
            settle(workspace, touched, clusters)
            minors = {image_id for image_id, _ in db.ages.stored_minors(touched)}
            for image_id, (sha256, data) in touched.items():
                if data and image_id in minors:
                    delete_pixels(db, [image_id])
                elif data:
                    workspace.store_original(sha256, data)
        stored += len(touched)
    return stored, erased
