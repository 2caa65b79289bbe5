"""Turning annotators' answers into labels."""

from dataclasses import dataclass

from attributes.consensus import annotator_weights
from curate.corpus.decisions import editing, settle
from curate.db import Database
from curate.review.disputes import note_team
from curate.review.edits import SKIP, follow_edits, follow_skips
from curate.review.link import OWN, Link
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from labelstudio.pull import Annotation, Harvest, pull_annotations
from labelstudio.server import Server

_VALUES = {"yes": True, "no": False, "unsure": None}


@dataclass(frozen=True)
class Collected:
    """Of the `answers` now stored, `changed` ones are new or edited. `withdrawn` ones are gone."""

    answers: int
    changed: int
    withdrawn: int
    skipped: int
    invalid: int


def collect_answers(workspace: Workspace, link: Link) -> Collected:
    """Read every answer afresh. Those of tasks that are gone from the server are kept."""
    saves = Server(workspace.label_studio).saves() if link.server == OWN else []
    harvest = pull_annotations(
        link.connection, link.projects(), workspace.db.reviews.forms(), saves
    )
    with editing(workspace) as db:
        before = db.answers.values()
        anything_new = _store(db, harvest)
        after = db.answers.values()
        # An external server forgets the answers of a screen that is skipped afterwards.
        answered = {key for key, _, _ in after}
        db.reviews.set_states(link.server, harvest.tasks, harvest.closed | answered)
        db.reviews.set_progress(link.server, harvest.progress)
        note_team(workspace, harvest.team)
        if link.server == OWN:
            db.notes.set("pulled_saves", len(saves))
        if anything_new:
            _reach_consensus(workspace)
    changed = sum(entry not in before.items() for entry in after.items())
    gone = len(before.keys() - after.keys())
    return Collected(len(after), changed, gone, harvest.skipped, harvest.invalid)


def exclude(workspace: Workspace, annotator: str, *, excluded: bool = True) -> None:
    """Set one annotator's answers aside, or count them again. None is deleted.

    Parameters
    ----------
    workspace : Workspace
    annotator : str
        Their e-mail address.
    excluded : bool
        False counts their answers again.

    Examples
    --------
    >>> curate.exclude(workspace, "hasty@example.org")
    """
    with editing(workspace) as db:
        if not db.answers.set_excluded(annotator.strip(), excluded):
            raise CurateError(
                f"{annotator!r} has no pulled answers. `curate review status` shows who has."
            )
        _reach_consensus(workspace)


def _store(db: Database, harvest: Harvest) -> bool:
    """Bring the harvested screens' answers and marks up to date. Returns whether any changed."""
    changed = False
    for key, annotations in harvest.tasks.items():
        known = db.answers.edits(key)
        if key in harvest.deleted:  # What was pulled from it stays, recorded on the server or not.
            unlisted = {edit.annotation for edit in known} - {SKIP, *(a.id for a in annotations)}
            annotations = annotations + [Annotation(id_, "", []) for id_ in unlisted]
        positions = db.reviews.positions(key)
        edits, skips = (f(known, annotations, positions) for f in (follow_edits, follow_skips))
        latest = {(edit.position, edit.annotator): edit for edit in edits}.values()
        if {*edits, *skips} != set(known):
            changed = True
            db.answers.replace_edits(key, edits + skips)
            db.answers.replace_answers(
                key,
                [
                    (
                        edit.position,
                        edit.annotator,
                        _VALUES[edit.answer],
                        edit.seconds,
                        edit.made_at,
                    )
                    for edit in latest
                    if edit.answer in _VALUES
                ],
            )
        removals = (edit for edit in (*skips, *latest) if edit.answer == "remove")
        marks = [(edit.position, edit.annotator, edit.made_at) for edit in removals]
        changed |= db.reviews.replace_removal_marks(key, marks)
    return changed


def _reach_consensus(workspace: Workspace) -> None:
    db = workspace.db
    db.answers.set_weights(annotator_weights(db.answers.ballots()))
    settle(workspace, db.reviews.shown_images())
