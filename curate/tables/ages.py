"""Ages in tables. Only forms that are known count as read, so a mangled age admits no child."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache

from curate.tables.answers import ACCEPTED_ANSWERS, is_unknown, normalised, number_in, parse_answer
from curate.tables.cells import HEADER_WITHIN
from curate.tables.columns import heading_words
from curate.tables.documents import Grid
from data_manifests.label_tables import table_mappings

_AGES = table_mappings().ages
ACCEPTED_DATES = "a year such as 1990, or a date such as 1990-04-23"
_OLDEST = 125
# How far off an age such as "about 19" may be.
_ROUGHLY = 2
_SIGNS = str.maketrans({"+": " plus ", "<": " under ", ">": " over ", "≥": " over "})
_PER_YEAR = {"month": 12, "week": 52.2, "day": 365.25}
_CHILDREN = ("child", "kid", "baby", "infant", "toddler", "teen", "teenager", "adolescent")
_A_CHILD = re.compile(
    rf"(?:(?:{'|'.join(_CHILDREN)})(?:s|ren)?|babies|pa?ediatric)[\W\d]*", re.IGNORECASE
)
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_YEARS = re.compile(rf" ?(?<![a-z])(?:{'|'.join(map(re.escape, _AGES.years))})\.?(?![a-z/])")


@dataclass(frozen=True)
class Age:
    """The least and the most years that a cell can mean."""

    low: float
    high: float

    @property
    def may_be_minor(self) -> bool:
        return self.low < _AGES.adult_from


@dataclass(frozen=True)
class Dates:
    """A row's dates, or their columns: those of the photo itself, and any others."""

    taken: tuple[str, ...] = ()
    others: tuple[str, ...] = ()

    @classmethod
    def among(cls, headings: Mapping[str, str]) -> "Dates":
        words = {column: heading_words(heading) for column, heading in headings.items()}
        taken = [c for c in words if re.fullmatch(_AGES.taken_heading, "".join(words[c]))]
        texts = {c: " ".join(words[c]) for c in words if c not in taken}
        others = (c for c, text in texts.items() if re.search(_AGES.date_heading, text))
        return cls(
            tuple(taken), tuple(c for c in others if not re.search(_AGES.birth_heading, texts[c]))
        )

    def in_row(self, cells: Mapping[str, str]) -> "Dates":
        return Dates(
            tuple(cells[column] for column in self.taken if not is_unknown(cells[column])),
            tuple(cells[column] for column in self.others if is_date(cells[column])),
        )


NO_DATES = Dates()


@dataclass(frozen=True)
class AgeColumn:
    """`read` takes a whole row. It gives None for unknown, and ValueError for unreadable.

    `beside` are the other columns that may be what is unreadable.
    """

    read: Callable[[Mapping[str, str]], Age | None]
    accepted: str
    beside: tuple[str, ...] = ()
    is_birth: bool = False
    # Whether a stated age outranks it.
    is_hint: bool = False


def age_column(
    column: str, heading: str, dates: Dates = NO_DATES, unit: str | None = None
) -> AgeColumn | None:
    """How to read a column that tells of age, or None. `unit` is the column of its unit."""
    signed = heading_words(heading.translate(_SIGNS))
    if flag := _flag_reader("".join(word for word in signed if word not in ("is", "age"))):
        return AgeColumn(lambda cells: flag(cells[column]), ACCEPTED_ANSWERS)
    words = heading_words(heading)
    if not _AGES.other_headings.isdisjoint(words):
        return None
    if re.search(_AGES.age_heading, " ".join(words)):
        per_year = _per_year(words)

        @cache
        def read(text: str, its_unit: str) -> Age | None:
            own = _per_year(heading_words(its_unit))
            in_years = is_unknown(its_unit) or _YEARS.fullmatch(normalised(its_unit))
            # A column that is only called `unit` may be a hospital's.
            if unit == "age_unit" and not (own or in_years or is_unknown(text)):
                raise ValueError(its_unit)
            return parse_age(text, own or per_year or 1)

        return AgeColumn(
            lambda cells: read(cells[column], cells[unit] if unit else ""),
            "25, 25 years, 20-29, 30s, 70+ or adult",
            (unit,) if unit else (),
        )
    if re.search(_AGES.birth_heading, " ".join(words)):

        def from_birth(cells: Mapping[str, str]) -> Age | None:
            if {"month", "day"} & {*words} and re.fullmatch(r"\d\d?(\.0)?|\D+", cells[column]):
                return None  # The 4 or the April of a date that lies in three columns.
            return age_from_birth(cells[column], dates.in_row(cells))

        return AgeColumn(from_birth, ACCEPTED_DATES, dates.taken, is_birth=True)
    return None


