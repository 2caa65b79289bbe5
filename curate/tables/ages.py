"""Ages in tables. Only forms that are known count as read, so a mangled age admits no child."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache

from curate.tables.answers import ACCEPTED_ANSWERS, is_unknown, normalised, number_in, parse_answer
from curate.tables.columns import heading_words
from data_manifests.label_tables import table_mappings

_AGES = table_mappings().ages
_OLDEST = 125
# How far off an age such as "about 19" may be.
_ROUGHLY = 2
_PER_YEAR = {"month": 12, "week": 52.2, "day": 365.25}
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
class AgeColumn:
    """`read` takes a whole row. It gives None for unknown, and ValueError for unreadable."""

    read: Callable[[Mapping[str, str]], Age | None]
    accepted: str


def age_column(column: str, heading: str, taken: str | None) -> AgeColumn | None:
    """How to read a column that tells of age, or None. `taken` is the photo date's column."""
    words = heading_words(heading)
    if flag := _flag_reader("".join(word for word in words if word not in ("is", "age"))):
        return AgeColumn(lambda cells: flag(cells[column]), ACCEPTED_ANSWERS)
    if not _AGES.other_headings.isdisjoint(words):
        return None
    if re.search(_AGES.age_heading, " ".join(words)):
        unit = next((n for unit, n in _PER_YEAR.items() if _names_unit(unit, words)), 1)
        read = cache(lambda text: parse_age(text, unit))
        return AgeColumn(
            lambda cells: read(cells[column]), "25, 25 years, 20-29, 30s, 70+ or adult"
        )
    if re.search(_AGES.birth_heading, " ".join(words)):
        return AgeColumn(
            lambda cells: _age_from_birth(cells[column], cells[taken] if taken else ""),
            "a year such as 1990, or a date such as 1990-04-23",
        )
    return None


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


def _names_unit(unit: str, words: list[str]) -> bool:
    return any(word in _AGES.units[unit] or word.endswith(f"{unit}s") for word in words)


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
    if heading in ("minor", "under", "underage", "under18"):
        meanings = {True: child, False: adult}
    elif heading in ("child", "kid", "baby", "teen", "teenager"):
        meanings = {True: child}
    elif heading in ("adult", "over18", "18plus"):
        meanings = {True: adult, False: child}
    else:
        return None
    return lambda text: meanings.get(parse_answer(text))


def _age_from_birth(born: str, taken: str) -> Age | None:
    """Without the photo's date, a birth date can show a child but cannot show an adult."""
    if is_unknown(born):
        return None
    first_birth, last_birth = _days_meant(born)
    first, last = (date.today(),) * 2 if is_unknown(taken) else _days_meant(taken)
    age = Age(_whole_years(last_birth, first), _whole_years(first_birth, last))
    return None if is_unknown(taken) and not age.may_be_minor else age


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
