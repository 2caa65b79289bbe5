"""How the attribute commands print their results."""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from curate.cli.text import say, table
from curate.common.formatting import count, percent, points

if TYPE_CHECKING:
    from attributes.accuracy import Difference
    from curate.classifiers.audit import Audit
    from curate.classifiers.compare import Comparison, ReducerComparison
    from curate.classifiers.describe import Description
    from curate.classifiers.models import ExportedModel, ModelRun
    from curate.classifiers.results import TrainedAttribute, Training
    from curate.workspace import Workspace

_MOST_SUSPECTS = 10
_ON_EMBEDDINGS = "It was trained on embeddings, so it cannot describe photos or be fused."


def accuracies(result: Training) -> None:
    def row(name: str, trained: TrainedAttribute) -> tuple:
        learnt, a = (name, trained.positives, trained.negatives), trained.accuracy
        if a is None:
            return *learnt, None, None, None, None, None, None, "not tested"
        against = "against keywords only" if trained.basis == "keywords" else ""
        scores = percent(a.balanced_accuracy), percent(a.interval), percent(a.precision)
        return *learnt, *scores, a.auc, a.average_precision, a.positives + a.negatives, against

    header = "Attribute", "Yes", "No", "Balanced accuracy", "95% interval", "Precision", "AUC", "AP"
    table((*header, "Held out", ""), (row(*entry) for entry in result.attributes.items()))


def training(result: Training) -> None:
    from curate.corpus.readiness import HOW_TO_TEST

    accuracies(result)
    # Most users work on a few attributes, and a line for each of the others would bury the table.
    unlabelled = [name for name, why in result.skipped.items() if why.startswith("0 yes and 0 no")]
    _skipped({name: why for name, why in result.skipped.items() if name not in unlabelled})
    say()
    if unlabelled:
        say(f"No labels to train on, for which see `curate status`: {', '.join(unlabelled)}.")
    if untested := [name for name, own in result.attributes.items() if own.basis != "verified"]:
        say(f"Not tested: {', '.join(untested)}. {HOW_TO_TEST}")
    say(f"Kept as run {result.run}, which is now the current one.")
    if result.features == "embeddings":
        say(_ON_EMBEDDINGS)
    if result.without_embedding:
        say(f"Left out {count(result.without_embedding, 'labelled face')} with no embedding.")
    if unchanged := len(result.attributes) - len(result.fitted):
        say(f"Took {count(unchanged, 'model')} with unchanged labels from earlier runs.")
    if errors := sum(trained.likely_errors for trained in result.attributes.values()):
        say(f"{count(errors, 'label')} may be wrong. `curate audit` lists those not confirmed.")
    say(f"Model card, with figures by group: {result.card}")
    _files(result.files)
    for server in result.unreached:
        say(f"Warning: {server} was out of reach. Answers given since the last pull are not used.")


def descriptions(result: list[Description]) -> None:
    faces = Counter(description.source for description in result)
    for description in result:
        ranked = sorted(description.scores.items(), key=lambda entry: -entry[1])
        place = f", the face at {description.box}" if faces[description.source] > 1 else ""
        say(f"{description.source}{place}")
        if description.reason:
            say(f"  {description.reason}")
        for word, side in ("present", True), ("absent", False):
            if own := [
                f"{n} {score:+.2f}" for n, score in ranked if description.present[n] == side
            ]:
                say(f"  {word}: {', '.join(own)}")


def written(path: Path, result: list[Description]) -> None:
    scored = [face for face in result if not face.reason]
    photos = len({face.source for face in scored})
    say(f"Wrote {path}, with scores of {count(len(scored), 'face')} in {count(photos, 'photo')}.")
    if unscored := len(result) - len(scored):
        say(f"Rows with no scores, whose `reason` says why: {unscored:,}.")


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
        say("Correct or confirm each under Likely errors in `curate browse`, or by `curate label`.")
        say("`curate review push ATTRIBUTE` sends them for review, and --json lists them all.")