def group_column(column: str, cells: Iterable[str]) -> AgeColumn | None:
    """A column of any heading, such as `group`, in which a cell is just a word for a child."""
    if "name" in column or not any(map(_A_CHILD.fullmatch, cells)):
        return None
    child = Age(0, _AGES.adult_from - 1)
    return AgeColumn(
        lambda row: child if _A_CHILD.fullmatch(row[column]) else None, "any text", is_hint=True
    )


def is_unit(text: str) -> bool:
    """Whether a cell holds only a unit other than years, as a second row of headings does."""
    words = [word for word in heading_words(text) if word != "in"]
    return len(words) == 1 and words[0].isalpha() and _per_year(words) is not None


def age_from_birth(born: str, dates: Dates) -> Age | None:
    """The youngest age at these dates. Without the photo's own, it cannot show an adult."""
    if is_unknown(born):
        return None
    first_birth, last_birth = _days_meant(born)
    days = map(_days_meant, dates.taken or (*dates.others, date.today().isoformat()))
    first, last = min(days)
    age = Age(_whole_years(last_birth, first), _whole_years(first_birth, last))
    return age if dates.taken or age.may_be_minor else None


def is_date(text: str) -> bool:
    with suppress(ValueError):
        return bool(_days_meant(text))
    return False


def may_tell_of_a_child(grid: Grid) -> bool:
    """Whether a child's age, or a date of birth, stands under or beside such a heading."""
    for top, (_, headings) in enumerate(grid):
        for place, heading in enumerate(headings):
            if not (column := _column_headed(heading)):
                continue
            below = grid[top + 1 :] if top < HEADER_WITHIN else ()
            texts = {cells[place] for _, cells in below if place < len(cells)}
            for text in texts.union(headings[place + 1 :]):
                with suppress(ValueError):
                    age = column.read({"": text})
                    if (age and age.may_be_minor) or (column.is_birth and is_date(text)):
                        return True
    return False


@lru_cache(maxsize=1000)
def _column_headed(text: str) -> AgeColumn | None:
    return age_column("", text) if len(text) <= 40 and number_in(text) is None else None


def parse_age(text: str, per_year: float = 1) -> Age | None:
    """An age or a range of ages; None if unknown. Raises ValueError for any other text.

    `per_year` is 12 where the heading says that the numbers are months.
    """
    if is_unknown(text) or normalised(text) in _AGES.unknown:
        return None
    if len(text) > 50:
        raise ValueError(text)
    text = normalised(text)
    if group := _AGES.groups.get(re.sub("[-_]", " ", text)):
        return Age(*group)
    text, rough = re.subn(r"^(?:~|about|around|approx(?:imately|\.)?|circa|ca?\.?) ?", "", text)
    text = re.sub(r"^aged? ", "", _in_digits(text))
    if unit := re.fullmatch(r"(.*\d) ?(month|week|day)s?(?: old)?", text):
        if whole := re.fullmatch(r"(\d+),? (?:and )?(?:1[01]|\d)", _YEARS.sub("", unit[1])):
            text = whole[1]  # 25 years 3 months
        else:
            text, per_year = unit[1], _PER_YEAR[unit[2]]
    low, high = _bounds(_YEARS.sub("", text).strip())
    low, high = low / per_year, high / per_year
    if not 0 <= low <= min(high, _OLDEST) or _OLDEST < high < math.inf:
        raise ValueError(text)
    return Age(low - rough * _ROUGHLY, high + rough * _ROUGHLY)


