"""Commands for matching consenting subjects."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import curate
from curate.cli import matching_views as views
from curate.cli.model_views import stale_notice
from curate.cli.models import PhotosArgument, PositionsOption, SeedOption
from curate.cli.session import Session, command, group
from data_manifests.errors import CurateError

app = group()
gallery = group("Add, list and remove enrolled subjects.")
app.add_typer(gallery, name="gallery")

FolderArgument = Annotated[Path, Argument(metavar="DIR", help="Laid out as DIR/SUBJECT/photo.")]
EyeOption = Annotated[
    str | None, Option(metavar="SIDE", help="Use only the person's own left or right eye.")
]
EyeOnlyOption = Annotated[
    bool, Option("--eye-only", help="Each image shows just that eye, and no face.")
]
NoBrowsOption = Annotated[bool, Option("--no-brows", help="Crop below the eyebrows.")]
NoAttributesOption = Annotated[
    bool, Option("--no-attributes", help="Leave the attribute models out.")
]


@command(app, distributed=True)
def train_matcher(
    session: Session,
    folder: FolderArgument,
    method: Annotated[str, Option(metavar="NAME", help="Such as umlbp-lda+attributes.")] = "fused",
    no_attributes: NoAttributesOption = False,
    no_brows: NoBrowsOption = False,
    eye: EyeOption = None,
    eye_only: EyeOnlyOption = False,
    eye_positions: PositionsOption = None,
) -> None:
    """Train and calibrate a matcher on your own photos."""
    training = curate.train_matcher(
        session.workspace,
        folder,
        method=method,
        attributes=not no_attributes,
        brows=not no_brows,
        capture=curate.Capture(eye, eye_only, eye_positions),
    )
    session.show(training, views.training)


@command(gallery, "add", distributed=True)
@command(app, distributed=True)
def enroll(
    session: Session,
    folder: FolderArgument,
    eye: EyeOption = None,
    eye_only: EyeOnlyOption = False,
    eye_positions: PositionsOption = None,
) -> None:
    """Add consenting subjects to the gallery."""
    capture = curate.Capture(eye, eye_only, eye_positions)
    session.show(curate.enroll(session.workspace, folder, capture=capture), views.enrolment)


@command(app, distributed=True)
def identify(
    session: Session,
    paths: PhotosArgument,
    top: Annotated[int, Option(metavar="N", help="Candidates to list.")] = 5,
    fpir: Annotated[
        float, Option(metavar="RATE", help="The share of strangers who may get a name.")
    ] = 0.01,
    together: Annotated[
        bool, Option("--together", help="The photos show one person, and get one answer.")
    ] = False,
    eye: EyeOption = None,
    eye_only: EyeOnlyOption = False,
    eye_positions: PositionsOption = None,
) -> None:
    """Search the gallery for each face in each photo."""
    capture = curate.Capture(eye, eye_only, eye_positions)
    found = curate.identify(
        session.workspace,
        paths,
        top=top,
        false_identification_rate=fpir,
        capture=capture,
        together=together,
    )
    session.show(found, views.identifications)
    stale_notice(session.workspace, "matcher")
    views.outdated_notice(curate.list_gallery(session.workspace).outdated)


@command(app)
def verify(
    session: Session,
    first: Annotated[Path, Argument(metavar="A", help="A photo.")],
    second: Annotated[Path, Argument(metavar="B", help="Another.")],
    fmr: Annotated[
        float, Option(metavar="RATE", help="The share of wrong pairs that may pass.")
    ] = 0.001,
    eye: EyeOption = None,
    eye_only: EyeOnlyOption = False,
    eye_positions: PositionsOption = None,
) -> None:
    """Decide whether two photos show one person."""
    capture = curate.Capture(eye, eye_only, eye_positions)
    verdict = curate.verify(session.workspace, first, second, false_match_rate=fmr, capture=capture)
    session.show(verdict, views.verification)
    stale_notice(session.workspace, "matcher")


@command(app, distributed=True)
def evaluate(
    session: Session,
    protocol: Annotated[
        Path, Argument(help="A protocol table, a folder of SUBJECT/photo, or a run's folder.")
    ],
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help="Default: fused. Repeatable.")
    ] = None,
    no_attributes: NoAttributesOption = False,
    no_brows: NoBrowsOption = False,
    eye: EyeOption = None,
    eye_only: EyeOnlyOption = False,
    eye_positions: PositionsOption = None,
    seed: SeedOption = 0,
    embeddings: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Your own model's vectors, as one more method. Repeatable."),
    ] = None,
    scores: Annotated[
        list[Path] | None,
        Option(metavar="TABLE", help="Your own model's scores, as one more method. Repeatable."),
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Also give figures for each of its values. Repeatable."),
    ] = None,
    photos: Annotated[
        Path | None, Option(metavar="DIR", help="Where an earlier run's photos are now.")
    ] = None,
) -> None:
    """Measure matchers by cross-validation, or repeat a run."""
    evaluation = curate.evaluate(
        session.workspace,
        protocol,
        methods=method or (),
        attributes=not no_attributes,
        brows=not no_brows,
        capture=curate.Capture(eye, eye_only, eye_positions),
        seed=seed,
        embeddings=_by_stem(embeddings or []),
        scores=_by_stem(scores or []),
        by=by or (),
        photos=photos,
    )
    session.show(evaluation, views.evaluation)


@command(gallery, "list")
def list_gallery(session: Session) -> None:
    """List the enrolled subjects."""
    session.show(curate.list_gallery(session.workspace), views.roster)


@command(gallery)
def remove(session: Session, subjects: Annotated[list[str], Argument(help="Their names.")]) -> None:
    """Take subjects out of the gallery."""
    curate.unenroll(session.workspace, subjects)
    session.confirm(f"Removed {', '.join(subjects)}.", removed=subjects)


@command(gallery)
def readmit(session: Session, subject: Annotated[str, Argument(help="The name.")]) -> None:
    """Let a forgotten subject's name be used again."""
    curate.readmit(session.workspace, subject)
    session.confirm(f"{subject} can be enrolled again, from new photos.", readmitted=subject)


def _by_stem(files: list[Path]) -> dict[str, Path]:
    named = {file.stem: file for file in files}
    if len(named) < len(set(files)):
        raise CurateError("Each file's name becomes a method's name, so give them different names.")
    return named
