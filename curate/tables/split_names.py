"""The words for a dataset's splits, in cells and in the names of files and folders."""

from data_manifests.attributes import words_of
from data_manifests.label_tables import table_mappings

SPLITS = {word: split for split, words in table_mappings().splits.items() for word in words}


def split_in(name: str) -> str | None:
    """The split that a name such as `test`, `val2017` or `labels_train` stands for."""
    words = (word.rstrip("0123456789") for word in words_of(name))
    found = {SPLITS[word] for word in words if word in SPLITS}
    return found.pop() if len(found) == 1 else None
