"""The pulled answers, as ballots."""

from collections import defaultdict

from curate.workspace import Workspace


def ballots(workspace: Workspace) -> dict[tuple[int, str], dict[str, bool]]:
    """For each kept face and attribute, each annotator's latest yes or no."""
    votes: dict[tuple[int, str], dict[str, bool]] = defaultdict(dict)
    for kept_id, attribute, annotator, value in workspace.db.execute(
        """
        SELECT kept_id, attribute, annotator, value FROM votes JOIN images ON id = image_id
        ORDER BY answered_at
        """
    ):
        votes[kept_id, attribute].pop(annotator, None)
        if value is not None:
            votes[kept_id, attribute][annotator] = bool(value)
    return votes
