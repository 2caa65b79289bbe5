"""Ages in tables. Only forms that are known count as read, so a mangled age admits no child."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from itertools import product

from curate.tables.answers import class_names, is_unknown, normalised, number_in
from data_manifests.label_tables import table_mappings

_AGES = table_mappings().ages
ACCEPTED_AGES = "25, 25 years, 20-29, 30s, 70+ or adult"
ACCEPTED_DATES = "a year such as 1990, or a date such as 1990-04-23"
A_CHILD = re.compile(
    rf"(?:{table_mappings().patterns['child']}(?:s|ren)?|babies|pa?ediatric)[\W\d]*", re.I
)
_OLDEST = 125
# How far off an age such as "about 19" may be.
_ROUGHLY = 2
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_YEARS = re.compile(rf" ?(?<![a-z])(?:{'|'.join(map(re.escape, _AGES.years))})\.?(?![a-z/])")
_WORDS = _AGES.groups | {
    f"{ten} {one}".strip(): (10 * tens + ones,) * 2
    for (tens, ten), (ones, one) in product(enumerate(_AGES.tens, 2), enumerate(["", *_AGES.ones]))
}


@dataclass(frozen=True)
class Age:
    """The least and the most years that a cell can mean."""

    low: float
    high: float

    @property
    def may_be_minor(self) -> bool:
        return self.low < _AGES.adult_from


CHILD, ADULT = Age(0, _AGES.adult_from - 1), Age(_AGES.adult_from, math.inf)


@dataclass(frozen=True)
class Dates:
    """When a row's photo was taken, as its cells write it."""

    taken: tuple[str, ...] = ()


NO_DATES = Dates()


@lru_cache(maxsize=10_000)
def parse_age(text: str, unit: str = "") -> Age | None:
    """An age or a range of ages; None if unknown. Raises ValueError for any other text or unit."""
    if is_unknown(text) or normalised(text) in _AGES.unknown:
        return None
    per_year = (
        1 if is_unknown(unit) or _YEARS.fullmatch(normalised(unit)) else units_in_a_year(unit)
    )
    if len(text) > 50 or not per_year:
        raise ValueError(text)
    text = normalised(text)
    if A_CHILD.fullmatch(text):
        return CHILD
    if group := _WORDS.get(re.sub("[-_]", " ", text)):
        return Age(*group)
    text, rough = re.subn(r"^(?:~|about|around|approx(?:imately|\.)?|circa|ca?\.?) ?", "", text)
    text = re.sub(r"^age[ds]?[ _-]?", "", text)
    if own := re.fullmatch(r"(.*\d) ?(month|week|day)s?(?: old)?", text):
        if whole := re.fullmatch(r"(\d+),? (?:and )?(?:1[01]|\d)", _YEARS.sub("", own[1])):
            text, per_year = whole[1], 1  # 25 years 3 months
        else:
            text, per_year = own[1], units_in_a_year(own[2])
    low, high = (bound / per_year for bound in _bounds(_YEARS.sub("", text).strip()))
    if not 0 <= low <= min(high, _OLDEST) or _OLDEST < high < math.inf:
        raise ValueError(text)
    return Age(low - rough * _ROUGHLY, high + rough * _ROUGHLY)


def names_a_child(text: str) -> bool:
    """Whether one of the classes in a cell is `child`, `teen` or the like."""
    return any(A_CHILD.fullmatch(name.lstrip(" ['\"")) for name in class_names(text))


def units_in_a_year(unit: str) -> float:
    """12 for "months" or "(in months)", and so on. 0 for any text that is no such unit."""
    word = normalised(unit).strip("()[]. ").removeprefix("in ")
    return next((number for spellings, number in _AGES.units if re.fullmatch(spellings, word)), 0)


def age_from_birth(born: str, dates: Dates) -> Age | None:
    """The ages that these dates allow. Without the photo's date, they cannot show an adult."""
    if is_unknown(born):
        return None
    first_birth, last_birth = _days_meant(born)
    first, last = min(map(_days_meant, dates.taken or [date.today().isoformat()]))
    age = Age(_whole_years(last_birth, first), _whole_years(first_birth, last))
    if age.high < 0 or age.low > _OLDEST:
        raise ValueError(born)
    return age if dates.taken or age.may_be_minor else None


def is_date(text: str) -> bool:
    try:
        return bool(_days_meant(text))
    except ValueError:
        return False


def age_claims(ages: Iterable[Age]) -> dict[str, bool]:
    """`young` and `old`, where all these ages agree. A range that straddles a limit gives none."""
    years = [bound for age in ages for bound in (age.low, age.high)]
    answers = {
        "young": {bound < _AGES.young_until + 1 for bound in years},
        "old": {bound >= _AGES.old_from for bound in years},
    }
    return {name: found.pop() for name, found in answers.items() if len(found) == 1}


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


@lru_cache(maxsize=10_000)
def _days_meant(text: str) -> tuple[date, date]:
    """The first and last day that a date can mean: 01/02/1990 has two, and 1990 a year of them."""
    from dateutil.parser import parse

    text = normalised(text)
    if day := re.match(r"((?:18|19|20)\d\d)([-:/.]?)(\d\d)\2(\d\d)(?!\d)", text):
        return (date(int(day[1]), int(day[3]), int(day[4])),) * 2
    years = re.findall(r"(?<!\d)(?:18|19|20)\d\d(?!\d)", text)
    if len(years) != 1 or len(text) > 50:
        raise ValueError(text)
    ends = datetime(int(years[0]), 1, 1), datetime(int(years[0]), 12, 31)
    try:
        orders = {False, not text.startswith(years[0])}
        days = [parse(text, default=e, dayfirst=o, ignoretz=True) for e, o in product(ends, orders)]
    except (ValueError, OverflowError):  # Such as a month in another language.
        days = list(ends)
    return max(min(days), ends[0]).date(), min(max(days), ends[1]).date()


def _whole_years(start: date, end: date) -> int:
    return end.year - start.year - ((end.month, end.day) < (start.month, start.day))
