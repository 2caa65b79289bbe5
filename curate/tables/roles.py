"""What each column of a label table is: by a known heading, or by the user's word."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from curate.common.names import listed
from curate.tables.ages import ACCEPTED_DATES, ADULT, is_date, names_a_child, units_in_a_year
from curate.tables.answers import class_claims, decoded, is_answer, is_unknown, number_in
from curate.tables.columns import ALIASES, column_names, heading_words, unspaced
from curate.tables.manifests import COLUMNS as MANIFEST_COLUMNS
from curate.tables.table import Table
from data_manifests.attributes import Catalogue, slug
from data_manifests.errors import CurateError
from data_manifests.label_tables import PublishedSet, table_mappings

_MAPPINGS = table_mappings()
_SINGLE = (*_MAPPINGS.aliases, "id")
AGE_ROLES = ("age", "age_months", "born", "minor", "adult", "child", "maybe_child")
_ROLES = (*dict.fromkeys((*_MAPPINGS.aliases, *AGE_ROLES, *_MAPPINGS.patterns)), "ignore")
_EXPECTED = {*map(unspaced, (*_MAPPINGS.unused, *MANIFEST_COLUMNS))} | {
    unspaced(alias) for alias, role in ALIASES.items() if role not in ("subject", "gender")
}
_SIGNS = str.maketrans({"+": " plus ", "<": " under ", ">": " over ", "≥": " over "})
_RANGE = re.compile(r"\W?(\d\d?) ?(?:-|to|, ) ?(\d\d?)\W?")
# What the codes after a heading stand for, in order. Any other column's are its yes and no.
_CODED: dict[str, list[tuple[str, ...]]] = {
    "gender": [("male", "female")],
    "split": [("train", "test"), ("train", "val", "test")],
}

# What `--column` takes: "ROLE=HEADING", several of them, or a mapping of role to heading.
ColumnOptions = str | Iterable[str] | Mapping[str, str]


@dataclass(frozen=True)
class Column:
    """`role` is one of `_ROLES`, or an attribute. `name` is the column's key in the table's rows.

    With `codes`, these values have the `meanings`, and any other is unknown.
    `note` tells the user why a column is not read.
    """

    heading: str
    role: str
    name: str = ""
    codes: tuple[str, ...] | None = None
    note: str = ""

    @property
    def meanings(self) -> tuple[str, ...]:
        """What each of `codes` stands for."""
        fitting = (each for each in _CODED.get(self.role, ()) if len(each) == len(self.codes or ()))
        return next(fitting, ("yes", "no"))

    def read(self, text: str) -> str:
        return decoded(text, self.codes, self.meanings) if self.codes else text


def given_columns(options: ColumnOptions, catalogue: Catalogue) -> list[Column]:
    """The columns that `ROLE=HEADING` and `ROLE=HEADING:YES/NO` describe."""
    if isinstance(options, Mapping):
        options = [f"{role}={heading}" for role, heading in options.items()]
    columns = []
    for text in listed(options):
        parts = re.fullmatch(r"([^=]+)=(.+?)(?::([^:/]+(?:/[^:/]+)+))?", text)
        role = parts and (slug(parts[1]) if slug(parts[1]) in _ROLES else catalogue.find(parts[1]))
        if not (parts and role):
            raise CurateError(
                f"{text!r} names no role and heading. Write ROLE=HEADING, where ROLE is an "
                f"attribute or one of: {', '.join(_ROLES)}."
            )
        codes = tuple(parts[3].split("/")) if parts[3] else None
        is_yes_or_no = role not in _ROLES or role in AGE_ROLES[3:]
        if codes and len(codes) not in ([2] if is_yes_or_no else map(len, _CODED.get(role, ()))):
            raise CurateError(
                f"{text!r}: only a column of yes and no takes YES/NO. `gender` takes MALE/FEMALE, "
                "and `split` TRAIN/TEST or TRAIN/VAL/TEST."
            )
        columns.append(Column(parts[2], role, codes=codes))
    return columns


def refuse_unused(given: Sequence[Column], found: Sequence[Column]) -> None:
    known = {unspaced(slug(column.heading)): column.heading for column in found}
    if unused := [c.heading for c in given if unspaced(slug(c.heading)) not in known]:
        raise CurateError(f"No table has a column {unused[0]!r}, only {[*known.values()][:50]}.")


def published_set(table: Table) -> PublishedSet | None:
    headings = set(map(slug, table.headings))
    return next((each for each in _MAPPINGS.published.values() if each.signature <= headings), None)


def known_role(heading: str) -> str | None:
    text = unspaced(slug(heading.translate(_SIGNS)))
    return next(
        (r for r, pattern in _MAPPINGS.patterns.items() if re.fullmatch(pattern, text)), None
    )


def flag(role: str, heading: str) -> str:
    return f"--column {shlex.quote(f'{role}={heading}')}"


def assign_roles(
    table: Table, catalogue: Catalogue, given: Sequence[Column], of_photos: Table | None = None
) -> list[Column]:
    """Every column's roles. Stops where a wrong reading would matter, and gives the flag.

    `of_photos` has only the rows whose attributes will be read.
    """
    published = published_set(table)
    names = dict(zip(table.columns, table.headings, strict=True))
    names.pop("", None)
    told: dict[str, list[Column]] = {}
    for source in given_columns(published.columns, catalogue) if published else [], given:
        for name, heading in names.items():
            if own := [c for c in source if unspaced(slug(c.heading)) == unspaced(slug(heading))]:
                told[name] = [replace(column, heading=heading, name=name) for column in own]
    taken = {column.role for own in told.values() for column in own}
    others = {name: heading for name, heading in names.items() if name not in told}
    best = dict(zip(others, column_names(list(others.values()), ALIASES), strict=True))
    columns: list[Column] = []
    for name, heading in names.items():
        if name in told:
            columns += told[name]
            continue
        attribute = catalogue.find(heading) if slug(heading) != "age" else None
        role = best[name] if best[name] in _SINGLE else attribute or known_role(heading) or ""
        column = Column(heading, role, name)
        if role and role in taken and role not in _MAPPINGS.patterns:
            note = f"{heading} repeats {role}, and is left out" if role != "file" else ""
            column = replace(column, role="ignore", note=note)
        elif role == attribute:
            codes = published and published.codes
            column = (
                replace(column, codes=codes)
                if codes
                else _checked_numbers(of_photos or table, column)
            )
        elif role == "label" and not any(class_claims(catalogue, c) for c in table.cells_of(name)):
            column = replace(column, role="")
        elif not role and unspaced(slug(heading)) in _EXPECTED:
            column = replace(column, role="ignore")
        taken.add(column.role)
        columns.append(column)
    for column in columns:
        if column.name not in told and (doubt := _doubt(table, column, taken)):
            read, ignore = flag(doubt[0], column.heading), flag("ignore", column.heading)
            raise CurateError(
                f"{table.place(table.header_line)}: the column {column.heading!r} {doubt[1]}. "
                f"Give `{read}` to read it as that, or `{ignore}`."
            )
    classes = [c for c in columns if c.role == "label" and _has_children(table, c)]
    columns += (replace(column, role="maybe_child") for column in classes)
    return [c if c.role else _unknown(table, c, is_expected=bool(published)) for c in columns]


def _doubt(table: Table, column: Column, roles: set[str]) -> tuple[str, str] | None:
    """If it is unclear what a column says of age: the role that it may have, and why."""
    if column.role not in ("", "age", "born"):
        return None
    ages, words = _MAPPINGS.ages, heading_words(column.heading)
    cells = [cell for cell in table.cells_of(column.name) if not is_unknown(cell)]
    heading = " ".join(words) if ages.other_headings.isdisjoint(words) else ""
    may_be_age = re.search(ages.doubtful_heading, heading)
    may_be_flag = may_be_age or re.search(ages.flag_heading, heading)
    if column.role == "age":
        numbers = [number for number in map(number_in, cells) if number is not None]
        in_groups = re.search("gr|range|band|class|cat|bin|bracket", slug(column.heading))
        if numbers and max(numbers) < 10 and (in_groups or (numbers[1:] and min(numbers) <= 1)):
            return "age", "holds only small numbers, which may be classes and not an age in years"
    elif column.role == "born":
        if cells and not any(map(is_date, cells)):
            return "born", f"should be a date of birth, but no cell is {ACCEPTED_DATES}"
    elif "age" in roles and "unit" in column.name and any(map(units_in_a_year, cells)):
        return "age_unit", "may give the unit of the age"
    elif may_be_flag and cells and all(map(is_answer, cells)):
        # Read as years, 0 and 1 would make infants of everyone.
        return "maybe_child", "holds yes and no, and a yes may mark a child"
    elif may_be_age or _are_age_groups(cells):
        is_birth = any(map(is_date, cells))
        return ("born", "may be a date of birth") if is_birth else ("age", "may be the face's age")
    elif re.search(ages.date_heading, " ".join(words)) and roles & {"born", "taken"} == {"born"}:
        return ("taken", "may be the photo's date") if any(map(is_date, cells)) else None
    return None


def _are_age_groups(cells: Sequence[str]) -> bool:
    """Whether most are ranges such as 3-9 and 20-29, on both sides of adulthood."""
    ranges = [(int(r[1]), int(r[2])) for cell in cells if (r := _RANGE.fullmatch(cell))]
    years = [year for low, high in ranges if low < high for year in (low, high)]
    return len(years) >= len(cells) > 0 and min(years) < ADULT.low <= max(years)


def _has_children(table: Table, column: Column) -> bool:
    return any(map(names_a_child, table.cells_of(column.name)))


def _unknown(table: Table, column: Column, is_expected: bool) -> Column:
    if "name" not in column.name and _has_children(table, column):
        return replace(column, role="maybe_child")
    note = f"the column {column.name} matches no attribute. `--column` can say what it is"
    return replace(column, role="ignore", note="" if is_expected else note)


def _checked_numbers(table: Table, column: Column) -> Column:
    """An attribute's column, unless its numbers cannot be taken for yes and no."""
    place = table.columns.index(column.name)
    texts = {cells[place]: line for line, cells in table.grid if place < len(cells)}
    lines = {n: line for text, line in texts.items() if (n := number_in(text)) is not None}
    if 0 in lines and -1 in lines:
        raise CurateError(
            f"{table.path}: {column.name} holds both 0 (line {lines[0]}) and -1 (line {lines[-1]})"
            f", so either may mean unknown. Say which is yes and which no, as in "
            f"`{flag(column.role, f'{column.heading}:1/-1')}`."
        )
    # Among 0s and 1s, a 9 or 99 is a missing value.
    if point := next((n for n in lines if n > 1 and (n < 9 or not lines.keys() & {0, -1})), None):
        note = (
            f"{column.name} holds {point:g} (line {lines[point]}), so it may be a scale or a code, "
            f"and is not read. Say which is yes and which no, as in "
            f"`{flag(column.role, f'{column.heading}:1/2')}`"
        )
        return replace(column, role="ignore", note=note)
    return column