def runs(result: list[ModelRun]) -> None:
    def row(run: ModelRun) -> tuple:
        notes = ["current"] * run.current + ["stale"] * run.stale
        notes += ["imported"] * (run.origin == "imported")
        settings = run.features, run.reducer, str(run.seed), run.finder
        data = run.fingerprint, run.faces, len(run.attributes), percent(run.balanced_accuracy)
        return str(run.run), run.date[:16].replace("T", " "), *settings, *data, ", ".join(notes)

    header = "Run", "Date (UTC)", "Features", "Reducer", "Seed", "Finder", "Data", "Faces"
    table((*header, "Attributes", "Mean accuracy", ""), map(row, result))
    if not result:
        say("There are no runs yet. Run `curate train-attributes`.")
    elif len({run.fingerprint for run in result}) > 1:
        say()
        say("Runs on other data were tested on other faces. `curate models compare` uses the same.")


def chosen(result: ModelRun) -> None:
    if result.current:
        say(f"Run {result.run} is the current one, with {', '.join(result.attributes)}.")
    else:
        say(f"Kept as run {result.run}. `curate models use {result.run}` makes it the current one.")
    if result.features == "embeddings":
        say(_ON_EMBEDDINGS)
    if result.defined:
        say(f"Added to curate.toml: {', '.join(result.defined)}.")
    if result.unused:
        say(f"Not used, unless curate.toml defines and enables them: {', '.join(result.unused)}.")
    say(f"Model card: {Path(result.folder, 'attributes.md')}")


def exported(result: ExportedModel) -> None:
    say(f"Wrote run {result.run} to {result.path}.")
    say("`curate describe --model` and `curate models import` read it.")


def comparison(result: Comparison) -> None:
    names = f"Run {result.first}", f"Run {result.second}"

    def row(name: str, d: Difference) -> tuple:
        low, high = d.interval
        better = f"{names[low > 0].lower()} is better" if low > 0 or high < 0 else ""
        return name, percent(d.first), percent(d.second), points(d.difference, d.interval), better

    rows = (row(*entry) for entry in _with_mean(result).items())
    table(("Attribute", *names, "Difference (95% interval)", ""), rows)
    _footnotes(result)


def reducers(result: ReducerComparison) -> None:
    columns = {name.upper(): _with_mean(own) for name, own in result.against_pls.items()}

    def row(name: str, pls: float) -> tuple:
        own = [column[name] for column in columns.values()]
        gains = (points(d.difference, d.interval) for d in own)
        return name, percent(pls), *(percent(d.second) for d in own), *gains

    header = "Attribute", "PLS", *columns, *(f"{name} less PLS (95% interval)" for name in columns)
    table(header, (row(name, d.first) for name, d in columns["PCA"].items()))
    _footnotes(result.against_pls["pca"])
    kept = ", ".join(f"{number} ({name.upper()})" for name, number in result.runs.items())
    say(f"Kept as runs {kept}. `curate models use` makes one the current run.")
    _files(result.files)


def _with_mean(result: Comparison) -> dict[str, Difference]:
    return result.attributes | {"Mean": result.mean}


def _footnotes(result: Comparison) -> None:
    _skipped(result.skipped)
    say()
    say(f"Balanced accuracy on the same {count(result.faces, 'held-out face')}.")
    if result.against_keywords:
        say(f"Against keywords only: {', '.join(result.against_keywords)}.")


def _skipped(reasons: dict[str, str]) -> None:
    if reasons:
        say()
        say("Skipped:")
        for name, why in reasons.items():
            say(f"  {name}: {why}")


def _files(paths: list[str]) -> None:
    names = ", ".join(Path(path).name for path in paths)
    say(f"Tables and plots ({names}): {Path(paths[0]).parent}")


def stale_notice(workspace: Workspace, model: str) -> None:
    from curate.corpus.status import RETRAIN

    if model in workspace.db.models.stale():
        cause = "this model is stale, since it learnt from something now forgotten"
        say(f"Warning: {cause}. Run `{RETRAIN[model]}`.", sys.stderr)