def age_claims(ages: Iterable[Age]) -> dict[str, bool]:
    """`young` and `old`, where all these ages agree. A range that straddles a limit gives none."""
    years = [bound for age in ages for bound in (age.low, age.high)]
    answers = {
        "young": {bound < _AGES.young_until + 1 for bound in years},
        "old": {bound >= _AGES.old_from for bound in years},
    }
    return {name: found.pop() for name, found in answers.items() if len(found) == 1}


def _per_year(words: Sequence[str]) -> float | None:
    """How many of the unit that these words name make a year. None for years, or no unit."""
    for unit, per_year in _PER_YEAR.items():
        if any(w.removeprefix("age") in _AGES.units[unit] or w.endswith(f"{unit}s") for w in words):
            return per_year
    return None


def _in_digits(text: str) -> str:
    """Spelt-out numbers as digits: twenty-five, thirties."""

    def digits(words: re.Match[str]) -> str:
        tens = _AGES.tens.index(words[1] + "y") + 2
        if words[2] == "ies":
            return f"{tens}0s"
        return f"{tens}{_AGES.ones.index(words[3]) + 1 if words[3] else 0}"

    stems = "|".join(word.removesuffix("y") for word in _AGES.tens)
    return re.sub(rf"\b({stems})(ies|y)(?:[- ]({'|'.join(_AGES.ones)}))?\b", digits, text)


def _bounds(text: str) -> tuple[float, float]:
    def numbers(pattern: str) -> list[float]:
        found = re.fullmatch(pattern.replace("N", _NUMBER), text)
        return [float(n.replace(",", ".")) for n in found.groups() if n] if found else []

    if (number := number_in(text)) is not None:
        return number, number
    if found := numbers(r"(?:between )?N ?(?:-|to|and|~|_) ?N|[(\[](\d+) ?[,-] ?(\d+)[)\]]"):
        return found[0], found[1]
    if found := numbers(r"(?:(?:early|mid|late)[- ]?)?(\d0)['\u2019]?s"):
        return found[0], found[0] + 9
    if found := numbers(
        r"(?:more than|older than|over|above|at least|>=?|≥) ?N"
        r"|N ?(?:\+|plus|(?:and|or|&) (?:over|older|above|more|up))"
    ):
        return found[0], math.inf
    if found := numbers(r"(?:less than|younger than|under|below|up to|<=?|≤) ?N"):
        return 0, found[0]
    raise ValueError(text)


def _flag_reader(heading: str) -> Callable[[str], Age | None] | None:
    """For a column of yes and no, such as `is_minor` or `over_18`."""
    child, adult = Age(0, _AGES.adult_from - 1), Age(_AGES.adult_from, math.inf)
    meanings: dict[bool | None, Age]
    if heading in ("minor", "under", "underage", "under18", "juvenile"):
        meanings = {True: child, False: adult}
    elif heading in _CHILDREN:
        meanings = {True: child}
    elif heading in ("adult", "over18", "18plus", "18orover", "18orolder"):
        meanings = {True: adult, False: child}
    else:
        return None
    return lambda text: meanings.get(parse_answer(text))


def _days_meant(text: str) -> tuple[date, date]:
    """The first and last day that a date can mean. 01/02/1990 is ambiguous, so gives its year."""
    text = normalised(text)
    if day := re.match(r"((?:18|19|20)\d\d)([-:/]?)(\d\d)\2(\d\d)(?!\d)", text):
        return (date(int(day[1]), int(day[3]), int(day[4])),) * 2
    years = re.findall(r"(?<!\d)(?:18|19|20)\d\d(?!\d)", text)
    if len(years) != 1:
        raise ValueError(text)
    return date(int(years[0]), 1, 1), date(int(years[0]), 12, 31)


def _whole_years(start: date, end: date) -> int:
    return end.year - start.year - ((end.month, end.day) < (start.month, start.day))
