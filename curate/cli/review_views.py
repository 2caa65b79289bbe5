"""How the review commands print their results."""

from __future__ import annotations

from typing import TYPE_CHECKING

from curate.cli.corpus_views import removals
from curate.cli.text import left_behind, say, table
from curate.common.formatting import count, percent

if TYPE_CHECKING:
    from curate.review.status import Annotator, ReviewStatus
    from curate.workflows.pull import Pulled
    from curate.workflows.push import Batch


def access(result: dict[str, str]) -> None:
    say(f"Label Studio is running at {result['url']}")
    say(f"  Log in as:                      {result['email']}")
    say(f"  Password:                       {result['password']}")
    say(f"  Invite annotators with:         {result['invite']}")
    say(f"  On another machine, first run:  {result['tunnel']}")
    say("Run `curate review push ATTRIBUTE` in another terminal. Ctrl-C stops the server.")


def batches(result: list[Batch]) -> None:
    for batch in result:
        verb = "finished an interrupted push of" if batch.resumed else "sent"
        extent = f"{count(batch.faces, 'face')} in {count(batch.tasks, 'task')}"
        say(f"{batch.attribute}: {verb} {extent}, {batch.drawn:,} drawn at random for testing.")
        say(f"  {batch.url}")
    if not result:
        say("Nothing to send: every kept face is answered, or out for review.")


def pulled(result: Pulled) -> None:
    changes = f"{result.changed:,} new or changed, {result.withdrawn:,} withdrawn"
    say(f"{count(result.answers, 'answer')}: {changes}.")
    if result.skipped or result.invalid:
        invalid = count(result.invalid, "invalid submission")
        say(f"Not counted: {count(result.skipped, 'skip')} and {invalid}.")
    removals(result.removals)
    left_behind(result.left_behind)


def status(result: ReviewStatus) -> None:
    if not result.attributes:
        say("Nothing has been sent for review. Run `curate review push ATTRIBUTE`.")
    table(
        ("Attribute", "Answered", "Waiting", "Disputed", "Overlap", "Alpha", "Seconds a face"),
        (
            (name, p.answered, p.waiting, p.disputed, p.overlap, p.alpha, p.seconds_a_face)
            for name, p in result.attributes.items()
        ),
    )
    if result.annotators:
        say()
    table(
        ("Annotator", "Answers", "Seconds a face", "Agreement", ""),
        (
            (name, a.answers, a.seconds_a_face, percent(a.agreement), _remark(a))
            for name, a in result.annotators.items()
        ),
    )
    if result.queries:
        say()
    table(
        ("Query", "Claims", "Reviewed", "Precision"),
        (
            (q.query, "not " * (not q.claim) + q.attribute, q.reviewed, percent(q.precision))
            for q in result.queries
        ),
    )
    if result.removals:
        say()
    removals(result.removals)


def _remark(annotator: Annotator) -> str:
    return "excluded" if annotator.excluded else "disagrees with the rest" * annotator.stands_out
