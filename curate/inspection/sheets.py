"""The pictures of an inspection's page. Their number is bounded, whatever the dataset's size."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from curate.common.bars import Cause, Purpose, may
from curate.corpus.records import cause_of
from curate.inspection.files import File
from curate.inspection.results import Inspection, Unusable
from curate.reports.contact_sheets import ContactSheets, Tile
from curate.workspace import Workspace

_MOST_LEAKS, _MOST_GROUPS, _PER_GROUP, _PER_ATTRIBUTE, _PER_CAUSE = 60, 24, 4, 21, 7
_MOST_ATTRIBUTES, _MOST_CAUSES = 20, 30


class Sheet(NamedTuple):
    """Some `tiles` of a `total`."""

    title: str
    tiles: list[Tile]
    total: int


class Sheets:
    """A file that may not be shown gets a tile with no picture."""

    def __init__(
        self, workspace: Workspace, files: list[File], found: Inspection, top: str
    ) -> None:
        self._workspace, self._found, self._top = workspace, found, top
        self._files = {file.source: file for file in files}
        # The corpus cannot know every such copy, such as one in which no face was found.
        self._barred = {
            file.original
            for file in files
            if file.cause != Cause.NO_FACE and not may(file.cause, Purpose.REPORT)
        }
        self._pictures = ContactSheets(workspace)

    def leaks(self, kind: str) -> list[Sheet]:
        leaks = [leak for leak in self._found.leaks if leak.kind == kind]
        return [
            self._group(leak.subject or "", leak.sources, leak.splits)
            for leak in leaks[: _MOST_LEAKS if kind == "copies" else _MOST_GROUPS]
        ]

    def conflicts(self) -> list[Sheet]:
        return [
            self._group(conflict.attribute, conflict.sources, map(_word, conflict.values))
            for conflict in self._found.conflicts[:_MOST_GROUPS]
        ]

    def copies(self) -> list[Sheet]:
        """Those that are no leak."""
        leaking = {s for leak in self._found.leaks if leak.kind == "copies" for s in leak.sources}
        groups = [sources for sources in self._found.copies if leaking.isdisjoint(sources)]
        return [
            self._group("", sources, (" ".join(self._files[s].splits) for s in sources))
            for sources in groups[:_MOST_GROUPS]
        ]

    def label_errors(self) -> list[Sheet]:
        errors = defaultdict(list)
        for error in self._found.label_errors:
            errors[error.attribute].append(error)
        return [
            Sheet(
                name,
                [self._tile(e.source, f"labelled {_word(e.label)}") for e in own[:_PER_ATTRIBUTE]],
                len(own),
            )
            for name, own in list(errors.items())[:_MOST_ATTRIBUTES]
        ]

    def unusable(self) -> list[Sheet]:
        causes: dict[str, list[Unusable]] = defaultdict(list)
        for entry in self._found.unusable:
            causes[f"{entry.status}: {cause_of(entry.reason)}"].append(entry)
        return [
            Sheet(
                title,
                [self._tile(e.source, e.reason.partition(": ")[2], True) for e in own[:_PER_CAUSE]],
                len(own),
            )
            for title, own in sorted(causes.items(), key=lambda e: -len(e[1]))[:_MOST_CAUSES]
        ]

    def _group(self, title: str, sources: list[str], notes: Iterable[str]) -> Sheet:
        """Where only some fit, each kind of note is among them."""
        entries, seen = list[tuple[int, int, str, str]](), defaultdict[str, int](int)
        for source, note in zip(sources, notes, strict=True):
            seen[note] += 1
            entries.append((seen[note], len(entries), source, note))
        shown = sorted(sorted(entries)[:_PER_GROUP], key=lambda entry: entry[1])
        return Sheet(title, [self._tile(source, note) for *_, source, note in shown], len(entries))

    def _tile(self, source: str, note: str, outlined: bool = False) -> Tile:
        file, name = self._files[source], source.removeprefix(self._top)
        allowed = file.original not in self._barred
        if not (allowed and (row := self._workspace.db.samples.showable(source))):
            return Tile("", False, "", name[:300], "", note[:300])
        return replace(self._pictures.tile(row, note[:300], outlined), name=name[:300])


def _word(value: bool | str) -> str:
    return value if isinstance(value, str) else "yes" if value else "no"
