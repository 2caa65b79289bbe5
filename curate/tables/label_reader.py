"""Reading the rows of a label table, once each column has its role."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from urllib.parse import unquote_plus

from curate.common.names import is_url
from curate.common.sources import Provenance
from curate.tables import ages
from curate.tables.ages import ADULT, CHILD, Age, Dates
from curate.tables.answers import (
    ACCEPTED_ANSWERS,
    class_claims,
    is_answer,
    is_unknown,
    parse_answer,
)
from curate.tables.cells import plain
from curate.tables.columns import heading_words
from curate.tables.credits import CREDITS, credits_in
from curate.tables.label_rows import Claims, LabelTable, Row
from curate.tables.manifests import listing_in
from curate.tables.roles import AGE_ROLES, Column, flag, published_set
from curate.tables.split_names import SPLITS
from curate.tables.subjects import subject_as_written, subject_in
from curate.tables.table import Table
from data_manifests.attributes import Catalogue, slug
from data_manifests.errors import CurateError
from data_manifests.label_tables import table_mappings

_CATEGORIES = table_mappings().categories
# What a yes and a no say of the age.
_FLAGS = {"minor": (CHILD, ADULT), "adult": (ADULT, CHILD), "child": (CHILD, None)}
_RANGE, _RANGE_AS_DATE = re.compile(r"\d+ ?- ?\d+"), re.compile(table_mappings().ages.range_as_date)
_GENDER = Column("gender", "gender")
_HELD = "It may be a child's, so the photo is held"


class LabelReader:
    """Rows of photos go to `labels`, and those that name only a subject to `subjects`."""

    def __init__(
        self,
        table: Table,
        columns: Sequence[Column],
        catalogue: Catalogue,
        labels: LabelTable,
        subjects: LabelTable | None,
    ) -> None:
        self._table, self._columns, self._catalogue = table, columns, catalogue
        self._labels, self._subjects, self._report = labels, subjects, (subjects or labels).report
        self._published = published_set(table)
        self._of_role: dict[str, list[str]] = {}
        for column in columns:
            self._of_role.setdefault(column.role, []).append(column.name)
        self._ages = [column for column in columns if column.role in AGE_ROLES]
        self._general = [column for column in columns if column.role in _CATEGORIES]
        self._own = [c for c in columns if c.role == "label" or c.role in catalogue]
        self._claims, self._split = cache(self._read_claims), cache(self._read_split)
        self._has_ranges = cache(lambda name: any(map(_RANGE.fullmatch, table.cells_of(name))))
        self._has_words = cache(lambda name: any(map(ages.names_a_child, table.cells_of(name))))
        self._units = {column.name: self._unit_of(column) for column in self._ages}

    def read(self, keys: Sequence[str]) -> None:
        """The first filled column with one of these roles names each row's photo."""
        table, labels, subjects = self._table, self._labels, self._subjects
        keys = [name for key in keys for name in self._of_role.get(key, ())]
        for column in self._columns:
            if column.note:
                self._report(table.header_line, column.note)
            elif column in self._own and not keys:
                self._report(table.header_line, f"{column.name} is left out: it needs photos' rows")
        overlong = set(table.overlong_lines(even_if_empty=bool(self._ages)))
        if overlong and self._ages:
            raise table.overlong_error(min(overlong))
        for line, cells in table.rows():
            name = next((plain(cells[key]) for key in keys if cells[key]), "")
            subject = not name and subject_as_written(self._cell(cells, "subject"))
            if line in overlong:
                self._report(line, "the row has more cells than the header, and is left out")
            elif name:
                labels.rows.append(self._row(line, name, cells, self._own))
            elif subjects and subject:
                # Glasses or makeup differ from photo to photo, so no such column is read.
                subjects.rows.append(self._row(line, subject, cells, []))
                if keys and any(cells[column.name] for column in self._own):
                    self._report(line, "the row names no photo, so only age, gender and race count")
            else:
                self._report(
                    line, f"the row has no {' or '.join(keys) or 'subject'}, and is left out"
                )
        general = {n for c in self._general for ns in _CATEGORIES[c.role].values() for n in ns}
        general |= {"young", "old"} if self._of_role.keys() & {*AGE_ROLES[:3]} else set()
        if keys:
            claimed = {name for row in labels.rows for name in row.claims}
            labels.attributes = (general | claimed | self._of_role.keys()) & set(self._catalogue)
        if subjects and (subjects.rows or not keys):
            subjects.attributes = general & set(self._catalogue)
            labels.of_subjects.append(subjects)

    def _cell(self, cells: Mapping[str, str], role: str) -> str:
        return cells[self._of_role[role][0]] if role in self._of_role else ""

    def _cells(self, cells: Mapping[str, str], role: str) -> list[str]:
        texts = [cells[name] for name in self._of_role.get(role, ()) if cells[name]]
        is_encoded = self._published and role in self._published.form_encoded
        return list(map(unquote_plus, texts)) if is_encoded else texts

    def _row(self, line: int, name: str, cells: Mapping[str, str], own: list[Column]) -> Row:
        dates = Dates(tuple(t for t in self._cells(cells, "taken") if not is_unknown(t)))
        is_minor, is_unclear, age, claims = self._age(line, cells, dates)
        # An attribute's own column comes last, and so outranks what age or gender implies.
        for column in (*self._general, *own):
            said = self._claims(column, cells[column.name])
            claims |= said or {}
            if said is None:
                self._report(line, _unreadable(column, cells[column.name]))
        tags = (
            t for text in self._cells(cells, "tags") for t in re.split("[,;|]", text.strip("[]"))
        )
        credits = {
            role: "".join(self._cells(cells, role)) for role in CREDITS if role in self._of_role
        }
        # Beside a better column for the picture, photo_url is its page.
        if "photo_url" in self._of_role.get("ignore", ()):
            credits.setdefault("landing_page", cells["photo_url"])
        listing, subject = listing_in(cells), self._cell(cells, "subject")
        return Row(
            line,
            name,
            {attribute: yes for attribute, yes in claims.items() if attribute in self._catalogue},
            Provenance(
                # An export leaves the cell empty where there is no subject.
                subject=subject_as_written(subject) if listing else subject_in(subject, name),
                split=self._split(self._cell(cells, "split").lower()),
                **(credits_in(credits) if credits else {}),
            ),
            is_minor=is_minor,
            sha256=self._cell(cells, "sha256").lower() or None,
            listing=listing,
            age=age,
            url=next(filter(is_url, (self._cell(cells, "url"), name)), None),
            caption="\n".join(self._cells(cells, "caption")) or None,
            tags=tuple(filter(None, (tag.strip().strip("'\"") for tag in tags))),
            born=next(filter(ages.is_date, self._cells(cells, "born")), None),
            dates=dates,
            age_unclear=is_unclear,
        )

    def _read_claims(self, column: Column, text: str) -> Claims | None:
        """None if the cell cannot be read."""
        role, text = column.role, column.read(text)
        if is_unknown(text):
            return {}
        if role == "label":
            claims = class_claims(self._catalogue, text)
            genders = (self._read_claims(_GENDER, name) for name, yes in claims.items() if yes)
            return (next(filter(None, genders), {}) | claims) or None
        if values := _CATEGORIES.get(role):
            named = values.get(slug(text))
            return None if named is None else {n: n in named for ns in values.values() for n in ns}
        try:
            yes = parse_answer(text)
        except ValueError:
            yes = class_claims(self._catalogue, text).get(role)
            if yes is None:
                return None
        opposite = self._published and self._published.opposites.get(role)
        return {} if yes is None else {role: yes} | ({opposite: not yes} if opposite else {})

    def _age(
        self, line: int, cells: Mapping[str, str], dates: Dates
    ) -> tuple[bool | None, bool, str | None, Claims]:
        """Whether the row may be a minor's, whether that is unclear, the cell, and its claims."""
        found: dict[str, Age] = {}
        doubts, hints = [], []
        for column in self._ages:
            text = cells[column.name]
            try:
                if column.role == "maybe_child":
                    hints += [column.name] if self._hints_at_a_child(column, text) else []
                elif age := self._read_age(column, cells, dates):
                    found[column.name] = age
            except ValueError:
                doubts.append(text)
                beside = ", ".join([*dates.taken, *self._cells(cells, "age_unit")])
                unless = f", or {beside[:80]!r} is unreadable" if beside else ""
                self._report(line, f"{_unreadable(column, text)}{unless}. {_HELD}")
        minors = [name for name, age in found.items() if age.may_be_minor]
        if minors and len(minors) < len(found):
            adult = next(name for name in found if name not in minors)
            said = f"{adult} is an adult's, but {minors[0]} is {cells[minors[0]]!r}"
            self._report(line, f"{said}, so the photo is held. `--column ignore=` drops a column")
            return True, True, cells[minors[0]], {}
        if minors or doubts:
            return True, not minors, cells[minors[0]] if minors else doubts[0], {}
        if hints and not found:
            self._report(line, f"{hints[0]} suggests a child, so the photo is held")
            return True, True, f"{hints[0]}: {cells[hints[0]]}", {}
        # A mere "adult" beside an exact age must not blur it.
        claims = ages.age_claims(age for age in found.values() if ages.age_claims([age]))
        if len(claims) < 2 and found.keys() & self._of_role.get("born", ()):
            self._report(line, "the dates leave open whether the face is young or old")
        return (
            (False, False, cells[next(iter(found))], claims) if found else (None, False, None, {})
        )

    def _read_age(self, column: Column, cells: Mapping[str, str], dates: Dates) -> Age | None:
        text = cells[column.name]
        if column.role == "born":
            return ages.age_from_birth(text, dates)
        if column.role in _FLAGS:
            yes = parse_answer(column.read(text))
            return None if yes is None else _FLAGS[column.role][not yes]
        if _RANGE_AS_DATE.fullmatch(text) and self._has_ranges(column.name):
            return CHILD
        return ages.parse_age(text, self._cell(cells, "age_unit") or self._units[column.name])

    def _unit_of(self, column: Column) -> str:
        """From the column's role, its heading, or a second row of headings."""
        below = next(self._table.rows(), (0, {column.name: ""}))[1][column.name]
        words = [column.role.removeprefix("age_"), *heading_words(column.heading), below]
        units = (re.sub("^.*age(in)?|old$", "", word) if word != "tage" else word for word in words)
        return next(filter(ages.units_in_a_year, units), "")

    def _read_split(self, text: str) -> str | None:
        column = next((column for column in self._columns if column.role == "split"), None)
        if column and (text := column.read(text)) not in SPLITS and not is_unknown(text):
            raise CurateError(
                f"{self._table.path}: the split {text[:40]!r} is not train, val or test. Say which "
                f"is which, as in `{flag('split', f'{column.heading}:0/1/2')}` or, with no val, "
                f"`:0/1`. Or give `{flag('ignore', column.heading)}`."
            )
        return SPLITS.get(text)

    def _hints_at_a_child(self, column: Column, text: str) -> bool:
        """A column names classes, or else says yes and no."""
        if self._has_words(column.name) and not column.codes:
            return ages.names_a_child(text)
        return is_answer(text := column.read(text)) and bool(parse_answer(text))


def _unreadable(column: Column, text: str) -> str:
    accepted = {
        **dict.fromkeys(AGE_ROLES[:2], ages.ACCEPTED_AGES),
        **{role: ", ".join(values).replace("_", " ") for role, values in _CATEGORIES.items()},
        "born": ages.ACCEPTED_DATES,
        "label": "an attribute, such as glasses or no_glasses",
    }.get(column.role, ACCEPTED_ANSWERS)
    problem = f"{column.name} has the unreadable value {text[:80]!r} (accepted: {accepted})"
    if column.role == "gender" and text.isdigit():
        return f"{problem}. Give its codes by `{flag('gender', f'{column.heading}:MALE/FEMALE')}`"
    return problem
