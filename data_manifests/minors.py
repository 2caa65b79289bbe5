"""Whether a title, tag, description or file name suggests a child."""

import re
from collections.abc import Iterable
from functools import cache

from data_manifests.files import read_manifest
from data_manifests.phrases import any_of, find_phrase, readable

# The number ends its clause, unlike that of "Berlin, 7 May" or "Berlin, 7.5.2019".
_NAME_AND_AGE = re.compile(
    r"\b([^\W\d]{2,30}), ?(?:1[0-7]|[1-9]|\d\d? (?:month|week)s?)"
    r"(?= *$|[,;)](?! ?\d)|\.(?! ?\d| \w)| and [A-Z])",
    re.MULTILINE,
)


def speaks_of_a_child(text: str) -> str | None:
    """The words of `text` that suggest someone under 18, in lower case, or None.

    This errs on the cautious side: "girl" counts, although captions also use it of adults.
    None is no proof of an adult, since most captions say nothing of age.
    """
    text = readable(text)
    return find_phrase(text, *_patterns()) or _name_and_age(text)


def _name_and_age(text: str) -> str | None:
    """As in "Emma, 7". Any capitalised word may be a name, except those that are listed."""
    for found in _NAME_AND_AGE.finditer(text.replace("_", " ")):
        if found[1].istitle() and found[1].lower() not in _not_names():
            return found[0].lower()
    return None


@cache
def _not_names() -> frozenset[str]:
    return frozenset(read_manifest("minors")["not_names"])


def _not_after(words: Iterable[str]) -> str:
    return "".join(rf"(?<!\b{word} )" for word in words)


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    lists = read_manifest("minors")
    one = {name: any_of(phrases) for name, phrases in lists.items()}
    digits = r"(?<!\d[.,])(?:1[0-7]|0?\d)(?:[.,]\d)?"
    number = rf"(?:{digits}|{_not_after(lists['tens'])}{one['numbers']})"
    companions = rf"{one['companions']}{{1,3}}"
    signs = (
        rf"{one['words']}\b",
        rf"{companions}{one['short_words']}(?:{companions})?\b",
        rf"{one['short_words']}{companions}\b",
        rf"\w*?{one['fragments']}\w*",
        rf"{number} ?{one['years']} ?olds?\b",
        rf"{_not_after(lists['not_before_age'])}{digits} {one['years']}\b"
        rf"(?! {one['not_after_age']}\b)",
        rf"{digits} {one['years_unspaced']}",
        rf"(?:\d{{1,3}}|{one['numbers']}) ?{one['shorter_units']}\b",
        rf"at (?:\d\d?|{one['numbers']}) {one['infant_units']}\b(?! {one['not_after_age']}\b)",
        rf"{one['before_age']} {number}\b",
        rf"{number}(?: (?:st|nd|rd|th))? ?{one['after_ordinal']}\b",
        # Age classes in sport.
        r"(?:u 1[0-8]|under 18)(?: s)?\b(?! \d{3})",
    )
    return re.compile(rf"\b{one['harmless']}\b"), re.compile(rf"\b(?:{'|'.join(signs)})")
