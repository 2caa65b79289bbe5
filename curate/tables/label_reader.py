"""Deciding what each column of a label table means, and reading its rows."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from curate.common.names import is_url
from curate.common.sources import Provenance
from curate.tables import manifests
from curate.tables.ages import (
    Age,
    AgeColumn,
    Dates,
    age_claims,
    age_column,
    group_column,
    is_date,
    is_unit,
)
from curate.tables.answers import ACCEPTED_ANSWERS, is_unknown, number_in, parse_answer
from curate.tables.cells import Table, plain
from curate.tables.codings import numbers_in, point_of_a_scale, refuse_three_values
from curate.tables.columns import ALIASES, unspaced
from curate.tables.credits import CREDITS, credits_in
from curate.tables.file_names import IMAGE_SUFFIX
from curate.tables.label_rows import Claims, LabelTable, Row
from curate.tables.manifests import listing_in
from curate.tables.subjects import subject_as_written, subject_in
from data_manifests.attributes import Catalogue, slug
from data_manifests.label_tables import table_mappings

_MAPPINGS = table_mappings()
_OWN_COLUMNS = {"", "file", "url", "sha256", "subject", "split", *CREDITS, *manifests.COLUMNS}
_EXPECTED_COLUMNS = {
    unspaced(name)
    for names in (
        (*_MAPPINGS.unused, *_MAPPINGS.captions, *_MAPPINGS.tags),
        [alias for alias, column in ALIASES.items() if column in ("file", "url", *CREDITS)],
    )
    for name in names
}


@dataclass(frozen=True)
class _LabelColumn:
    read: Callable[[str], Claims]
    accepted: str


class LabelReader:
    """Decides what each column of one table means, then reads the rows.

    Rows of photos go to `labels`, and those that name only a subject to `subjects`.
    """

    def __init__(
        self,
        table: Table,
        catalogue: Catalogue,
        keys: Sequence[str],
        labels: LabelTable,
        subjects: LabelTable | None,
    ) -> None:
        self._table, self._catalogue = table, catalogue
        self._keys = [key for key in keys if key in table.columns]
        self._labels, self._subjects = labels, subjects
        self._report = (subjects or labels).report
        self._dates = Dates.among(dict(zip(table.columns, table.headings, strict=True)))
        self._ages: dict[str, AgeColumn] = {}
        self._categories: dict[str, _LabelColumn] = {}
        self._attributes: dict[str, _LabelColumn] = {}
        self._captions = self._columns_among(_MAPPINGS.captions)
        self._tags = self._columns_among(_MAPPINGS.tags)
        self._other_splits: set[str] = set()
        self._sort_columns()
        # Hints come last, since each counts only where the row has given no age.
        self._ages = dict(sorted(self._ages.items(), key=lambda item: item[1].is_hint))

    def read(self) -> None:
        table, labels, subjects = self._table, self._labels, self._subjects
        overlong = set(table.overlong_lines(even_if_empty=bool(self._ages)))
        for (line, cells), (_, in_order) in zip(table.rows(), table.grid, strict=True):
            name = next((plain(cells[key]) for key in self._keys if cells[key]), "")
            if line in overlong:
                self._leave_out(line, in_order)
            elif name:
                labels.rows.append(self._row(line, name, cells, len(in_order)))
            elif subjects and (row := self._subject_row(line, cells, len(in_order))):
                subjects.rows.append(row)
            else:
                keys = " or ".join(self._keys) or "subject"
                self._report(line, f"the row has no {keys}, and is left out")
        if subjects and (subjects.rows or not self._keys):
            labels.of_subjects.append(subjects)

    def _subject_row(self, line: int, cells: Mapping[str, str], width: int) -> Row | None:
        """Glasses or makeup differ from photo to photo, so no attribute's own column is read."""
        if not (subject := subject_as_written(cells.get("subject", ""))):
            return None
        row = self._row(line, subject, {**cells, **dict.fromkeys(self._attributes, "")}, width)
        if self._keys and row.is_minor is None and not (row.claims or row.born):
            return None
        if self._keys and any(cells[column] for column in self._attributes):
            self._report(line, "the row names no photo, so only its age, gender and race are used")
        return row

    def _columns_among(self, names: Sequence[str]) -> list[str]:
        wanted = set(map(unspaced, names))
        return [column for column in self._table.columns if unspaced(column) in wanted]

    def _sort_columns(self) -> None:
        table = self._table
        report = partial(self._report, table.header_line)
        celeba = _MAPPINGS.celeba if _MAPPINGS.celeba.signature <= set(table.columns) else None
        unit = next((name for name in ("age_unit", "unit", "units") if name in table.columns), None)
        used: dict[str, str] = {}
        _, first = next(table.rows(), (0, {}))
        for column, heading in zip(table.columns, table.headings, strict=True):
            if column in _OWN_COLUMNS or column in ("age_unit", *self._dates.taken):
                continue
            unit_below = first[column] if first and is_unit(first[column]) else ""
            name = self._catalogue.find(celeba.renamed.get(column, column) if celeba else column)
            if values := _MAPPINGS.categories.get(column):
                self._categories[column] = _LabelColumn(
                    cache(partial(_read_category, values)), ", ".join(values).replace("_", " ")
                )
            elif (column == "age" or not name) and (
                age := age_column(column, f"{heading} {unit_below}", self._dates, unit)
            ):
                self._ages[column] = age
            elif name and not self._keys:
                report(f"{column} is left out, since it needs a row for each photo")
            elif name in used:
                report(f"{column} repeats {used[name]}, and is left out")
            elif name:
                numbers = numbers_in(table, column)
                refuse_three_values(table, column, numbers)
                if point := point_of_a_scale(numbers):
                    report(
                        f"{column} holds {point:g} (line {numbers[point]}), so it may be a scale "
                        "or a code, and none of its numbers is read. Recode it as yes and no"
                    )
                used[name] = column
                opposite = celeba.opposites.get(name) if celeba else None
                self._attributes[column] = _LabelColumn(
                    cache(partial(_read_flag, name, opposite, bool(point))), ACCEPTED_ANSWERS
                )
            elif not celeba and unspaced(column) not in _EXPECTED_COLUMNS and column != unit:
                if group := group_column(column, table.cells_of(column)):
                    self._ages[column] = group
                else:
                    report(f"the column {column} matches no attribute")

    def _row(self, line: int, name: str, cells: Mapping[str, str], width: int) -> Row:
        is_minor, age, claims = self._age(line, cells)
        # An attribute's own column comes last, and so outranks what age or gender implies.
        for column, reader in (*self._categories.items(), *self._attributes.items()):
            try:
                claims |= reader.read(cells[column])
            except ValueError:
                problem = _unreadable(column, cells[column], reader.accepted)
                # In a row that lacks a comma, the number may be the age.
                lacks_age = not self._ages.keys().isdisjoint(self._table.columns[width:])
                if lacks_age and re.search(r"\d", cells[column]):
                    is_minor, age = True, cells[column]
                    problem += ". It may be a child's age, so the photo stays out"
                self._report(line, problem)
        tags = (tag.strip() for c in self._tags for tag in re.split("[,;|]", cells[c].strip("[]")))
        births = (cells[column] for column, reader in self._ages.items() if reader.is_birth)
        listing, subject = listing_in(cells), cells.get("subject", "")
        return Row(
            line,
            name,
            {attribute: yes for attribute, yes in claims.items() if attribute in self._catalogue},
            Provenance(
                # An export leaves the cell empty where there is no subject.
                subject=subject_as_written(subject) if listing else subject_in(subject, name),
                split=self._split(line, cells.get("split", "").lower()),
                **credits_in(cells),
            ),
            is_minor=is_minor,
            sha256=cells.get("sha256", "").lower() or None,
            listing=listing,
            age=age,
            url=next(filter(is_url, (cells.get("url", ""), name)), None),
            caption="\n".join(cells[column] for column in self._captions if cells[column]) or None,
            tags=tuple(filter(None, (tag.strip("'\"") for tag in tags))),
            born=next(filter(is_date, births), None),
            dates=self._dates.in_row(cells),
        )

    def _age(self, line: int, cells: Mapping[str, str]) -> tuple[bool | None, str | None, Claims]:
        """Whether the row may be a minor's, the cell that says so, and what its ages claim."""
        ages: dict[str, Age] = {}
        minor = []
        for column, reader in self._ages.items():
            try:
                if not (reader.is_hint and ages) and (age := reader.read(cells)):
                    ages[column] = age
                    minor += [column] if age.may_be_minor else []
            except ValueError:
                minor.append(column)
                problem = _unreadable(column, cells[column], reader.accepted)
                problem += "".join(f", or {c} has ({cells[c][:80]!r})" for c in reader.beside)
                self._report(line, f"{problem}. It may be a child's, so the photo stays out")
        adult = next((column for column in ages if column not in minor), None)
        if adult and (young := next((column for column in minor if column in ages), None)):
            self._report(
                line,
                f"{adult} is an adult's, but {young} is {cells[young]!r}, so the photo stays out. "
                f"If {young} is not the age in the photo, remove that column",
            )
        if minor:
            return True, cells[minor[0]], {}
        if not ages:
            return None, None, {}
        # A mere "adult" beside an exact age must not blur it.
        exact = [age for age in ages.values() if age_claims([age])]
        return False, cells[next(iter(ages))], age_claims(exact)

    def _split(self, line: int, text: str) -> str | None:
        if text in ("train", "test"):
            return text
        if not is_unknown(text) and text not in self._other_splits:
            self._other_splits.add(text)
            self._report(line, f"the split {text!r} is not train or test, and is ignored")
        return None

    def _leave_out(self, line: int, cells: list[str]) -> None:
        """A row whose values may have shifted gives no labels, and no age that can be trusted."""
        if not self._ages:
            self._report(line, "the row has more cells than the header, and is left out")
            return
        self._report(
            line,
            "the row has more cells than the header, so its age cannot be read and the photo "
            "stays out. Put quotes around values that hold the separator",
        )
        columns = self._table.columns
        # A subject is safe from shifting only if nothing but the file comes before it.
        place = columns.index("subject") if "subject" in columns[:2] else None
        is_safe = place == 0 or (place == 1 and IMAGE_SUFFIX.search(cells[0]))
        subject = subject_in(cells[place], cells[0]) if place is not None and is_safe else None
        names = (
            name
            for key in self._keys or ["subject"]
            for name in _shifted_names(cells, columns.index(key), len(cells) - len(columns))
        )
        row = Row(line, subject or "", {}, Provenance(subject=subject), is_minor=True, sha256=None)
        rows = [replace(row, name=name) for name in dict.fromkeys(map(plain, names)) if name]
        if self._keys and rows:
            self._labels.rows += rows
        elif self._subjects:
            self._subjects.rows += rows or [row] * bool(subject)


def _shifted_names(cells: list[str], place: int, extra: int) -> Iterator[str]:
    """What may name the photo in a row with stray commas, which can lie before or in the name."""
    reach = cells[place : place + min(extra, 10) + 1]
    end = next((n for n, c in enumerate(reach) if IMAGE_SUFFIX.search(c) or is_url(c)), None)
    if end is None:
        yield from reach if place else reach[:1]
        return
    if place:
        yield reach[end]
    if not place or is_url(reach[0]):
        yield from (comma.join(reach[: end + 1]) for comma in (",", ", "))


def _unreadable(column: str, text: str, accepted: str) -> str:
    return f"{column} has the unreadable value {text[:80]!r} (accepted: {accepted})"


def _read_flag(name: str, opposite: str | None, is_scale: bool, text: str) -> Claims:
    value = parse_answer(text)
    if value is None or (is_scale and number_in(text) is not None):
        return {}
    return {name: value} | ({opposite: not value} if opposite else {})


def _read_category(values: dict[str, list[str]], text: str) -> Claims:
    if slug(text) in values:
        return {name: name in values[slug(text)] for names in values.values() for name in names}
    if is_unknown(text):
        return {}
    raise ValueError(text)
