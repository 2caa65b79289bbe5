"""Erasing photos and subjects from everything that a workspace holds.

What the user must be told is noted first, and the corpus goes last. So an erasure that is
interrupted can be run again, to the same end and with the same answer.
"""

import secrets
from dataclasses import dataclass, field

from curate.common.names import digest, source_id, subject_key
from curate.common.statements import Age, Statement, Topic
from curate.common.urls import identity
from curate.corpus.clusters import Clusters
from curate.corpus.decisions import settle
from curate.corpus.forgotten import creator_mark, eye_hashes, subject_marks
from curate.corpus.subject_folders import note_withdrawals
from curate.db import Row
from curate.db.bars import Mark
from curate.erasure.lookalikes import (
    known_subjects,
    maybe_missed,
    similar_creators,
    similar_subjects,
)
from curate.erasure.traces import Erasure, Traces, matched_photos, overwrite_deleted, unsearched
from curate.release.folder import discard_drafts
from curate.reports.page import refreshed_report
from curate.review.withdrawal import withdraw_faces
from curate.workspace import Workspace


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
    db, sightings = workspace.db, _widen(workspace, erasure)
    traces = Traces(workspace, erasure)
    # A place that holds another photo by now is that photo's.
    places = {row["source"] for row in sightings if _is_last_there(workspace, row, erasure)} - {""}
    erasure.urls |= {row["source"] for row in sightings if row["crawled"]} & places
    similar = similar_subjects(workspace, erasure.subjects)
    told = [line for name in erasure.names for noted in db.erasing.noted(name) for line in noted]
    left, stale = {*told, *traces.exports}, traces.stale
    if not dry_run:
        left.update(withdraw_faces(workspace, erasure.images), discard_drafts(workspace))
        left.update(unsearched(workspace, erasure) if erasure.images else ())
    result = Erased(
        _shown(sightings, erasure.urls),
        traces.templates,
        len(traces.evaluations),
        stale if dry_run else sorted({*db.models.stale(), *stale}),
        sorted(left),
        similar,
        similar_creators(workspace, erasure.creators),
        maybe_missed(workspace, erasure.subjects, places),
    )
    if dry_run:
        return result

    with db.transaction():
        contents = map(bytes.fromhex, erasure.contents)
        own = secrets.token_bytes(32)
        names = {own, *erasure.names, *contents, *map(digest, places | erasure.urls)}
        db.erasing.note(names, result.left_behind)
        db.notes.set("erasing", own.hex())
        _bar(workspace, erasure, similar)
    with refreshed_report(workspace):
        traces.remove()
        for sha256 in erasure.contents:
            workspace.original(sha256).unlink(missing_ok=True)
        with db.transaction():
            _delete_rows(workspace, erasure, sightings, places, similar)
        overwrite_deleted(workspace)
    return result


def _widen(workspace: Workspace, erasure: Erasure) -> list[Row]:
    """Add the copies and versions of what was named. Returns all their sightings."""
    db, owned = workspace.db, matched_photos(workspace)
    _take_up_unfinished(workspace, erasure, owned)
    # A photo that was misfiled when it was enrolled is whose the corpus now says it is.
    erasure.contents |= {
        sha256
        for subject, sha256 in owned
        if subject in erasure.subjects
        and (not (owners := db.sightings.subjects_of(sha256)) or owners & erasure.subjects)
    }
    named = db.erasing.sightings("number", erasure.sightings)
    named += db.erasing.sightings("subject", erasure.subjects)
    erasure.images |= {row["image_id"] for row in named} - {None}
    erasure.images |= db.images.with_hashes(erasure.contents)
    erasure.images = Clusters(workspace).versions_of(erasure.images)
    found = {row["number"]: row for row in named + db.erasing.sightings("image_id", erasure.images)}
    erasure.sightings = set(found)
    return list(found.values())


def _take_up_unfinished(
    workspace: Workspace, erasure: Erasure, owned: list[tuple[str, str]]
) -> None:
    """What an interrupted erasure had barred and not yet deleted goes with this one."""
    db = workspace.db
    if name := db.notes.get("erasing") or db.notes.get("unwiped"):
        erasure.names.update([bytes.fromhex(name)] if isinstance(name, str) else ())
        contents, subjects = (
            {m.hex() for m in db.bars.marks(Mark.CONTENT)},
            db.bars.marks(Mark.SUBJECT),
        )
        erasure.contents |= db.images.known(contents) | (contents & {sha256 for _, sha256 in owned})
        erasure.subjects |= {name for name in known_subjects(workspace) if digest(name) in subjects}


def _is_last_there(workspace: Workspace, row: Row, erasure: Erasure) -> bool:
    others = workspace.db.sightings.at(row["id"]) if row["state"] == "left" else ()
    return all(other["number"] in erasure.sightings for other in others)


def _shown(sightings: list[Row], urls: set[str]) -> list[str]:
    """The records, and where each photo was that has none now."""
    here = {row["source"] for row in sightings if row["state"] == "here"} | urls
    last = (row for row in sightings if row["state"] == "left" and row["record"] == row["number"])
    earlier = {row["source"] or "some path" for row in last} - here
    return sorted(here | {f"a photo that was once at {place}" for place in earlier})


def _bar(workspace: Workspace, erasure: Erasure, staying: list[str]) -> None:
    """A path is not barred, since the user may well put another photo there."""
    db, bars, creators = workspace.db, workspace.db.bars, map(creator_mark, erasure.creators)
    bars.mark(Mark.SOURCE, [*map(digest, {*erasure.urls, *map(identity, erasure.urls)}), *creators])
    bars.mark(Mark.CONTENT, map(bytes.fromhex, erasure.contents))
    bars.mark(Mark.PICTURE, erasure.pictures)
    bars.mark(Mark.EYES, [*erasure.eyes, *eye_hashes(workspace, erasure.images).values()])
    # A subject who stays may be another person with nearly the same name.
    spared = {mark for name in staying for mark in subject_marks(name)}
    bars.mark(Mark.SUBJECT, {m for name in erasure.subjects for m in subject_marks(name)} - spared)
    note_withdrawals(db, erasure.subjects)


def _delete_rows(
    workspace: Workspace,
    erasure: Erasure,
    sightings: list[Row],
    places: set[str],
    staying: list[str],
) -> None:
    db = workspace.db
    withdrawn = set(map(subject_key, erasure.subjects)) - set(map(subject_key, staying))
    doubted = {row["subject_key"] for row in sightings if row["doubt"] and row["subject_key"]}
    # That a subject is a minor must outlive one photo of them, but not the subject.
    minors = {row["subject_key"] for row in sightings if row["doubt"] == Age.MINOR} - {None}
    db.statements.add(
        Statement(Topic.AGE, Age.MINOR, origin="table", seen=True, subject=key) for key in minors
    )
    ids = map(source_id, places | erasure.urls)
    others = db.erasing.delete(erasure.sightings, erasure.images, ids, erasure.subjects, withdrawn)
    settle(workspace, others, subjects=doubted)
    db.notes.set("unwiped", db.notes.get("erasing"))
    db.notes.set("erasing", None)
