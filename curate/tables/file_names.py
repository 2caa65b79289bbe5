"""Which file or URL a table's row means."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from curate import archives
from curate.common.names import folder_of_both, is_url, path_text
from curate.tables.cells import printable
from curate.tables.split_names import split_in

IMAGE_SUFFIX = re.compile(
    r"\.(jpe?g|jfif|png|webp|avif|hei[cf]|tiff?|bmp|gif|p[bgnp]m|jp2|jxl)$", re.IGNORECASE
)
_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]\w*:/")
# Label Studio puts eight hex digits before an upload's name, and local files after ?d=.
_UPLOAD = re.compile(r"(?:.*/)?upload/\d+/[0-9a-f]{8}-([^/]+)|(?=\d*[a-f])[0-9a-f]{8}-([^/]+)")
_LOCAL_FILE = re.compile(r".*/data/local-files/?\?d=(.+)")
# Names that recur in every subject's or split's folder, and so identify nothing.
_RECURRING = re.compile(
    r"\d{1,4}|[lr]|left|right|front|frontal|side|profile|neutral|smiling|before|after"
    r"|train|training|val|valid|validation|test|testing|gallery|probe"
)
# Folders whose names tell nothing of who is in them.
_CONTAINER = re.compile(r"(image|img|photo|picture|pic|face|file|download|dataset)s?|data|desktop")

# Folder names in folded form, from the file's own folder outwards.
Folders = tuple[str, ...]


def _fold(text: str) -> str:
    """Without what typing or pasting changes: case, Unicode form, no-break spaces, curly quotes."""
    return unicodedata.normalize("NFKC", printable(text)).casefold().replace("\u2019", "'")


def _split(path: str) -> tuple[str, Folders]:
    parts = [part for part in _fold(path).replace("\\", "/").split("/") if part.strip(".")]
    return (parts[-1], tuple(parts[-2::-1])) if parts else ("", ())


def _stem(name: str) -> str:
    return IMAGE_SUFFIX.sub("", name)


def _rewritten(name: str) -> str:
    """Spreadsheets drop the zeros before a bare number, and uploads put underscores for spaces."""
    return re.sub(r"^0*(\d+)(?:\.0+)?$", r"\1", _stem(name)).replace(" ", "_")


# Ways to compare two names, the strictest first.
_SPELLINGS: tuple[Callable[[str], str], ...] = (str, _stem, _rewritten)
_EXACT = (0, 0)


@dataclass(frozen=True)
class _Written:
    """A row's path with forward slashes, and the name and folders to look for."""

    text: str
    path: str
    name: str
    folders: Folders

    @classmethod
    def parse(cls, text: str) -> "_Written":
        path = printable(text).replace("\\", "/")
        if local := _LOCAL_FILE.fullmatch(path):
            path = "/" + unquote(local[1]).replace("\\", "/")
        elif path.lower().startswith("file://"):
            path = unquote(path[len("file://") :])
        return cls(text, path, *_split(path))


class _Group:
    """Files of one name whose `depth` nearest folders are the same too."""

    def __init__(self, depth: int = 0) -> None:
        self.depth = depth
        self.sources: list[str] = []
        self._inner: dict[Folders, _Group] = {}

    def closest(self, folders: Folders) -> tuple[list[str], int]:
        """The files that share most of these folders, and how many they share."""
        group = self
        while len(group.sources) > 1 and group.depth < len(folders):
            if not (inner := group._by_next_folder().get((folders[group.depth],))):
                break
            group = inner
        pairs = zip(folders, _split(group.sources[0])[1], strict=False)
        shared = next((n for n, (a, b) in enumerate([*pairs, (0, 1)]) if a != b))
        return group.sources, shared

    def _by_next_folder(self) -> dict[Folders, "_Group"]:
        if not self._inner:
            for source in self.sources:
                folder = _split(source)[1][self.depth : self.depth + 1]
                self._inner.setdefault(folder, _Group(self.depth + 1)).sources.append(source)
        return self._inner


