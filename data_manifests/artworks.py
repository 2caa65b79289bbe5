"""Whether a title or category says that a picture shows a statue, a painting or a doll."""

import re
from functools import cache

from data_manifests.files import read_manifest
from data_manifests.phrases import any_of, find_phrase, readable


def speaks_of_an_artwork(text: str) -> str | None:
    """The words of `text` that name a made likeness of a person, in lower case, or None.

    Someone who makes one, or poses beside one, does not count: "Ann in front of a statue".
    """
    return find_phrase(readable(text), *_patterns())


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    one = {name: any_of(phrases) for name, phrases in read_manifest("artworks").items()}
    ambiguous = one["ambiguous"]
    signs = (
        rf"{one['words']}\b",
        rf"{one['materials']} ?(?:portrait )?{ambiguous}s?\b",
        rf"{ambiguous}s? {one['after_ambiguous']}\b",
        rf"^{ambiguous}$",
        rf"\w*?{one['fragments']}\w*",
    )
    # What follows "beside" is the setting, and no longer the subject.
    harmless = rf"\b{one['harmless']}\b|(?<=\w )\b{one['beside']}\b.*"
    return re.compile(harmless), re.compile(rf"\b(?:{'|'.join(signs)})")
