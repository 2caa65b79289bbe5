"""Commands that build and show the corpus."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import curate
from curate.cli import corpus_views as views
from curate.cli import filters
from curate.cli.session import DryRunOption, Session, command, group
from curate.cli.text import say

app = group()

ByFolderOption = Annotated[
    str | None,
    Option(metavar="KIND", help="Each folder's name is an `attribute`, or a `subject`."),
]
LabelsOption = Annotated[
    list[Path] | None,
    Option(metavar="TABLE", help="Labels in CSV, xlsx, Parquet or JSON. Repeatable."),
]
ColumnOption = Annotated[
    list[str] | None,
    Option(
        metavar="ROLE=HEADING",
        help="What a table's column is: `file`, `age`, `subject`, an attribute and so on, or "
        "`ignore`. Repeatable.",
    ),
]
NamesOption = Annotated[
    str | None,
    Option(metavar="PATTERN", help="Read roles from file names, as in '{age}_{gender}_{}_{}'."),
]
AdultsOption = Annotated[
    bool,
    Option(
        "--adults",
        help="You vouch that these are photos of adults, so none is held for its looks.",
    ),
]


@command(app)
def demo(session: Session) -> None:
    """Run the whole chain offline, on packaged faces.

    It works in ./curate-demo, unless --workspace names another folder.
    """
    session.show(curate.demo(session.root or "curate-demo", progress=session.progress), views.demo)


@command(app, distributed=True)
def add(
    session: Session,
    paths: Annotated[
        list[str] | None,
        Argument(help="Photos, folders, archives, shards, URLs, lists or exports."),
    ] = None,
    attribute: Annotated[
        str | None,
        Option(metavar="NAME", help="All of them have this attribute. With NAME=no, none has."),
    ] = None,
    by_folder: ByFolderOption = None,
    labels: LabelsOption = None,
    column: ColumnOption = None,
    names: NamesOption = None,
    licence: Annotated[
        str | None,
        Option(
            "--licence", "--license", metavar="TERMS", help="Such as CC-BY-4.0. Export needs one."
        ),
    ] = None,
    creator: Annotated[str | None, Option(metavar="NAME", help="Whom an export credits.")] = None,
    adults: AdultsOption = False,
    dry_run: DryRunOption = False,
) -> None:
    """Read, filter and deduplicate your own files."""
    result: Any = curate.add(
        session.workspace,
        paths or (),
        attribute=attribute,
        labels=labels or (),
        licence=licence,
        creator=creator,
        by_folder=by_folder,
        column=column or (),
        names=names,
        adults=adults,
        dry_run=dry_run,
    )
    session.show(result, views.preview if dry_run else views.added)
    views.reading_warnings(result)
    if not dry_run:
        views.add_warnings(result)


@command(app)
def status(session: Session) -> None:
    """Show the funnel, the labels and the next step."""
    session.show(curate.status(session.workspace), views.status)


@command(app, "list")
def list_records(
    session: Session,
    status: Annotated[
        str | None,
        Option("--status", metavar="STATUS", help="kept, duplicate, held, rejected or failed."),
    ] = None,
    attribute: filters.Attribute = None,
    value: filters.Value = None,
    origin: filters.Origin = None,
    reason: Annotated[
        str | None, Option(metavar="TEXT", help="With this in the reason, such as blurred.")
    ] = None,
    source: filters.Source = None,
    subject: filters.Subject = None,
    split: filters.Split = None,
    predicted: filters.Predicted = None,
) -> None:
    """List one record for each path or URL."""
    records = curate.list_records(
        session.workspace,
        status,
        attribute=attribute,
        value=value,
        origin=origin,
        reason=reason,
        source=source,
        subject=subject,
        split=split,
        predicted=predicted,
    )
    session.show(records, views.records)
    if not session.workspace.database.exists():
        say(f"There is no workspace at {session.workspace.root} yet.", sys.stderr)


@command(app, "filter")
def decide_again(session: Session, dry_run: DryRunOption = False) -> None:
    """Decide again under curate.toml's quality limits."""
    session.show(curate.redecide(session.workspace, dry_run=dry_run), views.redecision)


@command(app)
def dedup(session: Session, dry_run: DryRunOption = False) -> None:
    """Decide again under curate.toml's duplicate threshold."""
    decide_again(session, dry_run)


@command(app, distributed=True)
def remeasure(session: Session) -> None:
    """Find the faces again, with the configured or the default finder.

    Every label, answer, decision and split stays.
    """
    session.show(curate.remeasure(session.workspace), views.remeasured)


@command(app)
def check(
    session: Session,
    repair: Annotated[
        bool, Option("--repair", help="Restore what your files and the pictures' URLs allow.")
    ] = False,
) -> None:
    """Find damage in the workspace.

    It exits with 1 while any is left.
    """
    checked = curate.check(session.workspace, repair=repair)
    session.show(checked, views.checked)
    if checked.problems:
        raise Exit(1)


@command(app)
def report(session: Session) -> None:
    """Write report.html into the workspace."""
    path = curate.report(session.workspace)
    session.confirm(f"Open {path}", report=str(path))
