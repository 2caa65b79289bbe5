"""The table of attributes that `status` prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

from curate.cli.text import say, table
from curate.common.formatting import percent

if TYPE_CHECKING:
    from curate.corpus.readiness import Readiness
    from curate.corpus.status import Status


def attribute_table(result: Status) -> None:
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


def _model(readiness: Readiness) -> str:
    if readiness.stage == "needs labels":
        lacking = (readiness.needs_yes, "yes"), (readiness.needs_no, "no")
        return "needs " + ", ".join(f"{number} {answer}" for number, answer in lacking if number)
    if readiness.balanced_accuracy is None:
        return readiness.stage
    return f"{readiness.stage}, {percent(readiness.balanced_accuracy)}"
