"""Turning annotators' answers into labels."""

from dataclasses import dataclass

from attributes.consensus import annotator_weights
from curate.corpus.decisions import editing, settle
from curate.db import Database
from curate.review.link import Link
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from labelstudio.pull import Harvest, pull_submissions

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
    harvest = pull_submissions(link.connection, link.projects(), link.connection.people())
    with editing(workspace) as db:
        before = db.reviews.answers()
        marks_changed = _store(db, harvest)
        after = db.reviews.answers()
        db.reviews.set_states(link.server, harvest.tasks, harvest.closed)
        db.reviews.note_deletions(link.server, harvest.tasks, workspace.catalogue)
        if before != after or marks_changed:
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
        if not db.reviews.set_excluded(annotator.strip(), excluded):
            raise CurateError(
                f"{annotator!r} has no pulled answers. `curate review status` shows who has."
            )
        _reach_consensus(workspace)


def _store(db: Database, harvest: Harvest) -> bool:
    """Replace the answers of the harvested tasks. Returns whether a mark for removal changed."""
    marks_changed = False
    for key, submissions in harvest.tasks.items():
        positions, answers, marks = db.reviews.positions(key), [], []
        for name, submission in submissions.items() if positions else ():
            seconds = submission.seconds / len(positions) if submission.seconds else None
            for position in positions:
                if (answer := submission.answers[position]) == "remove":
                    marks.append((position, name, submission.time))
                else:
                    answers.append((position, name, _VALUES[answer], seconds, submission.time))
        db.reviews.replace_answers(key, answers)
        marks_changed |= db.reviews.replace_removal_marks(key, marks)
    return marks_changed


def _reach_consensus(workspace: Workspace) -> None:
    reviews = workspace.db.reviews
    reviews.set_weights(annotator_weights(reviews.ballots()))
    settle(workspace, reviews.shown_images())
