"""How far each attribute is from a usable model, and the command that takes it further."""

import math
import re
import shlex
from dataclasses import dataclass
from typing import Any

from curate.corpus.records import FEWEST_LABELS, LabelCounts
from curate.workspace import Workspace
from data_manifests.minors import speaks_of_a_child

# A model is usable from this balanced accuracy, if its 95% interval starts at the second, and if
# the faces that it calls present have the attribute at least as often as the third.
USABLE_ACCURACY, USABLE_AT_WORST, USABLE_PRECISION = 0.7, 0.6, 0.4
# It takes this many test answers of yes, and of no, to say so.
FEWEST_TESTS = 10
# More answers have stopped helping once 100 of them would add less balanced accuracy than this.
# The estimate is not trusted before the second number of answers, nor needed after the third.
_WORTH_ASKING, FEWEST_TO_LEVEL, PLENTY = 0.0025, 200, 2000
USABLE = (
    f"Usable means a balanced accuracy of {USABLE_ACCURACY:.0%} ({USABLE_AT_WORST:.0%} at worst) "
    f"and a precision of {USABLE_PRECISION:.0%}, on {FEWEST_TESTS} test faces of each kind."
)
HOW_TO_TEST = (
    "Labels on faces that you or a search picked cannot test a model. It takes at least three yes "
    "and three no on held-out faces that curate drew or that a table labels. "
    "`curate browse --teach ATTRIBUTE` and `curate review push ATTRIBUTE` draw such faces."
)
# A precision that falls short is taken as settled once its interval ends this near it.
_NEAR_ENOUGH = 0.1
# The test answers to expect before any has come in.
_FIRST_TESTS = 60
TRAIN = "curate train-attributes"
# Of the faces that have no side yet, this share will be trained on.
_TRAINING_SHARE = 0.8
# How many more faces a suggested crawl asks for: likely ones to train on, or random ones to test.
_MORE_LIKELY, _MORE_RANDOM = 400, 1000
_ANY_FACE = "faces"


@dataclass(frozen=True)
class Readiness:
    """Where one attribute stands.

    Attributes
    ----------
    stage : str
        "needs labels", "can be trained", "untested" (too few test answers), "weak" (not shown to
        be accurate and precise enough) or "usable".
    needs_yes, needs_no : int
        About how many more labels it takes to train a first model.
    balanced_accuracy, precision : float or None
        The model's, on verified held-out labels.
    next : str or None
        The command to run. None once the model is usable, or no answer would make it so.
    needs_tests : int
        About how many more test answers it takes to settle the stage.
    levelled : bool
        Whether more answers have stopped helping the model.
    """

    stage: str
    needs_yes: int
    needs_no: int
    balanced_accuracy: float | None
    next: str | None
    precision: float | None = None
    needs_tests: int = 0
    levelled: bool = False


@dataclass(frozen=True)
class Verdict:
    """As in `Readiness`. The teaching view and `status` both go by it."""

    stage: str
    needs_tests: int
    levelled: bool


def verdict(accuracy: dict[str, Any] | None, answers: int, expected_gain: float | None) -> Verdict:
    """Judge a model by its `Accuracy` on test faces, and by the answers that it learnt from."""
    is_flat = expected_gain is not None and expected_gain < _WORTH_ASKING
    levelled = answers >= PLENTY or (answers >= FEWEST_TO_LEVEL and is_flat)
    if accuracy is None:
        return Verdict("untested", _FIRST_TESTS, levelled)
    tests = accuracy["positives"] + accuracy["negatives"]
    if (scarcer := min(accuracy["positives"], accuracy["negatives"])) < FEWEST_TESTS:
        return Verdict("untested", math.ceil(tests * (FEWEST_TESTS / scarcer - 1)), levelled)
    value, at_worst = accuracy["balanced_accuracy"], accuracy["interval"][0]
    precision = accuracy.get("precision")  # Runs of curate 0.2 have none.
    if value < USABLE_ACCURACY:
        narrowing = 1.0
    elif precision is not None and precision < USABLE_PRECISION:
        at_best = accuracy["precision_interval"][1]
        narrowing = (at_best - precision) / _NEAR_ENOUGH if at_best > USABLE_PRECISION else 1
    elif at_worst < USABLE_AT_WORST:
        narrowing = (value - at_worst) / (value - USABLE_AT_WORST)
    else:
        return Verdict("usable", 0, levelled)
    # An interval narrows with the root of the number of answers.
    return Verdict("weak", max(math.ceil(tests * (narrowing**2 - 1)), 0), levelled)


def label_tally(labels: dict[str, LabelCounts]) -> dict[str, list[int]]:
    """Enough to tell whether the labels have changed since a model was trained."""
    return {name: [c.yes, c.no, c.reviewed] for name, c in labels.items()}


def trained_attributes(workspace: Workspace) -> dict[str, dict[str, Any]]:
    """What the last training said of each attribute that got a model."""
    return workspace.db.models.summary().get("training", {}).get("attributes", {})


