"""Screening stored faces that came in without it."""

from collections.abc import Sequence

from curate.common.bars import Cause
from curate.corpus.decisions import settle
from curate.corpus.stored import thumbnail_of
from curate.duplicates.registration import decoded
from curate.workspace import Workspace
from periocular import screen

_BATCH = 250


def screen_unvouched(workspace: Workspace) -> None:
    """Those that came by `add --adults`, and for which nobody vouches any longer."""
    _screen(workspace, workspace.db.images.with_cause(Cause.UNSCREENED))


def screen_earlier_faces(workspace: Workspace) -> None:
    """Those that an earlier release kept. They stay so until other people are to see them."""
    _screen(workspace, workspace.db.images.kept_without_look())


def _screen(workspace: Workspace, images: Sequence[int]) -> None:
    """At 3 ms a face, worker processes would save little."""
    db = workspace.db
    for start in range(0, len(images), _BATCH):
        batch = images[start : start + _BATCH]
        thumbnails = {image: thumbnail_of(workspace, db.images.get(image)) for image in batch}
        looks = {image: screen.look_at(decoded(jpeg)) for image, jpeg in thumbnails.items() if jpeg}
        with db.transaction():
            db.images.store_looks((image, *look) for image, look in looks.items())
            settle(workspace, looks)
        workspace.progress("Screening faces", start + len(thumbnails), len(images))
