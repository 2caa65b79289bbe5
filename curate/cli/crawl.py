"""The command that gets faces from the web."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

import curate
from curate.cli import crawl_views as views
from curate.cli.session import DryRunOption, Session, command, group
from data_manifests.errors import CurateError

app = group()

AttributeOption = Annotated[
    str | None, Option(metavar="NAME", help="Claim that these faces have this attribute.")
]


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
            metavar="NAME",
            help="commons, openverse, openimages (the defaults), flickr, searxng. Repeatable.",
        ),
    ] = None,
    allow_unlicensed: Annotated[
        bool, Option("--allow-unlicensed", help="Keep results that have no open licence.")
    ] = False,
    screen: Annotated[
        int,
        Option(metavar="N", help="Look at N pictures of Open Images for each one that is picked."),
    ] = 10,
    dry_run: DryRunOption = False,
) -> None:
    """Search, download, filter and deduplicate.

    Keyword results come first, and Open Images fills the rest of the limit. Run it again to
    go on where it stopped.
    """
    if every == (query is not None):
        raise CurateError('Give either a query, such as "thick eyebrows", or --all.')
    from curate.ingest.crawl import NoLicencesError  # Slow to import, so not at start-up.

    try:
        plan = curate.plan_crawl(
            session.workspace,
            query,
            attribute=attribute,
            limit=limit,
            providers=provider or (),
            allow_unlicensed=allow_unlicensed,
            screen=screen,
        )
    except NoLicencesError as error:
        raise CurateError(f"{error} The option is --allow-unlicensed.") from error
    if dry_run:
        session.show(plan, views.plan)
        return
    views.notices(plan, sys.stderr)
    crawled = curate.crawl(session.workspace, plan)
    session.show(crawled, views.crawled)
    views.warnings(crawled)
    if crawled.all_failed:
        raise typer.Exit(1)
