"""The researcher's own word on labels."""

import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from curate.common.formatting import count
from curate.common.names import absolute, listed
from curate.common.statements import CONFIRMED, UNSURE, Statement, Topic
from curate.corpus.decisions import editing
from curate.corpus.overrule import usable_records
from curate.corpus.steps import Decided, take_step
from curate.corpus.targets import Targets, changed_since, ids_in_table, is_still_there
from curate.db import Row
from curate.tables.answers import parse_answer
from curate.tables.label_rows import Problem
from curate.tables.labels import read_labels
from curate.tables.roles import ColumnOptions, given_columns, refuse_unused
from curate.workspace import Workspace
from data_manifests.errors import CurateError

_WORDS = {True: "yes", False: "no", None: "unknown"}


@dataclass(frozen=True)
class TableLabelled(Decided):
    """`problems` lists the rows and cells that could not be used."""

    problems: list[Problem]


def label(
    workspace: Workspace,
    record_id: Targets,
    attribute: str,
    value: bool | str | None,
    *,
    seen: bool | None = None,
) -> Decided:
    """Set a label of faces and their copies. It outranks every claim and answer.

    Giving a face the label that it has confirms that label, so that `audit` no longer lists it.

    Parameters
    ----------
    workspace : Workspace
    record_id : str, Path or an iterable of them
        Record ids, files, folders or URLs.
    attribute : str
        An attribute's name or alias.
    value : bool, None or str
        None sets the label to unknown. Text is read as in a label table, such as "yes".
    seen : bool, optional
        Whether a person has looked at each face, which a crawled one needs in order to be
        exported. By default that is so unless a folder is named.

    Returns
    -------
    Decided

    Examples
    --------
    >>> curate.label(workspace, "photos/a.jpg", "thick_eyebrows", True).summary
    'thick_eyebrows is yes on 1 face'
    """
    name, targets = workspace.catalogue.resolve(attribute), listed(record_id)
    answer = answer_in(value)
    with editing(workspace):
        records, skipped = usable_records(workspace, targets, _obstacle)
        faces = {record["kept_id"] for record in records}
        summary = f"{name} is {_WORDS[answer]} on {count(len(faces), 'face')}"
        # Whoever names each record has looked at it. Whoever names a folder may not have.
        if seen is None:
            seen = len(records) == 1 or not any(os.path.isdir(name) for name in targets)  # noqa: PTH112
        labels = {(record["image_id"], name): answer for record in records}
        step = correct(workspace, summary, labels, seen=seen)
    return Decided(step, summary, [record["id"] for record in records], skipped)


def label_each(workspace: Workspace, attribute: str, answers: Mapping[str, bool | None]) -> Decided:
    """As `label` does for faces that were seen, with a value for each record id."""
    name = workspace.catalogue.resolve(attribute)
    with editing(workspace) as db:
        images = {row["id"]: row["image_id"] for row in db.records.of(answers) if row["kept_id"]}
        if not images:
            raise CurateError("None of those faces is in the corpus now.")
        labels = {(image, name): answers[id_] for id_, image in images.items()}
        tally = Counter(labels.values())
        parts = (f"{word} on {tally[value]:,}" for value, word in _WORDS.items() if tally[value])
        summary = f"{name} is {', '.join(parts)}"
        step = correct(workspace, summary, labels, seen=True)
    skipped = {id_: "it is not in the corpus" for id_ in answers if id_ not in images}
    return Decided(step, summary, list(images), skipped)


def label_table(
    workspace: Workspace, table: str | Path, *, column: ColumnOptions = ()
) -> TableLabelled:
    """Correct many labels at once, as one step.

    Parameters
    ----------
    workspace : Workspace
    table : str or Path
        A label table whose rows are named by `id`, `file` or `url`. An empty cell changes nothing.
    column : str or an iterable of str
        What a column is, as for `add`.

    Returns
    -------
    TableLabelled

    Examples
    --------
    >>> curate.label_table(workspace, "corrections.csv").summary
    '2 labels on 1 face, from a table'
    """
    workspace.require_corpus()
    catalogue, keys = workspace.catalogue, ("file", "url", "id")
    columns = given_columns(column, catalogue)
    read = read_labels(absolute(table), catalogue, keys, of_subjects=False, columns=columns)
    refuse_unused(columns, read.columns)
    if doubtful := next((row for row in read.rows if row.is_minor), None):
        raise CurateError(
            f"{read.path}, line {doubtful.line} gives an age that may be under 18. Give this table "
            "to `curate add` instead, which keeps such pictures out."
        )
    matches = ids_in_table(workspace, read.path, [row.name for row in read.rows])
    with editing(workspace) as db:
        labels: dict[tuple[int, str], bool] = {}
        ids, on_images = [], {}
        for row, named in zip(read.rows, matches, strict=True):
            records = db.records.of(named)
            if len(records) != 1:
                read.report(row.line, f"{row.name!r} matches {len(records) or 'no'} images")
            elif why := _obstacle(records[0]):
                read.report(row.line, f"{row.name!r} takes no label: {why}")
            elif not (
                records[0]["id"].startswith(row.name.lower())
                or is_still_there(workspace, records[0])
            ):
                raise changed_since(records[0])
            else:
                ids.append(records[0]["id"])
                for name, value in row.claims.items():
                    on_images[records[0]["image_id"], name] = value
                    if labels.setdefault((records[0]["kept_id"], name), value) != value:
                        raise CurateError(
                            f"{read.path}, line {row.line} contradicts an earlier row on {name}, "
                            "for this face or a copy of it. Nothing was changed."
                        )
        if not labels:
            example = f" ({read.problems[0].message})" if read.problems else ""
            raise CurateError(f"{read.path} gives no label to any kept face{example}.")
        faces = {face for face, _ in labels}
        summary = f"{count(len(labels), 'label')} on {count(len(faces), 'face')}, from a table"
        step = correct(workspace, summary, on_images, seen=False)
    return TableLabelled(step, summary, list(dict.fromkeys(ids)), {}, read.problems)


def correct(
    workspace: Workspace, summary: str, labels: Mapping[tuple[int, str], bool | None], *, seen: bool
) -> int:
    """Set these labels, by image and attribute, in one step. The caller is `editing`.

    A label on a copy counts for its kept face, and goes with the copy if that is parted.
    """
    standing = workspace.db.labels.standing({image for image, _ in labels}) if seen else {}
    said = (
        Statement(Topic.LABEL, UNSURE if value is None else value, name, "correction")._replace(
            image_id=image,
            seen=seen,
            detail=CONFIRMED if standing.get((image, name), UNSURE) == value else None,
        )
        for (image, name), value in labels.items()
    )
    return take_step(workspace, "label", summary, said)


def answer_in(value: object) -> bool | None:
    with suppress(ValueError):
        if value != "":  # An unset shell variable must not wipe a label.
            return None if value is None else parse_answer(str(value))
    raise CurateError(f"A label is yes, no or unknown, not {value!r}.")


def _obstacle(record: Row) -> str | None:
    return None if record["kept_id"] else f"it is not in the corpus: {record['reason']}"
