"""Finding listed words in titles, tags and file names, however these are spelt."""

import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

_DIGITS_OR_LETTERS = re.compile(r"\d+(?:[.,]\d(?!\d))?|[^\W\d_]+")


def readable(text: str) -> str:
    return unicodedata.normalize("NFKC", unquote(text))


def find_phrase(text: str, harmless: re.Pattern[str], wanted: re.Pattern[str]) -> str | None:
    """The first match in lower case, once all that is harmless is taken out."""
    # Capitals may part words (LittleBoy) or be mere decoration (bOy), so read it both ways.
    for spelling in (_split_at_capitals(text), text):
        if found := wanted.search(harmless.sub("|", _spaced(spelling))):
            return found[0]
    return None


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for these phrases, each of which may also be run together, as in a tag."""
    spaced = (_spaced(unicodedata.normalize("NFKC", phrase)) for phrase in phrases)
    longest_first = sorted(spaced, key=len, reverse=True)
    return f"(?:{'|'.join(phrase.replace(' ', ' ?') for phrase in longest_first)})"


def _split_at_capitals(text: str) -> str:
    return "".join(
        f" {letter}" if letter.isupper() and (before.islower() or after.islower()) else letter
        for before, letter, after in zip(f" {text}", text, f"{text[1:]} ", strict=False)
    )


def _spaced(text: str) -> str:
    """Words and numbers in lower case, with one space between them."""
    return " ".join(_DIGITS_OR_LETTERS.findall(text.lower()))
