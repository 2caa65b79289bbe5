"""The user's decisions, and taking them back."""

from dataclasses import dataclass, replace

from curate.corpus.ages import SubjectAges
from curate.corpus.decisions import editing, settle
from curate.corpus.screen import screen_unvouched
from curate.erasure.minors import purge_minors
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
class Undone(Step):
    """`left_behind` is where pictures that now turn out to be a minor's remain."""

    left_behind: list[str]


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
    return [Step(**{**row, "undone": bool(row["undone"])}) for row in workspace.db.steps.all()]


def undo(workspace: Workspace, step: int | None = None) -> Undone:
    """Take back one decision. Those made after it stay.

    Parameters
    ----------
    workspace : Workspace
    step : int, optional
        Its id in `history`. The default is the latest that still stands.

    Returns
    -------
    Undone
        The step that was taken back.

    Examples
    --------
    >>> decided = curate.exclude_faces(workspace, ["photos/blurred"])
    >>> curate.undo(workspace, decided.step).undone
    True
    """
    with editing(workspace) as db:
        steps, held = history(workspace), db.records.count("held")
        chosen = next((s for s in steps if (not s.undone if step is None else s.id == step)), None)
        if chosen is None:
            cause = "nothing to undo" if step is None else f"no step {step}"
            raise CurateError(f"There is {cause}. `curate history` lists the steps.")
        if chosen.undone:
            raise CurateError(f"Step {step} has already been undone.")
        # That a photo is of a child's subject is part of the age, which stays.
        named, ages = db.statements.subjects_named_by(chosen.id), SubjectAges(db)
        db.statements.detach(said.id for said in named if ages.is_in_doubt(said.value))
        images, sightings = db.steps.undo(chosen.id)
        settle(workspace, images, sightings=sightings)
    screen_unvouched(workspace)
    if db.records.count("held") > held:
        from curate.reports.page import refreshed_report  # It loads the drawing libraries.

        with refreshed_report(workspace):
            pass  # A held face is in no report.
    left = []
    if db.bars.to_purge():
        with workspace.writing():
            left = purge_minors(workspace)
    return Undone(**vars(replace(chosen, undone=True)), left_behind=left)
