"""The headings under which tables give each column."""

import re
from collections.abc import Mapping, Sequence

from data_manifests.attributes import slug
from data_manifests.label_tables import table_mappings

# Other headings and the column that each means. Of two that mean the same, the first is used.
Aliases = Mapping[str, str]

ALIASES = {alias: column for column, others in table_mappings().aliases.items() for alias in others}
# Protocols and tables of eye positions call the file's column `path`.
PATH_ALIASES = {"file": "path"} | {
    alias: "path" if column == "file" else column
    for alias, column in ALIASES.items()
    if column in ("file", "subject") and alias != "path"
}


def column_names(headings: Sequence[str], aliases: Aliases) -> list[str]:
    """The headings in lower case with underscores, and each column's best under its own name."""
    names = [slug(heading) for heading in headings]
    present = set(map(unspaced, names))
    best: dict[str, str] = {}
    for alias, column in (*((column, column) for column in aliases.values()), *aliases.items()):
        if unspaced(alias) in present:
            best.setdefault(column, unspaced(alias))
    renamed = {alias: column for column, alias in best.items()}
    return [renamed.get(unspaced(name), name) for name in names]


def unspaced(name: str) -> str:
    """One spelling for original_url and OriginalURL."""
    return name.replace("_", "")


def heading_words(heading: str) -> list[str]:
    """The words of a heading, also where only capitals or digits part them: AgeGroup, age2."""
    return slug(re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", heading)).split("_")
