"""Folders whose names may give the age of those in them, such as `3-9`."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path

from curate.archives import subfolders
from curate.tables.ages import CHILD, Age, parse_age

# As in 3-9/female/alice/1.jpg. Folders further up are seldom the dataset's own.
_LEVELS = 3
_TWO_NUMBERS = re.compile(r"(\d+)[-_](\d+)")


def in_childrens_folders(photos: Iterable[Path], explained: int = 0) -> dict[Path, Path]:
    """The photos under a folder that is named as an age below 18, each with that folder.

    The user has said what the nearest `explained` folders stand for.
    """

    @cache
    def sorts_by_age(parent: Path) -> bool:
        """Dates and codes, such as 03-15 or 2_1, make ranges that overlap or run backwards."""
        numbered = [name for name in subfolders(parent) if re.search(r"\d", name)]
        pairs = filter(None, map(_TWO_NUMBERS.fullmatch, numbered))
        if any(int(pair[1]) >= int(pair[2]) for pair in pairs):
            return False
        ages = filter(None, (_age_of(parent / name) for name in numbered))
        ranges = sorted({(age.low, age.high) for age in ages})
        return all(first[1] <= second[0] for first, second in pairwise(ranges))

    @cache
    def nearest(parent: Path) -> Path | None:
        for folder in [parent, *parent.parents][explained:_LEVELS]:
            age = _age_of(folder)
            if age and age.may_be_minor and (age is CHILD or sorts_by_age(folder.parent)):
                return folder
        return None

    return {photo: folder for photo in photos if (folder := nearest(photo.parent))}


def _age_of(folder: Path) -> Age | None:
    """One number, such as 007 or 6 months, is a subject or a visit unless it is called an age."""
    with suppress(ValueError):
        is_called_so = re.search(
            r"(?<![a-z])age[ds]?(?![a-z])", "/".join(folder.parts[-2:]).lower()
        )
        if (age := parse_age(folder.name)) and (age.low < age.high or is_called_so):
            return age
    return None
