"""Measuring a corpus again with another finder."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from functools import partial

from curate.common.bars import Purpose, may
from curate.common.sources import RefusalError, Source
from curate.common.workers import Workers, start_workers
from curate.corpus.clusters import Clusters, load_index
from curate.corpus.decisions import follow_settings, settle
from curate.corpus.forgotten import Forgotten, delete_pixels
from curate.corpus.records import Funnel, funnel
from curate.db import Row
from curate.db.migrations.model_files import load_model_file
from curate.db.records import RecordFilter
from curate.duplicates.index import HashIndex
from curate.erasure.delete import erase
from curate.erasure.minors import purge_minors
from curate.erasure.traces import Erasure
from curate.ingest.analysis import Analysis, analyse
from curate.ingest.downloads import Download, downloading, downloads_at_once
from curate.ingest.entries import Entry
from curate.ingest.pipeline import image_row
from curate.workspace import Workspace, is_ours, whole_original
from periocular.finders import DEFAULT_FINDER, finder_named
from periocular.measures import Measures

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

    So are faces that lack a measure, or that were measured without their colour profile. Every
    label, answer, decision and split stays.
    A picture in which no face was found is read again from its path or URL. An interrupted run is
    completed by the next.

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
    """
    workspace.require_workspace()
    finder, db = workspace.settings.finder or DEFAULT_FINDER, workspace.db
    if not workspace.scheduler:
        finder_named(finder).prepare()
    with workspace.writing(), downloading(workspace.settings) as download:
        before = {row["id"]: row["status"] for row in db.records.matching(RecordFilter())}
        follow_settings(workspace)
        db.notes.set("finder", finder)
        images = db.images.outdated(finder, (measure.name for measure in fields(Measures)))
        measured, forgotten = measure_again(workspace, download, images)
        if forgotten:
            with workspace.reviewing():
                erase(workspace, Erasure(images=forgotten))
        purge_minors(workspace)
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
        retrain=_models_of_other_finders(workspace),
    )


def _models_of_other_finders(workspace: Workspace) -> list[str]:
    """A gallery with no trained matcher counts as a model, since its templates are a finder's."""
    return [
        name
        for name, path in workspace.model_files.items()
        if is_ours(path) and load_model_file(path)["finder"] != workspace.finder
    ]


def measure_again(
    workspace: Workspace, download: Download, images: list[Row]
) -> tuple[int, set[int]]:
    """Returns how many were measured, and the images that are copies of forgotten photos."""
    finder, db = workspace.finder, workspace.db
    index = load_index(db, db.images.ids() - {row["id"] for row in images})
    with start_workers(workspace.scheduler, len(images)) as workers:
        measure = partial(_measure, workspace, workers, download, finder)
        return _store_all(workspace, finder, index, _in_batches(workspace, measure, images))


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
    stored = whole_original(workspace.original(row["sha256"]))
    data, is_stored = stored or fetch_again(workspace, download, row), stored is not None
    if data is None:
        return None
    eyes = None
    if row["landmarks"] and row["has_verdict"]:
        # A face that a person has seen is there, whether or not the new finder sees it.
        scheme = finder_named(row["finder"]).scheme
        eyes = scheme.eye_centres(scheme.from_bytes(row["landmarks"]))
    # A stored camera raw file was let in by the preview inside it, and stays so.
    analysis = workers.run(analyse, data, finder, eyes, is_stored)
    return None if isinstance(analysis, str) else (row, b"" if is_stored else data, analysis)


def fetch_again(workspace: Workspace, download: Download, row: Row) -> bytes | None:
    """An image's bytes from any path or URL that still holds them."""
    for source in workspace.db.sightings.of_image(row["id"]):
        with suppress(RefusalError):
            data = Entry(Source(source["source"], bool(source["crawled"]))).read(download)
            if hashlib.sha256(data).hexdigest() == row["sha256"]:
                return data
    return None


def _store_all(
    workspace: Workspace, finder: str, index: HashIndex, batches: Iterator[list[Measured]]
) -> tuple[int, set[int]]:
    db, stored, erased = workspace.db, 0, set()
    forgotten = Forgotten(db)
    for batch in batches:
        clusters, touched = Clusters(workspace), {}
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
                    clusters.link(row["id"], face.fingerprint, index, face.edges, face.stretched)
            settle(workspace, touched, clusters)
            for image_id, (sha256, data) in touched.items():
                if data and not may(db.images.state_of(sha256)[1], Purpose.STORE):
                    delete_pixels(workspace, {image_id: sha256})
                elif data:
                    workspace.store_original(sha256, data)
                else:
                    db.images.spare_thumbnail(sha256)
        stored += len(touched)
    return stored, erased
