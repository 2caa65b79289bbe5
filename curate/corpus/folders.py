"""Telling from a layout of folders whether each holds one person's photos."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache
from pathlib import PurePath

from data_manifests.attributes import Catalogue, slug, words_of

# Folders with such words in their names sort photos by something other than the person.
_OTHER_SORTING = {
    *("train", "training", "test", "testing", "val", "valid", "validation", "gallery", "probe"),
    *("yes", "no", "not", "with", "without", "positive", "negative", "before", "after"),
    *("batch", "part", "images", "photos", "frontal", "profile"),
}
# Among few folders, large ones are batches or classes. People come in larger numbers.
_PHOTOS_FOR_EACH_SIBLING = 15
_FEWEST_NAMED, _FEWEST_NUMBERED = 4, 2


def person_folders(paths: Collection[str], catalogue: Catalogue) -> dict[str, str]:
    """For each file that lies under a folder that seems to be one person's, that folder.

    Taking a batch for a person only makes the split coarser. Taking a person for a batch puts
    them on both sides of it, so the doubt goes to the person.
    """
    folder_of = cache(PurePath)  # Making a path for each photo is the slow part.
    parents = {path: folder_of(os.path.dirname(path)) for path in paths}  # noqa: PTH120
    sizes = Counter[PurePath]()
    for parent, photos in Counter(parents.values()).items():
        for folder in parent, *parent.parents:
            sizes[folder] += photos
    siblings = defaultdict(list)
    for folder in sizes:
        if folder != folder.parent and not _sorts_otherwise(folder.name, catalogue):
            siblings[folder.parent].append(folder)
    people = {
        folder for family in siblings.values() if _are_people(family, sizes) for folder in family
    }
    # The outermost counts, since a person's folder may hold one for each session.
    owners = {
        parent: next((f for f in reversed((parent, *parent.parents)) if f in people), None)
        for parent in set(parents.values())
    }
    return {path: str(owners[parent]) for path, parent in parents.items() if owners[parent]}


def _sorts_otherwise(name: str, catalogue: Catalogue) -> bool:
    words = words_of(re.sub(r"\d+", " ", name))
    return catalogue.find(slug(name)) is not None or not _OTHER_SORTING.isdisjoint(words)


def _are_people(family: list[PurePath], sizes: Counter[PurePath]) -> bool:
    is_numbered = len({re.sub(r"\d+", "0", folder.name) for folder in family}) == 1
    fewest = _FEWEST_NUMBERED if is_numbered else _FEWEST_NAMED
    mean_size = sum(sizes[folder] for folder in family) / len(family)
    return len(family) >= fewest and mean_size <= _PHOTOS_FOR_EACH_SIBLING * len(family)
