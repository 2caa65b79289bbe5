"""Commands for the attribute models."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import curate
from curate.cli import model_views as views
from curate.cli.session import Session, command, group

app = group()
runs = group("List, compare and share the kept runs of train-attributes.")

PhotosArgument = Annotated[list[Path], Argument(help="Photos, or folders of them.")]
SeedOption = Annotated[
    int, Option(min=0, max=2**32 - 1, metavar="N", help="For folds and intervals.")
]
PositionsOption = Annotated[
    Path | None, Option(metavar="TABLE", help="Pupil positions, in place of face detection.")
]
FeaturesOption = Annotated[str, Option(metavar="NAME", help="rich or paper.")]
EmbeddingsOption = Annotated[
    Path | None,
    Option(metavar="FILE", help="Your own features: an .npz file with `ids` and `embeddings`."),
]


@command(app, distributed=True)
def train_attributes(
    session: Session,
    features: FeaturesOption = "rich",
    reducer: Annotated[str, Option(metavar="NAME", help="pls, pca, lda or none.")] = "pls",
    seed: SeedOption = 0,
    embeddings: EmbeddingsOption = None,
) -> None:
    """Fit a model for each attribute with enough labels."""
    training = curate.train_attributes(
        session.workspace, features=features, reducer=reducer, seed=seed, embeddings=embeddings
    )
    session.show(training, views.training)


@command(app, distributed=True)
def describe(
    session: Session,
    paths: PhotosArgument,
    eye_positions: PositionsOption = None,
    model: Annotated[
        Path | None,
        Option(metavar="FILE", help="A file from `models export`. It needs no workspace."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a .csv or .parquet table, with a row for each face."),
    ] = None,
) -> None:
    """Score the attributes of each face in photos. Above 0 means present."""
    descriptions = curate.describe(
        session.workspace, paths, eye_positions=eye_positions, model=model, output=output
    )
    session.show(descriptions, partial(views.written, output) if output else views.descriptions)
    if not model:
        views.stale_notice(session.workspace, "attributes")


@command(app)
def audit(
    session: Session,
    attribute: Annotated[str | None, Argument(help="Default: every trained attribute.")] = None,
) -> None:
    """List the labels that are likely to be wrong."""
    session.show(curate.audit(session.workspace, attribute), views.audit)


@command(runs, "list")
def list_models(session: Session) -> None:
    """List the runs, with their dates, settings and data."""
    session.show(curate.list_models(session.workspace), views.runs)


@command(runs, distributed=True)
def compare(
    session: Session,
    first: Annotated[int | None, Argument(help="A run. Default: the newest other.")] = None,
    second: Annotated[int | None, Argument(help="A run. Default: the current one.")] = None,
    seed: SeedOption = 0,
) -> None:
    """Compare two runs on held-out faces that neither learnt from."""
    session.show(
        curate.compare_models(session.workspace, first, second, seed=seed), views.comparison
    )


@command(runs, distributed=True)
def compare_reducers(
    session: Session,
    features: FeaturesOption = "rich",
    seed: SeedOption = 0,
    embeddings: EmbeddingsOption = None,
) -> None:
    """Train with PLS, PCA and LDA, and compare the three runs."""
    result = curate.compare_reducers(
        session.workspace, features=features, seed=seed, embeddings=embeddings
    )
    session.show(result, views.reducers)


@command(runs)
def use(session: Session, run: Annotated[int, Argument(help="The run's number.")]) -> None:
    """Make a run the current one."""
    session.show(curate.use_model(session.workspace, run), views.chosen)


@command(runs, "export")
def export_model(
    session: Session,
    file: Annotated[Path, Argument(help="A new file, such as model.npz.")],
    run: Annotated[int | None, Option(metavar="N", help="Default: the current run.")] = None,
) -> None:
    """Write a run and its card to one file, for use elsewhere."""
    session.show(curate.export_model(session.workspace, file, run), views.exported)


@command(runs, "import")
def import_model(
    session: Session, file: Annotated[Path, Argument(help="A file from `models export`.")]
) -> None:
    """Add another workspace's model to the runs."""
    session.show(curate.import_model(session.workspace, file), views.chosen)


app.add_typer(runs, name="models")
