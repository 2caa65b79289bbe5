"""Commands for review in Label Studio."""

import getpass
import socket
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import curate
from curate.cli import review_views as views
from curate.cli.session import Session, command, group
from data_manifests.errors import CurateError

app = group()
review = group("Have annotators label faces in Label Studio.")
app.add_typer(review, name="review")


@command(review)
def serve(
    session: Session,
    port: Annotated[
        int | None, Option(metavar="N", help="Default: 8080, or any that is free.")
    ] = None,
) -> None:
    """Run a private Label Studio until Ctrl-C.

    The first run installs it into an environment of its own.
    """
    with curate.serve(session.workspace, port) as serving, suppress(KeyboardInterrupt):
        number = serving.url.rpartition(":")[2]
        tunnel = f"ssh -N -L {number}:127.0.0.1:{number} {getpass.getuser()}@{socket.gethostname()}"
        access = {name: value for name, value in vars(serving).items() if name != "server"}
        session.show(access | {"tunnel": tunnel}, views.access)
        serving.server.wait()


@command(review, distributed=True)
def push(
    session: Session,
    attributes: Annotated[
        list[str] | None,
        Argument(
            metavar="ATTRIBUTE",
            help="Such as thick_eyebrows. Several are asked of the same faces.",
        ),
    ] = None,
    every: Annotated[bool, Option("--all", help="Push every attribute.")] = False,
    faces: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            exists=True,
            help="Only these: ids, files or URLs, one a line or in a table.",
        ),
    ] = None,
    disputes: Annotated[
        bool, Option("--disputes", help="Only the disputes. Default: those of every attribute.")
    ] = False,
    limit: Annotated[
        int | None,
        Option(
            metavar="FACES",
            help="For each attribute. Default: 240, or all of --faces or --disputes.",
        ),
    ] = None,
    form: Annotated[
        str, Option(metavar="NAME", help="grid (up to 12 faces a screen) or face (one).")
    ] = "grid",
    overlap: Annotated[
        float | None,
        Option(
            metavar="SHARE", help="Screens that two people get. Default: 0.2 if there are several."
        ),
    ] = None,
) -> None:
    """Pull, and then send the most useful faces for review."""
    if (every and attributes) or not (every or attributes or disputes):
        raise CurateError("Give either attributes, such as thick_eyebrows, or --all.")
    batches = curate.push(
        session.workspace,
        attributes or None,
        faces=faces,
        disputes=disputes,
        limit=limit,
        form=form,
        overlap=overlap,
    )
    session.show(batches, views.batches)
    views.push_notes(batches)


@command(review)
def pull(session: Session) -> None:
    """Fetch the answers, and update the labels."""
    session.show(curate.pull(session.workspace), views.pulled)


@command(review)
def status(session: Session) -> None:
    """Show progress, agreement, query precision and removals."""
    session.show(curate.review_status(session.workspace), views.status)


@command(review)
def exclude(
    session: Session,
    annotator: Annotated[str, Argument(help="Their e-mail address.")],
    undo: Annotated[bool, Option("--undo", help="Count their answers again.")] = False,
) -> None:
    """Set one annotator's answers aside."""
    curate.exclude(session.workspace, annotator, excluded=not undo)
    message = f"The answers of {annotator} {'count again' if undo else 'are set aside'}."
    session.confirm(message, annotator=annotator, excluded=not undo)
