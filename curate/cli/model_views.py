"""How the attribute commands print their results."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from curate.cli.text import say, table
from curate.common.formatting import count, percent

if TYPE_CHECKING:
    from curate.classifiers.describe import Audit, Description
    from curate.classifiers.train import TrainedAttribute, Training
    from curate.workspace import Workspace

_MOST_SUSPECTS = 10


def accuracies(result: Training) -> None:
    def row(name: str, trained: TrainedAttribute) -> tuple:
        learnt, a = (name, trained.positives, trained.negatives), trained.accuracy
        if a is None:
            return *learnt, None, None, None, None, None, "too few held-out labels"
        against = "against keywords only" if trained.basis == "keywords" else ""
        scores = percent(a.balanced_accuracy), percent(a.interval), a.auc, a.average_precision
        return *learnt, *scores, a.positives + a.negatives, against

    header = (
        "Attribute",
        "Yes",
        "No",
        "Balanced accuracy",
        "95% interval",
        "AUC",
        "AP",
        "Held out",
        "",
    )
    table(header, (row(*entry) for entry in result.attributes.items()))


def training(result: Training) -> None:
    accuracies(result)
    if result.skipped:
        say()
        say("Skipped:")
        for name, why in result.skipped.items():
            say(f"  {name}: {why}")
    say()
    if errors := sum(trained.likely_errors for trained in result.attributes.values()):
        say(f"{count(errors, 'label')} may be wrong: see `curate audit`.")
    say(f"Model card, with figures by group: {result.card}")


def descriptions(result: list[Description]) -> None:
    for description in result:
        ranked = sorted(description.scores.items(), key=lambda entry: -entry[1])
        scores = ", ".join(f"{name} {score:+.2f}" for name, score in ranked)
        say(description.source)
        say(f"  {description.reason or scores}")


def audit(result: Audit) -> None:
    table(("Attribute", "Likely errors"), result.counts.items())
    for name, number in result.counts.items():
        if worst := [s for s in result.suspects if s.attribute == name][:_MOST_SUSPECTS]:
            say()
            say(f"{name}: the worst {len(worst)} of {number:,}")
            rows = ((s.id, "yes" if s.label else "no", s.origin, s.score, s.source) for s in worst)
            table(("Id", "Label", "Origin", "Score", "Source"), rows)
    if any(result.counts.values()):
        say()
        say("`curate review push ATTRIBUTE` sends these for review, and --json lists them all.")


def stale_notice(workspace: Workspace, model: str) -> None:
    from curate.corpus.staleness import RETRAIN, stale_models

    if model in stale_models(workspace):
        cause = "this model is stale, since it learnt from something now forgotten"
        say(f"Warning: {cause}. Run `{RETRAIN[model]}`.", sys.stderr)
