"""How the corpus commands print their results."""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from curate.cli import matching_views, model_views, readiness_views
from curate.cli.text import held, left_behind, say, some_lines, table
from curate.common.formatting import count

if TYPE_CHECKING:
    from curate.corpus.records import Funnel, Record
    from curate.corpus.removals import Removal
    from curate.corpus.status import Status
    from curate.ingest.add import Added
    from curate.ingest.preview import Preview, RowPreview
    from curate.ingest.remeasure import Remeasured
    from curate.inspection.results import Inspection
    from curate.tables.label_rows import Problem
    from curate.workflows.check import Checked
    from curate.workflows.demo import Demo
    from curate.workflows.redecide import Redecision

_WIDEST_SOURCE = 60


def funnel(result: Funnel) -> None:
    say(
        f"{count(result.sources, 'source')}: {result.kept:,} kept, {result.duplicate:,} duplicate, "
        + f"{result.held:,} held, " * bool(result.held)
        + f"{result.rejected:,} rejected, {result.failed:,} failed"
    )
    width = len(f"{max(result.reasons.values(), default=0):,}")
    for cause, number in result.reasons.items():
        say(f"  {number:{width},} {cause}")


def added(result: Added) -> None:
    funnel(result)
    if result.sorted_as:
        say(f"By folder: {', '.join(f'{n:,} {k}' for k, n in sorted(result.sorted_as.items()))}.")
    if result.forgotten:
        say(f"{count(result.forgotten, 'source')} left out: forgotten earlier.")
    if result.new < result.sources:
        say(f"{result.new:,} had to be read now.")
    held(result.held, own=True)


def preview(result: Preview) -> None:
    for own in result.tables:
        matched = "about subjects" if own.matched is None else f"{own.matched:,} with a photo"
        say(f"{own.table}: {count(own.rows, 'row')}, {matched}")
        used = [column for column in own.columns if column.role != "ignore"]
        table(
            ["Column", "Read as"],
            [
                [
                    c.heading,
                    c.role + (f" ({'/'.join(c.meanings)}: {'/'.join(c.codes)})" if c.codes else ""),
                ]
                for c in used
            ],
        )
        if ignored := [column.heading for column in own.columns if column.role == "ignore"]:
            say(f"Not read: {', '.join(ignored)}")
        say()
        table(["Photo", "Age", "Subject", "Split", "Yes", "No"], map(_example, own.examples))
        say()
    say(f"{count(result.sources, 'source')}, of which {result.new:,} would be read.")
    if result.ages:
        say(f"Ages: {', '.join(f'{number:,} {age}' for age, number in result.ages.items())}.")
    say("Nothing was changed.")


def _example(row: RowPreview) -> list[str | None]:
    yes, no = (
        ", ".join(k for k in row.labels if row.labels[k] is value) for value in (True, False)
    )
    name = "/".join(Path(row.source or row.name).parts[-2:])
    return [name, row.age, row.subject, row.split, yes or None, no or None]


def reading_warnings(result: Added | Preview | Inspection) -> None:
    table_problems(result.problems)
    for hint in result.hints:
        say(f"Warning: {hint}", sys.stderr)
    if result.skipped:
        say(f"Skipped {len(result.skipped):,}:", sys.stderr)
        some_lines([f"{name}: {why}" for name, why in result.skipped.items()], sys.stderr, most=5)


def add_warnings(result: Added) -> None:
    if result.moved:
        moves = ", ".join(f"{number:,} from {move}" for move, number in result.moved.items())
        say(f"Warning: some faces are not in the split that they were given: {moves}.", sys.stderr)
        say("A subject or photo stays in one split, and a face in its first.", sys.stderr)
    if result.partly_read:
        say("Read only in part:", sys.stderr)
        some_lines([f"{name}: {why}" for name, why in result.partly_read.items()], sys.stderr)
    if result.disputed:
        labels = count(sum(result.disputed.values()), "label")
        each = ", ".join(f"{name} {number:,}" for name, number in result.disputed.items())
        undo = ", and `curate undo` takes the new claims back" * bool(result.step)
        say(f"Warning: conflicting claims made {labels} unknown ({each}).", sys.stderr)
        say(f"`curate list --value disputed` shows them{undo}.", sys.stderr)
    if result.readmitted:
        say("Warning: these were out as possible minors', and are now let in:", sys.stderr)
        some_lines(result.readmitted, sys.stderr)
    if result.like_minors:
        say(
            "Warning: these subjects stay in, but are spelt much like a possible minor:", sys.stderr
        )
        some_lines(result.like_minors, sys.stderr)
    left_behind(result.left_behind, sys.stderr)


