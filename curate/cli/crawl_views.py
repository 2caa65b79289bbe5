"""How `crawl` prints its results."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from curate.cli.corpus_views import funnel
from curate.cli.text import say, table
from curate.common.formatting import count, percent

if TYPE_CHECKING:
    from curate.ingest.crawl import Crawled, Plan


def plan(result: Plan) -> None:
    say(f"Would keep up to {count(result.limit, 'face')}, from {' and '.join(result.providers)}:")
    table(("Query", "Claims"), ((query, _claims(c)) for query, c in result.queries.items()))


def unlabelled_notice(result: Plan) -> None:
    if not any(result.queries.values()):
        cause = "The query matches no attribute, so its faces are added unlabelled."
        say(f"{cause} --attribute names one.", sys.stderr)


def crawled(result: Crawled) -> None:
    table(
        ("Query", "Claims", "Tried", "Kept", "Yield"),
        (
            (
                y.query,
                _claims(y.claims),
                y.tried,
                y.kept,
                percent(y.kept / y.tried if y.tried else None),
            )
            for y in result.yields
        ),
    )
    say()
    funnel(result)
    say(f"{result.downloaded:,} tried in this run.")


def provider_errors(result: Crawled) -> None:
    for provider, error in result.errors.items():
        say(
            f"{'Error' if result.all_failed else 'Warning'}: {provider} stopped: {error}",
            sys.stderr,
        )


def _claims(claims: dict[str, bool]) -> str:
    return ", ".join("not " * (not value) + name for name, value in claims.items()) or "nothing"
