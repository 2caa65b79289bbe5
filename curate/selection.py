"""The filters that `list`, `export`, `to_dataframe` and `FaceDataset` share."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any, TypedDict, Unpack

from curate.common.names import listed, subject_key
from curate.corpus.records import Record, matching_rows, records_of
from curate.db import Row
from curate.workspace import Workspace
from data_manifests.errors import CurateError

_PREDICTION = re.compile(
    r"(?P<name>[^=<>]+)(?:=\s*(?P<answer>yes|no)|(?P<sign>[<>])\s*(?P<limit>[-+]?\d*\.?\d+))?",
    re.IGNORECASE,
)
_REPEATABLE = ("attribute", "predicted")


class FiltersButSplit(TypedDict, total=False):
    """For a caller that has a `split` of its own."""

    attribute: str | Iterable[str] | None
    value: str | None
    origin: str | None
    reason: str | None
    source: str | None
    subject: str | None
    predicted: str | Iterable[str] | None


class Filters(FiltersButSplit, total=False):
    """`list_records` says what each means."""

    split: str | None


def list_records(
    workspace: Workspace, status: str | None = None, **filters: Unpack[Filters]
) -> list[Record]:
    """List one record for each source that meets all the given conditions.

    Parameters
    ----------
    workspace : Workspace
    status : {"kept", "duplicate", "held", "rejected", "failed"}, optional
    attribute : str or several, optional
        Only records of which something is said on this attribute, or `"NAME=VALUE"`. It narrows
        the next two.
    value : {"yes", "no", "unknown", "disputed"}, optional
    origin : {"keyword", "table", "annotator", "correction"}, optional
        What decided the label.
    reason, source : str, optional
        Text that the reason for rejection, or the path or URL, must hold.
    subject : str, optional
    split : {"train", "val", "test"}, optional
    predicted : str or several, optional
        What the current models say, whatever the label: `"NAME"`, `"NAME=no"`, or a bound on the
        score such as `"NAME>1.5"`. Faces are never selected by predicted ethnicity.

    Returns
    -------
    list of Record
        In the order of their sources.

    Examples
    --------
    >>> for record in curate.list_records(workspace, attribute="old=no", predicted="old"):
    ...     print(record.id, record.source)
    """
    _check(filters)
    return records_of(workspace, _select(workspace, status, **filters))


def selected_faces(workspace: Workspace, filters: FiltersButSplit) -> set[int] | None:
    """The kept images of which some copy passes the filters, or None if there are no filters."""
    _check(filters)
    if not described(filters):
        return None
    return {row["kept_id"] for row in _select(workspace, None, **filters)} - {None}


def described(filters: FiltersButSplit) -> list[str]:
    """The filters that are set, each as its option and value."""
    given: dict[str, Any] = {name: own for name, own in filters.items() if own is not None}
    return [f"--{name} {value}" for name, own in given.items() for value in listed(own)]


def _check(filters: FiltersButSplit) -> None:
    """A filter that is not understood would otherwise pass every face, or none."""
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"There is no parameter or filter {min(unknown)!r}.")
    for name, given in filters.items():
        if given is None or (name == "subject" and isinstance(given, Integral)):
            continue
        if not isinstance(given, Iterable if name in _REPEATABLE else str):
            raise CurateError(f"The filter `{name}` takes a string, not {given!r}.")


def _select(
    workspace: Workspace,
    status: str | None,
    *,
    attribute: str | Iterable[str] | None = None,
    value: str | None = None,
    origin: str | None = None,
    reason: str | None = None,
    source: str | None = None,
    subject: str | None = None,
    split: str | None = None,
    predicted: str | Iterable[str] | None = None,
) -> list[Row]:
    bounds = [_bound(workspace, text) for text in listed(predicted or ())]
    found = []
    for text in listed(attribute or ()) or [""]:
        name, _, own = map(str.strip, text.partition("="))
        answer = (own or value or "").lower() or None
        found.append(matching_rows(workspace, status, name or None, answer, origin, reason, source))
    rows, *others = found
    for ids in ({row["id"] for row in other} for other in others):
        rows = [row for row in rows if row["id"] in ids]
    if subject is not None:
        rows = [row for row in rows if row["subject_key"] == subject_key(str(subject))]
    if split is not None:
        rows = _in_split(workspace, rows, split)
    return _predicted(workspace, rows, bounds) if bounds else rows


def _in_split(workspace: Workspace, rows: list[Row], split: str) -> list[Row]:
    from curate.corpus.splits import SPLITS, place_faces  # It loads SciPy.

    if split not in SPLITS:
        raise CurateError(f"There is no split {split!r}. Choose train, val or test.")
    placements = place_faces(workspace) if rows else {}
    faces = {face for face, placed in placements.items() if placed.split == split}
    return [row for row in rows if row["kept_id"] in faces]


def _bound(workspace: Workspace, text: str) -> tuple[str, bool, float]:
    """An attribute, whether its score must be above the limit or not, and the limit."""
    if not (parts := _PREDICTION.fullmatch(text.strip())):
        raise CurateError(f"Write a prediction as NAME, NAME=no, NAME>1.5 or NAME<0, not {text!r}.")
    if workspace.catalogue[name := workspace.catalogue.resolve(parts["name"])].sensitive:
        raise CurateError(f"{name} is sensitive. Faces are never selected by its prediction.")
    is_above = parts["sign"] != "<" and (parts["answer"] or "").lower() != "no"
    return name, is_above, float(parts["limit"] or 0)


def _predicted(
    workspace: Workspace, rows: list[Row], bounds: list[tuple[str, bool, float]]
) -> list[Row]:
    from curate.classifiers.predictions import corpus_scores  # It loads the picture libraries.

    faces = sorted({row["kept_id"] for row in rows} - {None})
    scores, chosen = corpus_scores(workspace, faces), set(faces)
    for name, is_above, limit in bounds:
        if name not in scores:
            raise CurateError(f"{name} has no model. `curate train-attributes` says what it lacks.")
        passing = scores[name] > limit if is_above else scores[name] <= limit
        chosen &= {face for face, passes in zip(faces, passing, strict=True) if passes}
    return [row for row in rows if row["kept_id"] in chosen]
