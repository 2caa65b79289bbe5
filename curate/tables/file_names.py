"""Which file a table's row means."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from curate.common.names import absolute, path_text


def _parts(path: str) -> tuple[str, ...]:
    folded = unicodedata.normalize("NFC", path).casefold().replace("\\", "/")
    return tuple(part for part in folded.split("/") if part not in ("", "."))


class FileMatcher:
    """Rows are relative to their table. Failing that, a row may be the end of one file's path.

    That serves a table which lies apart from its images, as CelebA's does, or which was typed on
    a system that ignores letter case.
    """

    def __init__(self, sources: Iterable[str]) -> None:
        self._sources = set(sources)
        self._by_name = defaultdict(list)
        for source in self._sources:
            self._by_name[_parts(source)[-1]].append(source)

    def match(self, table: Path, written: str) -> list[str]:
        """The sources that the row may mean: it is only usable if there is exactly one."""
        parts = _parts(written)
        namesakes = self._by_name.get(parts[-1], []) if parts and "\0" not in written else []
        if not namesakes:
            return []
        for spelling in (written, written.replace("\\", "/")):
            beside = path_text(absolute(table.parent / spelling))
            if beside in self._sources:
                return [beside]
            if os.path.lexists(beside):
                return []
        alike = [source for source in namesakes if _parts(source) == _parts(beside)]
        return alike or [source for source in namesakes if _parts(source)[-len(parts) :] == parts]
