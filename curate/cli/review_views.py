"""How the review commands print their results."""

from __future__ import annotations

import sys
from itertools import groupby
from typing import TYPE_CHECKING

from curate.cli.corpus_views import removals
from curate.cli.text import held, left_behind, say, table
from curate.common.formatting import count, percent

if TYPE_CHECKING:
    from curate.review.status import Annotator, ReviewStatus
    from curate.workflows.pull import Pulled
    from curate.workflows.push import Pushed


def access(result: dict[str, str]) -> None:
    say(f"Label Studio is running at {result['url']}")
    say(f"  Log in as:                      {result['email']}")
    say(f"  Password:                       {result['password']}")
    say(f"  Invite annotators with:         {result['invite']}")
    say(f"  On another machine, first run:  {result['tunnel']}")
    say("Run `curate review push ATTRIBUTE` in another terminal. Ctrl-C stops the server.")


def batches(result: Pushed) -> None:
    for url, together in groupby(result, lambda batch: batch.url):
        for batch in together:
            verb = "finished an interrupted push of" if batch.resumed else "sent"
            extent = f"{count(batch.faces, 'face')} on {count(batch.tasks, 'screen')}"
            testing = f", {batch.drawn:,} drawn for testing" * bool(batch.drawn)
            second = ", for a second opinion from someone new" * batch.second_opinion
            say(f"{batch.attribute}: {verb} {extent}{testing}{second}.")
        say(f"  {url}")
    if result:
        say('Annotators open a link, and press "Label All Tasks".')
    else:
        say("Nothing to send: no such face is left that annotators could be asked about.")


def push_notes(result: Pushed) -> None:
    held(result.held, file=sys.stderr)
    for name, reasons in result.left_out.items():
        each = ", ".join(f"{number:,} {reason}" for reason, number in reasons.items())
        say(f"{name}: left out of your list: {each}.", sys.stderr)
    for name, number in result.to_settle.items():
        say(_to_settle(name, number), sys.stderr)
    for server in result.unreached:
        say(f"Warning: {server} was out of reach, so its latest answers are unknown.", sys.stderr)


def _to_settle(name: str, number: int) -> str:
    return (
        f"{name}: no annotator is left to ask about {count(number, 'dispute')}. Settle "
        f"{'it' if number == 1 else 'them'} in `curate browse`, with the filter Disputed."
    )


def pulled(result: Pulled) -> None:
    changes = f"{result.changed:,} new or changed, {result.withdrawn:,} withdrawn"
    say(f"{count(result.answers, 'answer')}: {changes}.")
    uncounted = {"skip": result.skipped, "invalid submission": result.invalid}
    if said := [count(number, kind) for kind, number in uncounted.items() if number]:
        say(f"Not counted: {' and '.join(said)}.")
    removals(result.removals)
    left_behind(result.left_behind)


def status(result: ReviewStatus) -> None:
    if not result.attributes:
        say("Nothing has been sent for review. Run `curate review push ATTRIBUTE`.")
    table(
        ("Attribute", "Answered", "Waiting", "Disputed", "Overlap", "Alpha", "Seconds an answer"),
        (
            (name, p.answered, p.waiting, p.disputed, p.overlap, p.alpha, p.seconds_a_face)
            for name, p in result.attributes.items()
        ),
    )
    for name, progress in result.attributes.items():
        if progress.second_answers:
            faces = count(progress.second_answers, "face")
            say(f"{name}: a second annotator still has to answer {faces}.")
        if progress.to_settle:
            say(_to_settle(name, progress.to_settle))
    if result.annotators:
        say()
    table(
        ("Annotator", "Answers", "Seconds an answer", "Agreement", ""),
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
