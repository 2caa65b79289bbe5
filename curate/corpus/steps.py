"""A step is one act of the user's. To undo it is to drop its statements."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from curate.common.statements import Statement
from curate.corpus.decisions import settle
from curate.workspace import Workspace


@dataclass(frozen=True)
class Decided:
    """`ids` are the records that a decision was about, and `step` is what `undo` takes.

    `skipped` gives, by source, why a record that was named could not be included.
    """

    step: int
    summary: str
    ids: list[str]
    skipped: dict[str, str]


def take_step(
    workspace: Workspace,
    command: str,
    summary: str,
    statements: Iterable[Statement],
    restoring: Collection[int] = (),
) -> int:
    """Store these as one step, and judge what they are about. The caller is `editing`.

    `restoring` are the images whose marks for removal it overrules. The summary outlives `forget`,
    so must name no file or person.
    """
    db = workspace.db
    step = db.steps.begin(command, summary)
    said = [statement._replace(step_id=step) for statement in statements]
    db.statements.add(said)
    if restoring:
        db.reviews.restore(step, restoring)
    images, sightings = filter(None, (s.image_id for s in said)), (s.sighting or 0 for s in said)
    settle(workspace, {*images, *restoring}, sightings=sightings)
    return step
