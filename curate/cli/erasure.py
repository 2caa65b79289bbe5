"""Commands that erase for good, or decide not to."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import curate
from curate.cli.decisions import decided
from curate.cli.review import review
from curate.cli.session import DryRunOption, Session, YesOption, ask_first, command, group
from curate.cli.text import left_behind, say, some_lines
from curate.common.formatting import count

if TYPE_CHECKING:
    from curate.erasure.delete import Erased

app = group()

MarkedArgument = Annotated[
    list[str] | None, Argument(help="Record ids, files or URLs. Default: every face that waits.")
]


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
    yes: YesOption = False,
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
    _run(session, erase, yes, dry_run)


@command(review, "erase")
def erase_marked(
    session: Session,
    targets: MarkedArgument = None,
    yes: YesOption = False,
    dry_run: DryRunOption = False,
) -> None:
    """Erase the faces that annotators marked for removal, for good."""
    _run(session, partial(curate.erase_marked, session.workspace, targets or ()), yes, dry_run)


@command(review)
def restore(session: Session, targets: MarkedArgument = None) -> None:
    """Put the faces that annotators marked for removal back in use."""
    session.show(curate.restore_marked(session.workspace, targets or ()), decided)


def _run(session: Session, erase: Callable[..., "Erased"], yes: bool, dry_run: bool) -> None:
    if yes or dry_run:
        result = erase(dry_run=dry_run)
    else:
        session.workspace.require_workspace()
        with session.workspace.writing():  # So that no job adds to it while the user reads.
            shown = erase(dry_run=True)
            say(f"This erases {_extent(shown)}:", sys.stderr)
            some_lines(shown.sources, sys.stderr, most=len(shown.sources))
            ask_first("It cannot be undone.")
            result = erase()
    session.show(result, partial(_erased, dry_run))


def _extent(result: "Erased") -> str:
    templates = [count(result.templates, "template")] * bool(result.templates)
    runs = [f"scores in {count(result.runs, 'run')}"] * bool(result.runs)
    return " and ".join([count(len(result.sources), "record"), *templates, *runs])


def _erased(dry_run: bool, result: "Erased") -> None:
    if result.sources or result.templates or result.runs:
        say(f"{'Would erase' if dry_run else 'Erased'} {_extent(result)}.")
        some_lines(result.sources, most=len(result.sources) if dry_run else 10)
    else:
        say("The workspace holds no record, template or score of it now.")
    if result.stale:
        say(f"Stale until trained again: {', '.join(result.stale)}.")
    left_behind(result.left_behind)
    for kind, names in ("subject", result.similar_subjects), ("creator", result.similar_creators):
        for name in names:
            say(
                f"Warning: the {kind} {name!r} exists too, and stays. If that is the same person, "
                "forget that name as well."
            )
    if result.maybe_missed:
        say(
            "Warning: these have no subject, and stay, but lie beside the subject's photos or in a "
            "folder of that name. Forget any that show the same person:"
        )
        some_lines(result.maybe_missed)
