"""Commands that show, release and erase."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import curate
from curate.cli.review_views import left_behind
from curate.cli.session import DryRunOption, Session, command, group
from curate.cli.text import say, some_lines
from curate.common.formatting import count
from data_manifests.errors import CurateError

if TYPE_CHECKING:
    from curate.erasure.delete import Erased
    from curate.release.export import Exported

app = group()


@command(app)
def report(session: Session) -> None:
    """Write report.html into the workspace."""
    path = curate.report(session.workspace)
    session.confirm(f"Open {path}", report=str(path))


@command(app)
def export(
    session: Session,
    folder: Annotated[Path, Argument(help="A new or empty folder.")] = Path("curate-export"),
    name: Annotated[
        str, Option(metavar="TEXT", help="The dataset's name.")
    ] = "periocular-attributes",
    publisher: Annotated[str, Option(metavar="TEXT", help="Who releases it.")] = "Not stated",
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Where it will be published.")
    ] = None,
    with_ethnicity: Annotated[
        bool, Option("--with-ethnicity", help="Include ethnicity and other sensitive labels.")
    ] = False,
) -> None:
    """Write a dataset release and its manifest."""
    exported = curate.export(
        session.workspace,
        folder,
        name=name,
        publisher=publisher,
        url=url,
        with_ethnicity=with_ethnicity,
    )
    session.show(exported, _exported)


@command(app)
def forget(
    session: Session,
    targets: Annotated[list[str] | None, Argument(help="Record ids, URLs or files.")] = None,
    creator: Annotated[
        list[str] | None, Option(metavar="NAME", help="All of this creator's pictures. Repeatable.")
    ] = None,
    subject: Annotated[
        list[str] | None, Option(metavar="NAME", help="A participant who withdraws. Repeatable.")
    ] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    dry_run: DryRunOption = False,
) -> None:
    """Erase pictures or a subject, for good.

    Your own files are not touched.
    """
    erase = partial(
        curate.forget,
        session.workspace,
        targets or (),
        creators=creator or (),
        subjects=subject or (),
    )
    if dry_run:
        session.show(erase(dry_run=True), partial(_erased, "Would erase"))
        return
    if not yes:
        question = f"This erases {_extent(erase(dry_run=True))}, and cannot be undone."
        if not sys.stdin.isatty():
            raise CurateError(f"{question} Add --yes to go ahead.")
        typer.confirm(f"{question} Go ahead?", abort=True, err=True)
    session.show(erase(), partial(_erased, "Erased"))


def _exported(result: "Exported") -> None:
    say(
        f"Wrote {count(result.faces, 'face')} to {result.folder}, {result.images:,} with a picture."
    )
    for reason, number in result.withheld.items():
        say(f"  No picture for {number:,}: {reason}.")
    say("Before you publish, fill in the last section of its README.md.")


def _extent(result: "Erased") -> str:
    return (
        f"{count(len(result.sources), 'record')}, {count(result.templates, 'template')} "
        f"and scores in {count(result.runs, 'run')}"
    )


def _erased(verb: str, result: "Erased") -> None:
    say(f"{verb} {_extent(result)}.")
    some_lines(result.sources)
    if result.stale:
        say(f"Stale until trained again: {', '.join(result.stale)}.")
    left_behind(result.left_behind)