def crawled_attributes(workspace: Workspace) -> set[str]:
    """The attributes that crawls have asked for. Faces from Open Images come without a label."""
    claims = map(workspace.catalogue.claims_of, workspace.db.searches.by_query())
    return {name for own in claims for name, value in own.items() if value}


def readiness_of(workspace: Workspace, labels: dict[str, LabelCounts]) -> dict[str, Readiness]:
    db = workspace.db
    trained, waiting = trained_attributes(workspace), db.reviews.waiting()
    then, now = db.models.summary().get("tally", {}), label_tally(labels)
    is_stale, kept = "attributes" in db.models.stale(), db.images.count_kept()

    def readiness(name: str, counts: LabelCounts) -> Readiness:
        yes, no = (_still_needed(workspace, name, value) for value in (True, False))
        can_train = not (yes or no)
        judged, accuracy = _judged(trained.get(name), can_train)
        is_outdated = is_stale or name not in trained or then.get(name) != now[name]
        # Review has nothing to add about a face that a person or a table has labelled.
        to_ask = min(kept - counts.reviewed, counts.unknown + counts.from_keywords)
        is_final = judged.stage == "weak" and judged.levelled and not judged.needs_tests
        if (judged.stage == "usable" and not is_stale) or (is_final and not is_outdated):
            command = None
        elif waiting.get(name):
            command = "curate review pull"
        elif can_train and is_outdated:
            command = TRAIN
        elif judged.needs_tests and not db.scores.has_untested_faces(name):
            limit = _kept_for(workspace, _ANY_FACE) + _MORE_RANDOM
            command = f"curate crawl {_ANY_FACE} --provider openimages --limit {limit}"
        elif _is_for_the_page(workspace, name, trained.get(name), judged) and to_ask:
            command = f"curate browse --teach {name}"
        elif to_ask >= max(yes + no, 1):
            command = f"curate review push {name}"
        else:
            command = _more_faces(workspace, name, positive=bool(yes) or not no)
        value, precision = accuracy.get("balanced_accuracy"), accuracy.get("precision")
        return Readiness(
            judged.stage, yes, no, value, command, precision, judged.needs_tests, judged.levelled
        )

    return {name: readiness(name, counts) for name, counts in labels.items()}


def _still_needed(workspace: Workspace, name: str, value: bool) -> int:
    placed, unplaced = workspace.db.scores.training_labels(name, value, most=2 * FEWEST_LABELS)
    return max(math.ceil((FEWEST_LABELS - placed) / _TRAINING_SHARE) - unplaced, 0)


def judge_trained(trained: dict[str, Any]) -> tuple[Verdict, dict[str, Any] | None]:
    """Of one entry of `trained_attributes`, with its accuracy if that is a verified one."""
    accuracy = trained["accuracy"] if trained["basis"] == "verified" else None
    answers = sum(number for origin, number in trained["origins"].items() if origin != "keyword")
    return verdict(accuracy, answers, trained.get("expected_gain")), accuracy


def _judged(trained: dict[str, Any] | None, can_train: bool) -> tuple[Verdict, dict[str, Any]]:
    if trained is None:
        return Verdict("can be trained" if can_train else "needs labels", 0, False), {}
    judged, accuracy = judge_trained(trained)
    return judged, accuracy or {}


def _is_for_the_page(
    workspace: Workspace, name: str, trained: dict[str, Any] | None, judged: Verdict
) -> bool:
    """It alone can ask about test faces only. And whoever began there will want to go on there."""
    if not trained or workspace.catalogue[name].sensitive:
        return False
    origins = trained["origins"]
    return bool(judged.needs_tests) or origins.get("correction", 0) > origins.get("annotator", 0)


def _kept_for(workspace: Workspace, query: str) -> int:
    searches = workspace.db.searches
    return searches.count_kept(searches.by_query().get(query, ()))


def _more_faces(workspace: Workspace, name: str, positive: bool) -> str:
    """A crawl whose results would get the missing label or, if there is none, an `add`."""
    catalogue = workspace.catalogue
    packaged = [catalogue.suggested_query(name)] if positive else catalogue[name].contrast_queries
    suitable = (
        query
        for query in (*workspace.db.searches.by_query(), *packaged)
        if query and catalogue.claims_of(query).get(name) is positive
        if not speaks_of_a_child(query)
    )
    query = next(suitable, None)
    if query is None:
        return f"curate add FOLDER --attribute {name}{'' if positive else '=no'}"
    quoted = f'"{query}"' if re.fullmatch(r"[\w' -]+", query) else shlex.quote(query)
    # The limit counts the faces of earlier crawls too, so the same command would add none.
    kept = _kept_for(workspace, query)
    return f"curate crawl {quoted}" + (f" --limit {kept + _MORE_LIKELY}" if kept else "")
