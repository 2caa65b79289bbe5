"""Folders whose names may give the age of those in them, such as `3-9`."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path

from curate.archives import subfolders
from curate.tables.ages import CHILD, Age, parse_age
from curate.tables.answers import number_in
from data_manifests.attributes import words_of

# As in 3-9/female/alice/1.jpg. Folders further up are seldom the dataset's own.
_LEVELS = 3


def in_childrens_folders(photos: Iterable[Path], explained: int = 0) -> dict[Path, Path]:
    """The photos under a folder that is named as an age below 18, each with that folder.

    The user has said what the nearest `explained` folders stand for.
    """

    @cache
    def sorts_by_age(parent: Path) -> bool:
        """Dates and codes, such as 03-15 beside 04-20, would be ranges that overlap."""
        numbered = (parent / name for name in subfolders(parent) if re.search(r"\d", name))
        ranges = sorted({(age.low, age.high) for age in map(_age_of, numbered) if age})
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
    """A bare number is more often a subject's, unless the folder above speaks of age."""
    if number_in(folder.name) is None or {"age", "ages"} & {*words_of(folder.parent.name)}:
        with suppress(ValueError):
            return parse_age(folder.name)
    return None
