"""Turning annotators' answers into labels."""

from dataclasses import dataclass

from attributes.consensus import annotator_weights
from curate.corpus.decisions import follow_settings, settle
from curate.erasure.delete import Erasure, erase
from curate.review.link import open_link
from curate.review.push import note_deletions
from curate.review.votes import ballots
from curate.workspace import AMONG, Workspace, among
from data_manifests.errors import CurateError
from labelstudio.pull import Harvest, pull_submissions

_VALUES = {"yes": True, "no": False, "unsure": None}


@dataclass(frozen=True)
class Pulled:
    """`changed` answers are new or edited. `removed` faces were marked so, and are erased."""

    answers: int
    changed: int
    withdrawn: int
    skipped: int
    invalid: int
    removed: int
    left_behind: list[str]


def pull(workspace: Workspace) -> Pulled:
    """Read every answer afresh. Those of tasks that are gone from the server are kept."""
    workspace.require_corpus()
    with open_link(workspace) as link:
        db = workspace.db
        follow_settings(workspace)
        harvest = pull_submissions(link.connection, link.projects(), link.connection.people())
        before = _answers(workspace)
        removed = _store(workspace, harvest)
        after = _answers(workspace)
        db.executemany(
            "UPDATE tasks SET server = ?, state = iif(state = 'planned', state, ?) WHERE key = ?",
            [
                (link.server, "done" if key in harvest.closed else "open", key)
                for key in harvest.tasks
            ],
        )
        # A planned task that has been answered did arrive.
        db.execute(f"UPDATE tasks SET state = 'done' WHERE key {AMONG}", (among(harvest.closed),))
        note_deletions(workspace, link, harvest.tasks, workspace.catalogue)
        if before != after:
            _reach_consensus(workspace)
        db.commit()
        left = erase(workspace, Erasure(images=removed), link).left_behind if removed else []
    changed = sum(entry not in before.items() for entry in after.items())
    gone = len(before.keys() - after.keys())
    return Pulled(len(after), changed, gone, harvest.skipped, harvest.invalid, len(removed), left)


def exclude(workspace: Workspace, annotator: str, *, excluded: bool = True) -> None:
    """Set one person's answers aside, or take them back. None is deleted."""
    workspace.require_corpus()
    with workspace.writing() as db:
        follow_settings(workspace)
        update = "UPDATE annotators SET excluded = ? WHERE name = ? COLLATE NOCASE"
        if not db.execute(update, (excluded, annotator.strip())).rowcount:
            raise CurateError(
                f"{annotator!r} has no pulled answers. `curate review status` shows who has."
            )
        _reach_consensus(workspace)


def _answers(workspace: Workspace) -> dict[tuple, tuple]:
    query = "SELECT task_key, position, annotator, value, answered_at FROM answers"
    return {tuple(row)[:3]: tuple(row)[3:] for row in workspace.db.execute(query)}


def _store(workspace: Workspace, harvest: Harvest) -> set[int]:
    """Replace the answers of the harvested tasks. Returns the images marked for removal."""
    db, removed = workspace.db, set()
    excluded = {row[0] for row in db.execute("SELECT name FROM annotators WHERE excluded")}
    for key, submissions in harvest.tasks.items():
        tiles = db.execute(
            "SELECT position, image_id FROM tiles WHERE task_key = ?", (key,)
        ).fetchall()
        db.execute("DELETE FROM answers WHERE task_key = ?", (key,))
        for name, submission in submissions.items() if tiles else ():
            db.execute("INSERT OR IGNORE INTO annotators (name) VALUES (?)", (name,))
            seconds = submission.seconds / len(tiles) if submission.seconds else None
            for position, image_id in tiles:
                if (answer := submission.answers[position]) != "remove":
                    entry = key, position, name, _VALUES[answer], seconds, submission.time
                    db.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?)", entry)
                elif name not in excluded:
                    removed.add(image_id)
    return removed


def _reach_consensus(workspace: Workspace) -> None:
    db = workspace.db
    weights = annotator_weights(ballots(workspace))
    db.executemany("UPDATE annotators SET weight = ?2 WHERE name = ?1", weights.items())
    settle(workspace, [row[0] for row in db.execute("SELECT DISTINCT image_id FROM tiles")])
