"""Yes, no and unknown, as people and programs spell them."""

import re
import unicodedata
from collections.abc import Sequence

from data_manifests.attributes import Catalogue, slug
from data_manifests.label_tables import table_mappings

ACCEPTED_ANSWERS = "yes, no, true, false, 1, 0, -1 or an empty cell"
_UNKNOWN = ("unknown", "na", "n_a", "nan", "null", "can_t_tell")
_WORDS = dict.fromkeys(table_mappings().yes, True) | dict.fromkeys(table_mappings().no, False)
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")


def parse_answer(text: str) -> bool | None:
    """Yes, no or unknown, in any usual spelling. Raises ValueError for anything else."""
    if (number := number_in(text)) in (1, 0, -1):
        return number == 1
    if is_unknown(text):
        return None
    if slug(text) in _WORDS:
        return _WORDS[slug(text)]
    raise ValueError(text)


def is_answer(text: str) -> bool:
    return number_in(text) in (1, 0, -1) or slug(text) in _WORDS


def is_unknown(text: str) -> bool:
    return normalised(text) in ("", "?", "-") or slug(text) in _UNKNOWN


def number_in(text: str) -> float | None:
    """The number that a cell holds, with a decimal point or comma; None if it holds more."""
    text = normalised(text)
    return float(text.replace(",", ".")) if len(text) < 50 and _NUMBER.fullmatch(text) else None


def normalised(text: str) -> str:
    """In lower case, with plain digits, dashes and spaces, and no spreadsheet's apostrophe."""
    text = re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(text.split()).removeprefix("'")


def decoded(text: str, codes: Sequence[str], meanings: Sequence[str]) -> str:
    """What a cell means in a column that has its own words or numbers. Any other is unknown."""
    cell, *keys = (normalised(t) if (n := number_in(t)) is None else n for t in (text, *codes))
    return meanings[keys.index(cell)] if cell in keys else ""


def class_names(text: str) -> list[str]:
    """The classes in a cell, which may be a list as Python or Label Studio writes one."""
    return re.split("[,;|]", text.removeprefix('{"choices":'))


def class_claims(catalogue: Catalogue, text: str) -> dict[str, bool]:
    """The attributes that names of classes affirm or deny: glasses, with_glasses, no_glasses."""
    claims = {}
    for part in map(slug, class_names(text)):
        rest, is_denied = re.subn("^(without|non|not|no)_?", "", part)
        if name := catalogue.find(part):
            claims[name] = True
        elif name := catalogue.find(re.sub("^(with|wearing)_", "", rest)):
            claims[name] = not is_denied
    return claims
