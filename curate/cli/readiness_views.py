"""The table of attributes that `status` prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

from curate.cli.text import say, table
from curate.common.formatting import count, percent

if TYPE_CHECKING:
    from curate.corpus.readiness import Readiness
    from curate.corpus.status import Status


def attribute_table(result: Status) -> None:
    from curate.corpus.readiness import USABLE

    has_disputes = any(counts.disputed for counts in result.labels.values())
    header = "Attribute", "Yes", "No", "Unknown", "Reviewed", *["Disputed"] * has_disputes
    rows = (
        (
            *(name, c.yes, c.no, c.unknown, c.reviewed, *[c.disputed] * has_disputes),
            _model(result.readiness[name]),
            result.readiness[name].next or "",
        )
        for name, c in result.labels.items()
    )
    table((*header, "Model", "Next"), rows)
    if any(own.stage == "needs labels" for own in result.readiness.values()):
        say("The labels needed include the fifth that is held out for testing.")
    if any(own.stage == "weak" for own in result.readiness.values()):
        say(USABLE)
    if result.kept and any(own.next for own in result.readiness.values()):
        say("To answer by yourself, with a live figure: `curate browse --teach ATTRIBUTE`.")


def _model(readiness: Readiness) -> str:
    if readiness.stage == "needs labels":
        lacking = (readiness.needs_yes, "yes"), (readiness.needs_no, "no")
        return "needs " + ", ".join(f"{number} {answer}" for number, answer in lacking if number)
    parts = [readiness.stage]
    if readiness.balanced_accuracy is not None:
        parts.append(percent(readiness.balanced_accuracy))
    if readiness.precision is not None:
        parts.append(f"precision {readiness.precision:.0%}")
    if readiness.needs_tests:
        parts.append(f"needs about {count(readiness.needs_tests, 'test answer')}")
    elif readiness.levelled and readiness.stage == "weak":
        parts.append("more answers will not help")
    return ", ".join(parts)
