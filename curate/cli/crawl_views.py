"""How `crawl` prints its results."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, TextIO

from curate.cli.corpus_views import funnel
from curate.cli.text import held, left_behind, say, table
from curate.common.formatting import count, percent

if TYPE_CHECKING:
    from curate.ingest.crawl import Crawled, Plan
    from curate.ingest.fill import Fill

_PICKED_BY = {
    "model": "its model",
    "measure": "its built-in measure",
    "boxes": "Open Images' own boxes",
}


def plan(result: Plan) -> None:
    say(f"Would keep up to {count(result.limit, 'face')}, from {', '.join(result.providers)}:")
    table(("Query", "Claims"), ((query, _claims(c)) for query, c in result.queries.items()))
    say()
    notices(result)


def notices(result: Plan, file: TextIO | None = None) -> None:
    if not any(result.queries.values()):
        cause = "The query matches no attribute, so its faces are added unlabelled."
        say(f"{cause} --attribute names one.", file)
    if result.fill:
        say(f"Open Images fills what keywords leave of the limit, {_how(result.fill)}.", file)
    for notice in result.notices:
        say(notice, file)


def crawled(result: Crawled) -> None:
    if set(result.by_provider) != {"openimages"}:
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
        if left := [f"{y.query!r} at {provider}" for y in result.yields for provider in y.left]:
            say(
                f"Left early, for giving few usable faces: {', '.join(left)}. While the limit is "
                "not reached, the same command tries their next results."
            )
        say()
    table(("Provider", "Kept"), result.by_provider.items())
    say()
    funnel(result)
    filled = result.filled
    passed = f" {filled.passed_over:,} were passed over." if filled and filled.passed_over else ""
    say(f"{result.downloaded:,} tried in this run.{passed}")
    if filled and filled.drawn + filled.picked:
        say(
            f"From Open Images: {filled.picked:,} picked for their looks and {filled.drawn:,} "
            "drawn at random. They need labels: `curate review push` asks for them."
        )
    held(result.held)
    if filled and filled.exhausted:
        say("Open Images has no more pictures for this query.")


def warnings(result: Crawled) -> None:
    for provider, error in result.errors.items():
        say(
            f"{'Error' if result.all_failed else 'Warning'}: {provider} stopped: {error}",
            sys.stderr,
        )
    for host, minutes in result.refusing_hosts.items():
        say(f"Warning: {host} refuses downloads. Try again in {minutes:,} min.", sys.stderr)
    left_behind(result.left_behind, sys.stderr)


def _how(fill: Fill) -> str:
    if not fill.by:
        return "with random faces" + (f", since {fill.why_random}" if fill.why_random else "")
    return (
        f"with {fill.random_share:.0%} random faces and the rest picked for {fill.attribute} by "
        f"{_PICKED_BY[fill.by]}, the best 1 of up to {fill.screen} pictures (0.3 MB each)"
    )


def _claims(claims: dict[str, bool]) -> str:
    return ", ".join("not " * (not value) + name for name, value in claims.items()) or "nothing"
