"""The user's decisions, and taking them back."""

from dataclasses import dataclass, replace
from pathlib import Path

from curate.corpus.decisions import editing, settle
from curate.db import Database
from curate.discovery import content_hash
from curate.workspace import Workspace
from data_manifests.errors import CurateError


@dataclass(frozen=True)
class Step:
    """One decision, or the claims of one `add`. `made_at` is in UTC."""

    id: int
    command: str
    summary: str
    made_at: str
    undone: bool


@dataclass(frozen=True)
class Decided:
    """`ids` are the records that a decision was about, and `step` is what `undo` takes.

    `skipped` gives, by source, why a record that was named could not be included.
    """

    step: int
    summary: str
    ids: list[str]
    skipped: dict[str, str]


def history(workspace: Workspace) -> list[Step]:
    """List the user's decisions, newest first.

    Parameters
    ----------
    workspace : Workspace

    Returns
    -------
    list of Step

    Examples
    --------
    >>> for step in curate.history(workspace):
    ...     print(step.id, step.summary)
    """
    return [Step(**{**row, "undone": bool(row["undone"])}) for row in workspace.db.history.steps()]


def undo(workspace: Workspace, step: int | None = None) -> Step:
    """Take back one decision. Those made after it stay.

    Parameters
    ----------
    workspace : Workspace
    step : int, optional
        Its id in `history`. The default is the latest that still stands.

    Returns
    -------
    Step
        The step that was taken back.

    Examples
    --------
    >>> decided = curate.exclude_faces(workspace, ["photos/blurred"])
    >>> curate.undo(workspace, decided.step).undone
    True
    """
    with editing(workspace) as db:
        steps = history(workspace)
        chosen = next((s for s in steps if (not s.undone if step is None else s.id == step)), None)
        if chosen is None:
            cause = "nothing to undo" if step is None else f"no step {step}"
            raise CurateError(f"There is {cause}. `curate history` lists the steps.")
        if chosen.undone:
            raise CurateError(f"Step {step} has already been undone.")
        settle(workspace, db.history.undo(chosen.id, _moved_since(db, chosen.id)))
    return replace(chosen, undone=True)


def _moved_since(db: Database, step: int) -> dict[str, str]:
    """The present path of each file that the step removed, and that was then moved and added."""
    moved: dict[str, str] = {}
    for old, new, sha256 in db.history.added_again(step):
        has_moved = Path(new).is_file() and content_hash(Path(old)) != sha256
        # Of several copies, the one with its file name is the file itself.
        if has_moved and (old not in moved or Path(old).name == Path(new).name):
            moved[old] = new
    return moved
