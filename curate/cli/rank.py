"""The command that lists faces by how likely they are to have an attribute."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import curate
from curate.cli.session import Session, command, group
from curate.cli.text import say, table

if TYPE_CHECKING:
    from curate.classifiers.ranking import RankedFace

app = group()

_RANKED_BY = {
    "model": "Ranked by the trained model. Above 0 means present.",
    "measure": "Ranked by a built-in measure, since there is no model yet.",
}


@command(app, distributed=True)
def rank(
    session: Session,
    attribute: Annotated[str, Argument(help="Such as thick_eyebrows.")],
    limit: Annotated[int, Option(min=1, metavar="N", help="How many faces to list.")] = 50,
) -> None:
    """List unlabelled faces, the likeliest to have an attribute first."""
    faces = curate.rank(session.workspace, attribute, limit=limit)
    name = session.workspace.catalogue.resolve(attribute)
    session.show(faces, lambda result: _show(result, name))


def _show(faces: "list[RankedFace]", attribute: str) -> None:
    if not faces:
        say(f"No kept face lacks a label for {attribute}.")
        return
    table(("Id", "Score", "Source"), ((face.id, face.score, face.source) for face in faces))
    say()
    say(_RANKED_BY[faces[0].by])
    say(f"These are guesses. `curate review push {attribute}` gets labels.")