class FileMatcher:
    """Finds the sources, full paths or URLs, that a table's rows mean.

    A URL must match exactly. A path is relative to its table. Failing that, it means the file of
    that name or stem which shares most of its folders, as in a table from another machine, unless
    the folders that differ suggest another photo of the same name. Where names recur in several
    folders, a table such as `train.csv` is about the folder that it is named after.
    """

    def __init__(self, sources: Iterable[str]) -> None:
        self._sources = set(sources)
        self._groups: dict[int, dict[str, _Group]] = {}
        self._resolved = cache(os.path.realpath)
        self._subfolders = cache(archives.subfolders)
        self._folded_subfolders = cache(lambda folder: set(map(_fold, self._subfolders(folder))))

    def match_all(self, table: Path, names: Sequence[str]) -> list[list[str]]:
        """For each row, the sources that it may mean: it is usable if there is exactly one.

        Where different paths fall on one file, the closest gets it, and in a tie none does.
        """
        if not (self._sources and any(names)):
            return [[] for _ in names]
        rows = [_Written.parse(name) for name in names]
        listed = {f[n:] for f in {row.folders for row in rows} for n in range(min(len(f), 50))}
        found = [self._find(table, row, listed) for row in rows]
        if own := self._in_own_folder(table, [sources for sources, _ in found]):
            again = (own._find(table, row, listed) for row in rows)
            found = [f if f[1] == _EXACT else new for f, new in zip(found, again, strict=True)]
        rivals: dict[str, dict[tuple[int, int], set]] = defaultdict(lambda: defaultdict(set))
        for row, (sources, distance) in zip(rows, found, strict=True):
            if len(sources) == 1:
                rivals[sources[0]][distance].add((row.name, row.folders))

        def wins(source: str, distance: tuple[int, int]) -> bool:
            paths = rivals[source]
            return distance == _EXACT or (distance == min(paths) and len(paths[distance]) == 1)

        return [s if len(s) != 1 or wins(s[0], distance) else [] for s, distance in found]

    def namesakes(self, written: str) -> list[str]:
        """All the files with the row's stem, in whatever folder."""
        row = _Written.parse(written)
        upload = _UPLOAD.fullmatch(row.path)
        name = _fold(unquote(upload[1] or upload[2])) if upload else row.name
        group = self._group(2, name) or self._group(1, name)
        return group.sources if group and (upload or not is_url(written)) else []

    def _in_own_folder(self, table: Path, found: list[list[str]]) -> "FileMatcher | None":
        """Of the files that the table is named after, if only that tells namesakes apart."""
        if not (ties := [sources for sources in found if len(sources) > 1]):
            return None
        top, topic = (
            folder_of_both(min(t[0] for t in ties), max(t[-1] for t in ties)),
            cache(_topic),
        )
        own = [
            source
            for source in self._sources
            if source.startswith(top)
            and topic(table.stem) in map(topic, _split(source.removeprefix(top))[1])
        ]
        return FileMatcher(own) if own else None

    def _is_of_another_split(self, table: Path, row: _Written, source: str) -> bool:
        """Whether `train.csv` would get `test/1.jpg` only because `train/1.jpg` was not added."""
        split, theirs = split_in(table.stem), split_in(Path(source).parent.name)
        if not (split and theirs) or split == theirs:
            return False
        parent = Path(source).parents[1]
        folders = (parent / name for name in self._subfolders(parent) if split_in(name) == split)
        return any(_is_another_file(str(folder / row.path), source) for folder in folders)

    def _group(self, spelling: int, name: str) -> _Group | None:
        spell = _SPELLINGS[spelling]
        if spelling not in self._groups:
            groups: dict[str, _Group] = defaultdict(_Group)
            for source in sorted(self._sources):
                if not is_url(source):
                    groups[spell(_split(source)[0])].sources.append(source)
            self._groups[spelling] = groups
        # No program pads a number, or drops zeros from 007.jpg: that is a file of another set.
        is_renumbered = spell is _rewritten and re.fullmatch(r"0\d+|\d+\.[a-z]\w*", name)
        return None if is_renumbered else self._groups[spelling].get(spell(name))

    def _find(
        self, table: Path, row: _Written, listed: set[Folders]
    ) -> tuple[list[str], tuple[int, int]]:
        """The row's candidates, and how far they are from what it says: the less the closer."""
        if is_url(row.text) and row.text in self._sources:
            return [row.text], _EXACT
        upload = _UPLOAD.fullmatch(row.path)
        if not row.name or (is_url(row.path) and not upload):
            return [], _EXACT
        for path in dict.fromkeys((row.text.replace("\0", ""), row.path)):
            folder, name = os.path.split(os.path.join(table.parent, path))  # noqa: PTH118
            beside = os.path.join(self._resolved(folder), name)  # noqa: PTH118
            if path_text(beside) in self._sources:
                return [path_text(beside)], _EXACT

        wanted = [(row.name, row.folders)]
        if upload:
            wanted.append((_fold(unquote(upload[1] or upload[2])), ()))
        around = _split(path_text(beside))[1]
        for name, folders in wanted:
            for spelling in range(len(_SPELLINGS)):
                if not (group := self._group(spelling, name)):
                    continue
                sources, shared = group.closest(around)
                if shared < len(around):
                    sources, shared = group.closest(folders)
                if _is_another_file(beside, sources[0]) or (
                    len(sources) == 1 and self._is_of_another_split(table, row, sources[0])
                ):
                    return [], _EXACT
                if shared >= len(folders) or _was_moved(
                    table, row, sources[0], shared, listed, self._folded_subfolders
                ):
                    return sources, (1 + spelling, -shared)
        return [], _EXACT


def _topic(name: str) -> str:
    return split_in(name) or _fold(name)


def _is_another_file(beside: str, source: str) -> bool:
    """Whether the row names a file that is here, but is not this source."""
    paths = [beside] if IMAGE_SUFFIX.search(beside) else [beside, beside + Path(source).suffix]
    others = (Path(path) for path in paths if path != source and archives.is_file(Path(path)))
    return any(not (p.is_file() and Path(source).is_file() and p.samefile(source)) for p in others)


def _was_moved(
    table: Path,
    row: _Written,
    source: str,
    shared: int,
    listed: set[Folders],
    folded_subfolders: Callable[[Path], set[str]],
) -> bool:
    """Whether the first folder in which two paths differ is one folder that moved, and not two."""
    ancestors = Path(source).parents
    if shared >= len(ancestors) - 1:
        return True
    here = ancestors[shared]
    theirs, ours = row.folders[shared], _fold(here.name)
    if (ours, *row.folders[shared + 1 :]) in listed:
        return False  # The table has rows for both.
    if shared and table.is_relative_to(here):
        return True  # The project's own folder was renamed.
    are_a_series = re.sub(r"\d+", "", theirs) == re.sub(r"\d+", "", ours) or all(
        map(_RECURRING.fullmatch, (theirs, ours))
    )
    if are_a_series or theirs in folded_subfolders(here.parent):
        return False
    if _CONTAINER.fullmatch(theirs):
        return True
    # Something that they share must be particular. Another machine's folders are expected to
    # differ, so there the name will do; a relative path needs a folder.
    if _ABSOLUTE.match(row.path):
        return not all(map(_RECURRING.fullmatch, (_stem(row.name), *row.folders[:shared])))
    return not all(_RECURRING.fullmatch(f) or _CONTAINER.fullmatch(f) for f in row.folders[:shared])
