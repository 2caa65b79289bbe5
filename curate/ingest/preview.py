"""What `add` would read, for a look before anything changes."""

from collections import Counter
from dataclasses import dataclass

from curate.common.names import path_text
from curate.common.statements import Topic
from curate.ingest.dataset import Dataset
from curate.ingest.entries import age_in
from curate.ingest.plan import Plan
from curate.tables.label_rows import LabelTable, Problem, Row
from curate.tables.roles import Column

_ROWS_SHOWN = 5


@dataclass(frozen=True)
class RowPreview:
    """`source` is the photo that the row is about, or None if it matches none."""

    name: str
    source: str | None
    labels: dict[str, bool]
    age: str | None
    subject: str | None
    split: str | None


@dataclass(frozen=True)
class TablePreview:
    """`matched` counts the rows that found a photo, and is None for a table of subjects."""

    table: str
    rows: int
    matched: int | None
    columns: list[Column]
    examples: list[RowPreview]


@dataclass(frozen=True)
class Preview:
    """What `add` with `dry_run` returns.

    Attributes
    ----------
    sources, new
        How many photos and URLs there are, and how many of them would be read.
    ages
        How many of them the tables call `adult`, `minor` or `unclear`.
    tables
        How each column would be read, with a few rows.
    problems, skipped, hints
        As in `Added`.
    """

    sources: int
    new: int
    ages: dict[str, int]
    tables: list[TablePreview]
    problems: tuple[Problem, ...]
    skipped: dict[str, str]
    hints: list[str]


def preview(dataset: Dataset, plan: Plan) -> Preview:
    entries = plan.entries
    sources = {id(row): name for name, rows in entries.rows.items() for _, row in rows}
    stated = (said[Topic.AGE] for name, said in entries.ages.items() if name in entries.by_name)
    ages = dict(sorted(Counter(str(age.value) for age in stated).items()))
    tables = [
        _table(part, sources if part is table else None)
        for table in dataset.lists + dataset.tables
        for part in (table, *table.of_subjects)
        if part.rows
    ]
    counts = len(entries.by_name), len(plan.unread)
    return Preview(*counts, ages, tables, dataset.problems, dataset.skipped, plan.hints)


def _table(table: LabelTable, sources: dict[int, str] | None) -> TablePreview:
    found = sources or {}
    matched = [row for row in table.rows if id(row) in found]
    examples = [_row(row, found.get(id(row))) for row in (matched or table.rows)[:_ROWS_SHOWN]]
    count = None if sources is None else len(matched)
    return TablePreview(table.name, len(table.rows), count, table.columns, examples)


def _row(row: Row, source: str | None) -> RowPreview:
    age = None if row.is_minor is None else age_in(row).value + f" ({row.age})" * bool(row.age)
    said = row.provenance
    return RowPreview(path_text(row.name), source, row.claims, age, said.subject, said.split)
