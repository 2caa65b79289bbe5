"""Who settles a dispute: an annotator who has not answered about the face, or the researcher."""

from collections.abc import Iterable
from dataclasses import dataclass

from curate.workspace import Workspace

_TEAM = "review_team"


@dataclass(frozen=True)
class Disputes:
    """Image ids. Those that are out for review are in neither list."""

    to_ask: list[int]
    to_settle: list[int]


def note_team(workspace: Workspace, annotators: Iterable[str]) -> None:
    """Keep the server's accounts, but for the researcher's, so that a status needs no server."""
    workspace.db.notes.set(_TEAM, sorted(annotators))


def disputes_of(workspace: Workspace, attribute: str) -> Disputes:
    origins = workspace.db.answers.disputed(attribute)
    if not origins:
        return Disputes([], [])
    waiting = sorted(origins.keys() - workspace.db.reviews.out_for_review(attribute))
    # No annotator can overrule a correction.
    askable = with_someone_new(workspace, attribute, waiting) - {
        face for face in waiting if origins[face] == "correction"
    }
    return Disputes(sorted(askable), [face for face in waiting if face not in askable])


def with_someone_new(workspace: Workspace, attribute: str, faces: Iterable[int]) -> set[int]:
    """Those that have had no second opinion yet, and that someone is left to give one on."""
    db = workspace.db
    team = set(db.notes.get(_TEAM) or ()) - _excluded(workspace)
    voters, settled = db.answers.voters(attribute), db.reviews.had_second_opinion(attribute)
    return {
        face
        for face in faces
        if face not in voters or (team - voters[face] and face not in settled)
    }


def not_to_ask(workspace: Workspace, attribute: str, faces: Iterable[int]) -> dict[int, set[str]]:
    """For each face, the people whose answer would be no second opinion."""
    voters, excluded = workspace.db.answers.voters(attribute), _excluded(workspace)
    return {face: voters.get(face, set()) | excluded for face in faces}


def _excluded(workspace: Workspace) -> set[str]:
    return {name for name, is_excluded in workspace.db.answers.annotators().items() if is_excluded}