def table_problems(problems: Sequence[Problem]) -> None:
    """Rows with the same fault get one line, as do the spare rows of a table that covers more."""
    if not problems:
        return
    alike, lines = defaultdict(list), []
    for problem in problems:
        is_spare = problem.message.endswith("matches no images")
        alike[problem.table if problem.line else "", is_spare or problem.message].append(problem)
    for (_, kind), (first, *others) in sorted(
        alike.items(), key=lambda item: item[0][1] is not True
    ):
        place = f"{first.table}, line {first.line}" if first.line else first.table
        rows = count(len(others), "more row" if first.line else "more file")
        more = (
            f", and so {'do' if others[1:] else 'does'} {rows}"
            if kind is True
            else f" (and {rows})"
        )
        lines.append(f"{place}: {first.message}{more * bool(others)}")
    say("Not used from the tables:", sys.stderr)
    some_lines(lines, sys.stderr)


def removals(waiting: Sequence[Removal]) -> None:
    if waiting:
        say(f"{count(len(waiting), 'face')} marked for removal, and out of use until you decide:")
        some_lines([f"{r.id}  {r.source}  by {', '.join(r.marked_by)}" for r in waiting])
        say("`curate review erase` erases them for good, and `curate review restore` keeps them.")


def remeasured(result: Remeasured) -> None:
    from curate.corpus.status import RETRAIN

    if result.measured or result.forgotten or result.unavailable:
        say(f"Measured {count(result.measured, 'image')} with {result.finder}.")
    else:
        say(f"Every image is already measured with {result.finder}.")
    some_lines([f"{change}: {number:,}" for change, number in result.changes.items()])
    if result.unavailable:
        say(f"{count(result.unavailable, 'image')} with no stored face could not be read again.")
    if result.forgotten:
        say(f"Erased {count(result.forgotten, 'image')}: forgotten earlier.")
    funnel(result)
    if result.retrain:
        say("These go on using the earlier finder until you make them again:")
        some_lines([f"{name}: {RETRAIN[name]}" for name in result.retrain])


def status(result: Status) -> None:
    note = "" if Path(result.workspace).is_dir() else " (not made yet)"
    say(f"Workspace {result.workspace}{note}")
    funnel(result)
    if result.kept:
        say()
        readiness_views.attribute_table(result)
    say()
    if result.out_for_review:
        say(f"{count(result.out_for_review, 'face')} out for review.")
    held(result.held)
    removals(result.removals)
    if result.stale:
        say(f"Stale, since they learnt from something now erased: {', '.join(result.stale)}.")
    say(f"Next: {result.next}")


def records(result: list[Record]) -> None:
    """Plain lines, since a corpus may have a hundred thousand records."""

    def about(record: Record) -> str:
        if record.duplicate_of:
            return f"of {record.duplicate_of}"
        known = [f"{'not ' * (not v)}{name}" for name, v in record.labels.items() if v is not None]
        labels = sorted(known, key=lambda text: text.startswith("not "))
        return record.reason or ", ".join([*labels, *(f"{n} disputed" for n in record.disputed)])

    if not result:
        say("There are no such records.")
        return
    rows = [("Id", "Status", "Source", "Labels or reason")]
    here = f"{Path.cwd()}{os.sep}"
    rows += [(r.id, r.status, r.source.removeprefix(here), about(r)) for r in result]
    width = min(max(len(row[2]) for row in rows), _WIDEST_SOURCE)
    for id_, status, source, text in rows:
        say(f"{id_:16}  {status:9}  {source:{width}}  {text}".rstrip())


def redecision(result: Redecision) -> None:
    verb = "changed" if result.applied else "would change"
    say(f"{count(len(result.changes), 'record')} {verb}.")
    some_lines(
        [
            f"{c.before} -> {c.after}: {c.source}" + (f" ({c.reason})" if c.reason else "")
            for c in result.changes
        ]
    )
    say(", ".join(f"{number:,} {name}" for name, number in result.counts.items()))
    if result.unmeasured:
        faces = count(result.unmeasured, "face")
        say(f"Some limits passed over {faces} that lack a measure. Run `curate remeasure`.")
    left_behind(result.left_behind)


def checked(result: Checked) -> None:
    if result.repaired:
        say(f"Repaired {len(result.repaired):,}:")
        some_lines([f"{found.name}: {found.problem}" for found in result.repaired])
    left_behind(result.left_behind)
    by_remedy = defaultdict(list)
    for found in result.problems:
        by_remedy[found.remedy].append(f"{found.name}: {found.problem}")
    for remedy, lines in by_remedy.items():
        say(f"{count(len(lines), 'problem')}. {remedy}")
        some_lines(lines)
    if not result.problems:
        say("The workspace is sound.")


def demo(result: Demo) -> None:
    say("1. Curating 20 people's ORL faces (AT&T Laboratories Cambridge), with planted bad files")
    funnel(result.added)
    say()
    say("2. Attribute models, from model-labelled faces. So few held-out faces prove little.")
    model_views.accuracies(result.training)
    say()
    say("3. Identifying 20 other people, whom no model was trained on, from one photo each")
    matching_views.method_table(result.evaluation)
    say()
    say(f"Open {result.report} to see it all.")
