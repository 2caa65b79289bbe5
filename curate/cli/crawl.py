"""The command that gets faces from the web."""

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
