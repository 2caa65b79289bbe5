"""How the corpus commands print their results."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from curate.cli import matching_views, model_views
from curate.cli.text import say, some_lines, table
from curate.common.formatting import count, percent

if TYPE_CHECKING:
    from curate.corpus.decisions import Redecision
    from curate.corpus.records import Funnel, Record
    from curate.corpus.status import Status
    from curate.ingest.add import Added
    from curate.ingest.crawl import Crawled, Plan
    from curate.workflows.demo import Demo


def funnel(result: Funnel) -> None:
    say(
        f"{count(result.sources, 'source')}: {result.kept:,} kept, {result.duplicate:,} duplicate, "
        f"{result.rejected:,} rejected, {result.failed:,} failed"
    )
    width = len(f"{max(result.reasons.values(), default=0):,}")
    for cause, number in result.reasons.items():
        say(f"  {number:{width},} {cause}")


def added(result: Added) -> None:
    funnel(result)
    if result.forgotten:
        say(f"{count(result.forgotten, 'source')} left out: forgotten earlier.")
    if result.new < result.sources:
        say(f"{result.new:,} had to be read now.")


def table_problems(result: Added) -> None:
    if result.problems:
        say("Not used from the tables:", sys.stderr)
        some_lines([f"{p.table}, line {p.line}: {p.message}" for p in result.problems], sys.stderr)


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


def status(result: Status) -> None:
    say(f"Workspace {result.workspace}")
    funnel(result)
    if result.kept:
        say()
        table(
            ("Attribute", "Yes", "No", "Unknown", "Reviewed", "Disputed", "Model"),
            (
                (
                    name,
                    c.yes,
                    c.no,
                    c.unknown,
                    c.reviewed,
                    c.disputed,
                    "trained" * (name in result.trained),
                )
                for name, c in result.labels.items()
            ),
        )
    say()
    if result.out_for_review:
        say(f"{count(result.out_for_review, 'face')} out for review.")
    if result.stale:
        say(f"Stale, since they learnt from something now forgotten: {', '.join(result.stale)}.")
    say(f"Next: {result.next}")


def records(result: list[Record]) -> None:
    def about(record: Record) -> str:
        if record.duplicate_of:
            return f"of {record.duplicate_of}"
        return record.reason or ", ".join(name for name, value in record.labels.items() if value)

    table(
        ("Id", "Status", "Labels or reason", "Source"),
        ((r.id, r.status, about(r), r.source) for r in result),
    )
    if not result:
        say("There are no such records.")


def redecision(result: Redecision) -> None:
    verb = "changed" if result.applied else "would change"
    say(f"{count(len(result.changes), 'record')} {verb}.")
    some_lines(
        [
            f"{c.before} -> {c.after}: {c.source}" + (f" ({c.reason})" if c.reason else "")
            for c in result.changes
        ]
    )
    say(", ".join(f"{number:,} {name}" for name, number in result.counts.items()))


def demo(result: Demo) -> None:
    say("1. Curating 20 people's ORL faces (AT&T Laboratories Cambridge), with planted bad files")
    funnel(result.added)
    say()
    say("2. Attribute models, from model-labelled faces. So few held-out faces prove little.")
    model_views.accuracies(result.training)
    say()
    say("3. Identifying 20 other people, whom no model was trained on, from one photo each")
    matching_views.method_table(result.evaluation)
    say()
    say(f"Open {result.report} to see it all.")


def _claims(claims: dict[str, bool]) -> str:
    return ", ".join("not " * (not value) + name for name, value in claims.items()) or "nothing"
