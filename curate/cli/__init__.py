"""The `curate` command. Each subcommand is a call into the Python API, and a view of its result."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from curate.cli import (
    browse,
    corpus,
    crawl,
    decisions,
    erasure,
    inspection,
    matching,
    models,
    rank,
    release,
    review,
)
from curate.cli.session import JsonOption, SchedulerOption, Session, WorkspaceOption, group

app = group("From a keyword to a reviewed attribute corpus and a measured periocular matcher.")
for part in (
    *(crawl, corpus, inspection, decisions, browse, rank),
    *(review, models, matching, release, erasure),
):
    app.add_typer(part.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"curate {version('periocular-curate')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
    scheduler: SchedulerOption = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    context.obj = Session(workspace, as_json, scheduler)


def main() -> None:
    # Windows would write a redirected stream in a code page that lacks most letters.
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    app(prog_name="curate")
