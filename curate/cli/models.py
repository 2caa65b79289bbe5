"""Commands for the attribute models."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import curate
from curate.cli import model_views as views
from curate.cli.session import Session, command, group

app = group()

PhotosArgument = Annotated[list[Path], Argument(help="Photos, or folders of them.")]
SeedOption = Annotated[
    int, Option(min=0, max=2**32 - 1, metavar="N", help="For folds and intervals.")
]
PositionsOption = Annotated[
    Path | None, Option(metavar="TABLE", help="Pupil positions, in place of face detection.")
]


@command(app, distributed=True)
def train_attributes(
    session: Session,
    features: Annotated[str, Option(metavar="NAME", help="rich or paper.")] = "rich",
    reducer: Annotated[str, Option(metavar="NAME", help="pls, pca, lda or none.")] = "pls",
    seed: SeedOption = 0,
) -> None:
    """Fit a model for each attribute with enough labels."""
    training = curate.train_attributes(
        session.workspace, features=features, reducer=reducer, seed=seed
    )
    session.show(training, views.training)


@command(app, distributed=True)
def describe(
    session: Session, paths: PhotosArgument, eye_positions: PositionsOption = None
) -> None:
    """Score photos' attributes. Above 0 means present."""
    descriptions = curate.describe(session.workspace, paths, eye_positions=eye_positions)
    session.show(descriptions, views.descriptions)
    views.stale_notice(session.workspace, "attributes")


@command(app)
def audit(
    session: Session,
    attribute: Annotated[str | None, Argument(help="Default: every trained attribute.")] = None,
) -> None:
    """List the labels that are likely to be wrong."""
    session.show(curate.audit(session.workspace, attribute), views.audit)
