"""Commands by which the user overrules the corpus, and takes that back."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import curate
from curate.cli.corpus_views import table_problems
from curate.cli.session import Session, YesOption, ask_first, command, group
from curate.cli.text import left_behind, left_out, say, table
from data_manifests.errors import CurateError

if TYPE_CHECKING:
    from curate.corpus.steps import Decided
    from curate.workflows.history import Step, Undone

app = group()

TargetsArgument = Annotated[list[str], Argument(help="Record ids, files, folders or URLs.")]


@command(app)
def keep(session: Session, targets: TargetsArgument) -> None:
    """Overrule a rejection, or part a duplicate from its group."""
    session.show(curate.keep(session.workspace, targets), decided)


@command(app)
def exclude(session: Session, targets: TargetsArgument) -> None:
    """Set faces aside, reversibly."""
    session.show(curate.exclude_faces(session.workspace, targets), decided)


@command(app)
def remove(session: Session, targets: TargetsArgument, yes: YesOption = False) -> None:
    """Take sources out, as if they had never been added.

    They can be added again. Your own files are not touched.
    """
    from curate.common.formatting import count
    from curate.corpus.targets import find_records

    if not yes:
        sources = count(len(find_records(session.workspace, targets)), "source")
        ask_first(f"This takes out {sources}, with their labels.")
    session.show(curate.remove(session.workspace, targets), decided)


@command(app)
def label(
    session: Session,
    target: Annotated[
        str | None, Argument(help="A record's id, a file, a folder or a URL.")
    ] = None,
    attribute: Annotated[str | None, Argument(help="Such as thick_eyebrows.")] = None,
    value: Annotated[str | None, Argument(help="yes, no or unknown.")] = None,
    table_file: Annotated[
        Path | None, Option("--table", metavar="TABLE", help="Many corrections, as a label table.")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=HEADING", help="What a column of the table is, as for `add`."),
    ] = None,
) -> None:
    """Correct labels. A correction outranks all others."""
    from curate.corpus.label import answer_in

    if table_file and not target:
        labelled = curate.label_table(session.workspace, table_file, column=column or ())
        session.show(labelled, decided)
        table_problems(labelled.problems)
        return
    if table_file or not (target and attribute and value):
        raise CurateError("Give either a target, an attribute and a value, or --table.")
    result = curate.label(session.workspace, target, attribute, value)
    facts = {"id": target, "attribute": attribute, "value": answer_in(value)}
    session.show(facts | vars(result), lambda _: decided(result))


@command(app)
def history(session: Session) -> None:
    """List your decisions, newest first."""
    session.show(curate.history(session.workspace), _steps)


@command(app)
def undo(
    session: Session,
    step: Annotated[
        int | None, Argument(help="From `curate history`. Default: the latest.")
    ] = None,
) -> None:
    """Take back one decision."""
    session.show(curate.undo(session.workspace, step), _undone)


def decided(result: "Decided") -> None:
    say(f"Step {result.step}: {result.summary}. `curate undo` takes it back.")
    left_out(result.skipped, sys.stderr)


def _steps(steps: list["Step"]) -> None:
    table(
        ("Step", "Time (UTC)", "Command", "What", ""),
        (
            (s.id, s.made_at[:16].replace("T", " "), s.command, s.summary, "undone" * s.undone)
            for s in steps
        ),
    )
    if not steps:
        say("You have made no decision yet.")


def _undone(step: "Undone") -> None:
    say(f"Undid step {step.id} ({step.command}): {step.summary}.")
    if step.command == "add":
        say("Its pictures stay. `curate remove FOLDER` takes those out.")
    left_behind(step.left_behind)
