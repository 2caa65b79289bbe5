"""Erasing photos and subjects from everything that a workspace holds.

The corpus goes last, so an erasure that is interrupted can still be found, and run again.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from curate.common.names import digest, is_url, subject_key
from curate.common.urls import identity
from curate.corpus.blocklist import creator_mark, eye_hashes, subject_marks
from curate.corpus.clusters import Clusters
from curate.corpus.decisions import settle
from curate.corpus.staleness import stale_models
from curate.corpus.subject_folders import note_withdrawals
from curate.duplicates.fingerprint import same_picture, words
from curate.erasure import traces
from curate.evaluation.run_folder import discard_draft, listed_photos, strike_out
from curate.reports.page import refreshed_report
from curate.review.withdrawal import withdraw_faces
from curate.workspace import Workspace, is_ours
from periocular.gallery import Gallery


@dataclass
class Erasure:
    """What is to go: corpus images, paths and URLs, hashes of three kinds, and names."""

    images: set[int] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)
    contents: set[str] = field(default_factory=set)
    pictures: set[bytes] = field(default_factory=set)
    eyes: set[bytes] = field(default_factory=set)
    subjects: set[str] = field(default_factory=set)
    creators: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Erased:
    """What was erased, or in a dry run would be.

    Attributes
    ----------
    sources, templates, runs
        The paths and URLs, the number of gallery templates, and of evaluations that held scores.
    stale
        The models that need training again.
    left_behind
        What the user must delete elsewhere.
    similar_subjects, similar_creators
        Those that stay, but whose names are so like an erased one that they may be that person.
    maybe_missed
        Files that stay and have no subject, but lie beside the erased ones or in a folder with an
        erased subject's name.
    """

    sources: list[str]
    templates: int
    runs: int
    stale: list[str]
    left_behind: list[str]
    similar_subjects: list[str]
    similar_creators: list[str] = field(default_factory=list)
    maybe_missed: list[str] = field(default_factory=list)


def erase(workspace: Workspace, erasure: Erasure, *, dry_run: bool = False) -> Erased:
    """The caller holds the workspace for writing."""
    db, gallery = workspace.db, stored_gallery(workspace)
    runs = _widen(workspace, erasure, gallery)
    doubts = (
        similar_subjects(workspace, erasure.subjects),
        similar_creators(workspace, erasure.creators),
        maybe_missed(workspace, erasure.subjects, erasure.sources),
    )
    remaining = gallery.without(erasure.subjects, erasure.contents)
    templates = len(gallery.photos) - len(remaining.photos)
    stale, left = traces.in_models(
        workspace,
        erasure.images,
        erasure.contents,
        erasure.subjects,
        erasure.pictures,
        dry_run=dry_run,
    )
    sources = sorted(erasure.sources)
    if dry_run:
        return Erased(sources, templates, len(runs), stale, [], *doubts)

    left += withdraw_faces(workspace, erasure.images) + traces.in_exports(workspace, erasure.images)
    with refreshed_report(workspace):
        discard_draft(workspace)
        for run, paths in runs.items():
            strike_out(run, paths)
        if templates or remaining.outdated != gallery.outdated:
            remaining.save(workspace.gallery_file)
        _delete_files(workspace, erasure)
        with db.transaction():
            _delete_rows(workspace, erasure)
        db.compact()
    return Erased(sources, templates, len(runs), stale_models(workspace), left, *doubts)


def stored_gallery(workspace: Workspace) -> Gallery:
    """A file of the user's that happens to have the gallery's name is no gallery."""
    path = workspace.gallery_file
    return Gallery.as_stored(path) if is_ours(path) else Gallery("")


def similar_subjects(workspace: Workspace, names: set[str]) -> list[str]:
    """Other subjects whose names differ from these only in case, zeros, accents or punctuation."""
    if not names:
        return []
    gallery, keys = stored_gallery(workspace), set(map(subject_key, names))
    known = {*workspace.db.erasing.subjects(), *gallery.subjects, *gallery.outdated}
    known |= {subject for _, _, subject, _ in listed_photos(workspace)}
    return sorted(name for name in known - names if subject_key(name) in keys)


def similar_creators(workspace: Workspace, names: set[str]) -> list[str]:
    """Other creators whose names differ from these only in accents or punctuation."""
    if not names:
        return []
    marks, keys = set(map(creator_mark, names)), set(map(subject_key, names))
    known = {name for _, name in workspace.db.erasing.creators() if name}
    return sorted(n for n in known if subject_key(n) in keys and creator_mark(n) not in marks)


def maybe_missed(workspace: Workspace, subjects: set[str], erased: set[str]) -> list[str]:
    """Files with no subject, beside the erased ones or in a folder that is named like a subject."""
    if not subjects:
        return []
    keys, folders = set(map(subject_key, subjects)), {Path(name).parent for name in erased}

    @cache
    def is_near(folder: Path) -> bool:
        return folder in folders or not keys.isdisjoint(map(subject_key, folder.parts))

    unnamed = workspace.db.erasing.files_without_subject() - erased
    return sorted(name for name in unnamed if is_near(Path(name).parent))


def _widen(workspace: Workspace, erasure: Erasure, gallery: Gallery) -> dict[Path, set[str]]:
    """Add all that follows from what was named. Returns the paths to strike from each run."""
    db, listed = workspace.db, list(listed_photos(workspace))
    owned = [*zip(gallery.subjects, gallery.photos, strict=True), *(entry[2:] for entry in listed)]
    erasure.contents |= {
        sha256 for subject, sha256 in owned if subject in erasure.subjects and sha256
    }
    erasure.sources |= db.erasing.sources_of_subjects(erasure.subjects)
    erasure.images |= db.erasing.images_of(erasure.sources, erasure.subjects, erasure.contents)
    erasure.images = Clusters(db, workspace.settings).copies_of(erasure.images)
    erasure.sources |= db.erasing.sources_of_images(erasure.images)
    erasure.contents |= db.images.hashes(erasure.images) | db.releases.listed_ids(erasure.images)
    erasure.pictures |= {
        row[1] for rows in db.clusters.fingerprints(erasure.images) for row in rows
    }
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


def _delete_files(workspace: Workspace, erasure: Erasure) -> None:
    """An interrupted command leaves files that no row accounts for, and any may be this picture."""
    wanted = workspace.db.images.hashes() - erasure.contents
    originals = (path for path in workspace.stored_originals() if path.name not in wanted)
    replaced = workspace.attributes_file, workspace.matcher_file, workspace.gallery_file
    unfinished = (p.with_name(f"{p.name}.partial") for p in (*replaced, workspace.report_file))
    for path in (*originals, *unfinished):
        path.unlink(missing_ok=True)
    traces.delete_backups(workspace)


def _delete_rows(workspace: Workspace, erasure: Erasure) -> None:
    db, creators = workspace.db, set(map(creator_mark, erasure.creators))
    # A path is not blocked, since the user may well put another photo there.
    urls = list(filter(is_url, erasure.sources))
    db.blocklist.add("source", [*map(digest, {*urls, *map(identity, urls)}), *creators])
    db.blocklist.add("content", map(bytes.fromhex, erasure.contents))
    db.blocklist.add("picture", erasure.pictures)
    db.blocklist.add("eyes", [*erasure.eyes, *eye_hashes(db, erasure.images).values()])
    # A subject who stays may be another person with nearly the same name.
    staying = set(map(subject_key, similar_subjects(workspace, erasure.subjects)))
    for name in erasure.subjects:
        exact, loose = subject_marks(name)
        db.blocklist.add("subject", [exact] if subject_key(name) in staying else [exact, loose])
    for sha256 in erasure.contents:
        db.blocklist.discard("minor", sha256.encode())
    note_withdrawals(db, erasure.subjects)
    settle(workspace, db.erasing.delete(erasure.sources, erasure.images, erasure.subjects))
