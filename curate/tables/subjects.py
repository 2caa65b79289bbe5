"""The subject that a cell names, if it names one."""

import re

from curate.common.names import subject_name
from curate.tables.answers import is_unknown, normalised, number_in
from curate.tables.cells import plain, printable
from data_manifests.label_tables import table_mappings

_UNKNOWN = table_mappings().ages.unknown
# People are called so, and no program spells a missing value with just these capitals.
_NAMES = ("Na", "Nan")


def subject_as_written(cell: str) -> str | None:
    return subject_name(printable(plain(cell)).replace("\N{NO-BREAK SPACE}", " ")) or None


def subject_in(cell: str, file: str = "") -> str | None:
    """None for NA, ?, -1 and the like, unless the row's `file` lies in a folder of that name."""
    name = subject_as_written(cell) or ""
    is_missing = (
        is_unknown(name)
        or normalised(name) in _UNKNOWN
        or not any(map(str.isalnum, name))
        or (number_in(name) or 0) < 0
    )
    if is_missing and name not in (*_NAMES, *re.split(r"[/\\]", file)[:-1][-2:]):
        return None
    return None if name in ("", ".", "..") else name
