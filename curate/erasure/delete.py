"""Erasing photos and subjects from everything that a workspace holds.

The corpus goes last, so an erasure that is interrupted can still be found, and run again.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from curate.classifiers.saved import training_images
from curate.common.names import digest, source_id
from curate.corpus.blocklist import creator_mark, leave_marks, same_picture, trace
from curate.corpus.clusters import Groups
from curate.corpus.decisions import settle
from curate.corpus.staleness import set_stale, stale_models
from curate.duplicates.fingerprint import words
from curate.evaluation.run_folder import discard_draft, listed_photos, strike_out
from curate.reports.page import report
from curate.review.link import Link
from curate.review.withdrawal import withdraw_faces
from curate.workspace import AMONG, Workspace, among
from periocular.gallery import Gallery
from periocular.storage import load_state


@dataclass
class Erasure:
    """What is to go: corpus images, paths and URLs, content hashes, fingerprints and names."""

    images: set[int] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)
    contents: set[str] = field(default_factory=set)
    pictures: set[bytes] = field(default_factory=set)
    subjects: set[str] = field(default_factory=set)
    creators: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Erased:
    """`left_behind` is what the user must delete elsewhere. `stale` models need training again."""

    sources: list[str]
    templates: int
    runs: int
    stale: list[str]
    left_behind: list[str]


def erase(
    workspace: Workspace, erasure: Erasure, link: Link | None = None, *, dry_run: bool = False
) -> Erased:
    """The caller holds the workspace for writing."""
    db = workspace.db
    gallery = Gallery.as_stored(workspace.gallery_file)
    runs = _widen(workspace, erasure, gallery)
    remaining = gallery.without(erasure.subjects, erasure.contents)
    templates = len(gallery.photos) - len(remaining.photos)
    stale = _affected_models(workspace, erasure)
    if dry_run:
        return Erased(sorted(erasure.sources), templates, len(runs), stale, [])

    left = withdraw_faces(workspace, erasure.images, link)
    left += _earlier_exports(workspace, erasure)
    had_report = workspace.report_file.exists()
    workspace.report_file.unlink(missing_ok=True)
    for model in stale:
        set_stale(workspace, model, True)
    db.commit()
    discard_draft(workspace)
    for run, paths in runs.items():
        strike_out(run, paths)
    if templates or remaining.outdated != gallery.outdated:
        remaining.save(workspace.gallery_file)
    _delete_files(workspace, erasure)
    _delete_rows(workspace, erasure)
    db.commit()
    # Pages that were freed, or are still in the log, would keep what they held.
    db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    if had_report:
        report(workspace)
    return Erased(sorted(erasure.sources), templates, len(runs), stale_models(workspace), left)


def _widen(workspace: Workspace, erasure: Erasure, gallery: Gallery) -> dict[Path, set[str]]:
    """Add all that follows from what was named. Returns the paths to strike from each run."""
    db = workspace.db

    def column(query: str, values: set) -> set:
        return {row[0] for row in db.execute(f"{query} {AMONG}", (among(values),))} - {None}

    listed = list(listed_photos(workspace))
    owned = [*zip(gallery.subjects, gallery.photos, strict=True), *(entry[2:] for entry in listed)]
    erasure.contents |= {
        sha256 for subject, sha256 in owned if subject in erasure.subjects and sha256
    }
    erasure.sources |= column("SELECT source FROM sources WHERE subject", erasure.subjects)
    erasure.images |= column("SELECT image_id FROM sources WHERE source", erasure.sources)
    ids = set(map(source_id, erasure.sources))
    erasure.images |= column("SELECT image_id FROM former_contents WHERE source_id", ids)
    erasure.images |= column("SELECT image_id FROM former_contents WHERE subject", erasure.subjects)
    erasure.images |= column("SELECT id FROM images WHERE sha256", erasure.contents)
    erasure.images = Groups(db, workspace.settings).copies_of(erasure.images)
    erasure.sources |= column("SELECT source FROM sources WHERE image_id", erasure.images)
    erasure.contents |= column("SELECT sha256 FROM images WHERE id", erasure.images)
    erasure.pictures |= column("SELECT fingerprint FROM faces WHERE image_id", erasure.images)
    pictures = words(b"".join(erasure.pictures))
    for sha256, fingerprint in zip(
        gallery.photos, map(bytes.fromhex, gallery.fingerprints), strict=True
    ):
        if fingerprint and (
            sha256 in erasure.contents or same_picture(words(fingerprint)[0], pictures).any()
        ):
            erasure.contents.add(sha256)
            erasure.pictures.add(fingerprint)
    runs = defaultdict(set)
    for run, path, subject, sha256 in listed:
        if subject in erasure.subjects or sha256 in erasure.contents:
            runs[run].add(path)
    return runs


def _affected_models(workspace: Workspace, erasure: Erasure) -> list[str]:
    affected = ["attributes"] if erasure.images.intersection(training_images(workspace)) else []
    if workspace.matcher_file.exists():
        learnt = load_state(workspace.matcher_file)["learnt_from"]
        traces = set(map(trace, erasure.subjects | erasure.contents))
        if traces.intersection(learnt["traces"]) or erasure.images.intersection(learnt["images"]):
            affected.append("matcher")
    return affected


def _earlier_exports(workspace: Workspace, erasure: Erasure) -> list[str]:
    """Image ids only grow, so an export can hold none that is newer than it."""
    exports = workspace.note("exports") or {}
    oldest = min(erasure.images, default=None)
    return [
        f"The export in {folder} may hold it. Export anew, and tell whoever got a copy."
        for folder, newest in exports.items()
        if oldest is not None and oldest <= newest
    ]


def _delete_files(workspace: Workspace, erasure: Erasure) -> None:
    """An interrupted command leaves files that no row accounts for, and any may be this picture."""
    wanted = {
        row[0] for row in workspace.db.execute("SELECT sha256 FROM images")
    } - erasure.contents
    originals = (path for path in workspace.originals.glob("*/*") if path.name not in wanted)
    unfinished = *workspace.models.glob("*.npz.partial"), workspace.root / "report.html.partial"
    for path in (*originals, *unfinished):
        path.unlink(missing_ok=True)


def _delete_rows(workspace: Workspace, erasure: Erasure) -> None:
    db = workspace.db
    ids = among(map(source_id, erasure.sources))
    pages = [
        row[0]
        for row in db.execute(
            f"SELECT landing_page FROM sources WHERE id {AMONG} AND landing_page NOTNULL", (ids,)
        )
    ]
    creators = set(map(creator_mark, erasure.creators))
    # A path is not marked: the user may well put another photo there.
    urls = [name for name in erasure.sources if "://" in name]
    leave_marks(db, "source", [*map(digest, urls), *creators])
    leave_marks(db, "content", map(bytes.fromhex, erasure.contents))
    leave_marks(db, "picture", erasure.pictures)
    leave_marks(db, "subject", map(digest, erasure.subjects))

    db.execute(f"DELETE FROM hits WHERE source_id {AMONG}", (ids,))
    db.execute(
        f"""
        DELETE FROM hits WHERE json_extract(result, '$.landing_page') {AMONG}
        AND source_id NOT IN (SELECT id FROM sources)
        """,
        (among(pages),),
    )
    if creators:
        hits = db.execute("SELECT id, result FROM hits").fetchall()
        theirs = [
            id_ for id_, result in hits if creator_mark(json.loads(result)["creator"]) in creators
        ]
        db.execute(f"DELETE FROM hits WHERE id {AMONG}", (among(theirs),))
    images = among(erasure.images)
    relatives = (
        f"SELECT id FROM images WHERE cluster IN (SELECT cluster FROM images WHERE id {AMONG})"
    )
    unsettled = [row[0] for row in db.execute(relatives, (images,))]
    db.execute(f"DELETE FROM sources WHERE id {AMONG}", (ids,))
    db.execute(f"DELETE FROM images WHERE id {AMONG}", (images,))
    settle(workspace, unsettled)
