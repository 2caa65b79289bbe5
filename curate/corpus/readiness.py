"""How far each attribute is from a usable model, and the command that takes it further."""

import math
import re
import shlex
from dataclasses import dataclass
from typing import Any

from curate.corpus.records import FEWEST_LABELS, LabelCounts
from curate.workspace import Workspace
from data_manifests.minors import speaks_of_a_child

# A model is usable from this balanced accuracy, if its 95% interval starts at the second.
USABLE_ACCURACY, USABLE_AT_WORST = 0.7, 0.6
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
        "needs labels", "can be trained", "untested" (too few verified held-out labels), "weak"
        (not yet shown to be accurate enough) or "usable".
    needs_yes, needs_no : int
        About how many more labels it takes to train a first model.
    balanced_accuracy : float or None
        The model's, on verified held-out labels.
    next : str or None
        The command to run. None once the model is usable.
    """

    stage: str
    needs_yes: int
    needs_no: int
    balanced_accuracy: float | None
    next: str | None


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
        stage, accuracy = _stage(trained.get(name), can_train)
        is_outdated = is_stale or name not in trained or then.get(name) != now[name]
        # Review has nothing to add about a face that a person or a table has labelled.
        to_ask = min(kept - counts.reviewed, counts.unknown + counts.from_keywords)
        is_inaccurate = accuracy is not None and accuracy < USABLE_ACCURACY
        lacks_only_a_test = stage in ("untested", "weak") and not is_inaccurate
        if stage == "usable" and not is_stale:
            command = None
        elif waiting.get(name):
            command = "curate review pull"
        elif can_train and is_outdated:
            command = TRAIN
        elif lacks_only_a_test and not db.scores.has_untested_faces(name):
            limit = _kept_for(workspace, _ANY_FACE) + _MORE_RANDOM
            command = f"curate crawl {_ANY_FACE} --provider openimages --limit {limit}"
        elif to_ask >= max(yes + no, 1):
            command = f"curate review push {name}"
        else:
            command = _more_faces(workspace, name, positive=bool(yes) or not no)
        return Readiness(stage, yes, no, accuracy, command)

    return {name: readiness(name, counts) for name, counts in labels.items()}


def _still_needed(workspace: Workspace, name: str, value: bool) -> int:
    placed, unplaced = workspace.db.scores.training_labels(name, value, most=2 * FEWEST_LABELS)
    return max(math.ceil((FEWEST_LABELS - placed) / _TRAINING_SHARE) - unplaced, 0)


def _stage(trained: dict[str, Any] | None, can_train: bool) -> tuple[str, float | None]:
    if trained is None:
        return "can be trained" if can_train else "needs labels", None
    if trained["basis"] != "verified":
        return "untested", None
    accuracy, (at_worst, _) = (trained["accuracy"][k] for k in ("balanced_accuracy", "interval"))
    is_usable = accuracy >= USABLE_ACCURACY and at_worst >= USABLE_AT_WORST
    return "usable" if is_usable else "weak", accuracy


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
