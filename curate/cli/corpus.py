"""Commands that build and show the corpus."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import curate
from curate.cli import corpus_views as views
from curate.cli.session import DryRunOption, Session, command, group
from data_manifests.errors import CurateError

app = group()

AttributeOption = Annotated[
    str | None, Option(metavar="NAME", help="Claim that these faces have this attribute.")
]


@command(app)
def demo(session: Session) -> None:
    """Run the whole chain offline, on packaged faces.

    It works in ./curate-demo, unless --workspace names another folder.
    """
    session.show(curate.demo(session.root or "curate-demo", progress=session.progress), views.demo)


@command(app, distributed=True)
def crawl(
    session: Session,
    query: Annotated[str | None, Argument(help='Such as "thick eyebrows".')] = None,
    every: Annotated[
        bool, Option("--all", help="Use the packaged queries of every attribute.")
    ] = False,
    attribute: AttributeOption = None,
    limit: Annotated[
        int | None,
        Option(metavar="N", help="Kept faces in all. Default: 200, or 40,000 with --all."),
    ] = None,
    provider: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="commons, openverse (the defaults), flickr, searxng. Repeatable."
        ),
    ] = None,
    allow_unlicensed: Annotated[
        bool, Option("--allow-unlicensed", help="Keep results that have no open licence.")
    ] = False,
    dry_run: DryRunOption = False,
) -> None:
    """Search, download, filter and deduplicate.

    Run it again to go on where it stopped.
    """
    if every == (query is not None):
        raise CurateError('Give either a query, such as "thick eyebrows", or --all.')
    plan = curate.plan_crawl(
        session.workspace,
        query,
        attribute=attribute,
        limit=limit,
        providers=provider or (),
        allow_unlicensed=allow_unlicensed,
    )
    if dry_run:
        session.show(plan, views.plan)
        return
    views.unlabelled_notice(plan)
    crawled = curate.crawl(session.workspace, plan)
    session.show(crawled, views.crawled)
    views.provider_errors(crawled)
    if crawled.all_failed:
        raise typer.Exit(1)


@command(app, distributed=True)
def add(
    session: Session,
    paths: Annotated[
        list[str], Argument(help="Photos, folders, URLs, lists of URLs or manifests.")
    ],
    attribute: AttributeOption = None,
    labels: Annotated[
        list[Path] | None, Option(metavar="TABLE", help="A CSV, TSV or xlsx of labels. Repeatable.")
    ] = None,
    licence: Annotated[
        str | None,
        Option(
            "--licence", "--license", metavar="TERMS", help="Such as CC-BY-4.0. Export needs one."
        ),
    ] = None,
    creator: Annotated[str | None, Option(metavar="NAME", help="Whom an export credits.")] = None,
) -> None:
    """Read, filter and deduplicate your own files."""
    added = curate.add(
        session.workspace,
        paths,
        attribute=attribute,
        labels=labels or (),
        licence=licence,
        creator=creator,
    )
    session.show(added, views.added)
    views.table_problems(added)


@command(app)
def status(session: Session) -> None:
    """Show the funnel, the labels and the next step."""
    session.show(curate.status(session.workspace), views.status)


@command(app, "list")
def list_records(
    session: Session,
    status: Annotated[
        str | None,
        Option("--status", metavar="STATUS", help="kept, duplicate, rejected or failed."),
    ] = None,
) -> None:
    """List one record for each path or URL."""
    session.show(curate.list_records(session.workspace, status), views.records)


@command(app)
def label(
    session: Session,
    record: Annotated[str, Argument(metavar="ID", help="From `curate list`, or its first six.")],
    attribute: Annotated[str, Argument(help="Such as thick_eyebrows.")],
    value: Annotated[str, Argument(help="yes, no or unknown.")],
) -> None:
    """Correct one label. It outranks all others."""
    answers = {"yes": True, "no": False, "unknown": None}
    if value.lower() not in answers:
        raise CurateError(f"A label is yes, no or unknown, not {value!r}.")
    curate.label(session.workspace, record, attribute, answers[value.lower()])
    message = f"{record}: {attribute} is now {value.lower()}."
    session.confirm(message, id=record, attribute=attribute, value=answers[value.lower()])


@command(app, "filter")
def decide_again(session: Session, dry_run: DryRunOption = False) -> None:
    """Decide again under curate.toml's quality limits."""
    session.show(curate.redecide(session.workspace, dry_run=dry_run), views.redecision)


@command(app)
def dedup(session: Session, dry_run: DryRunOption = False) -> None:
    """Decide again under curate.toml's duplicate threshold."""
    decide_again(session, dry_run)
