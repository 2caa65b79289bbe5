"""Remembering the folders that `add --by-folder subject` named, for the photos that come later."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from curate.common.bars import Cause
from curate.common.names import digest, path_text, source_id, subject_name
from curate.common.sources import Source
from curate.corpus.ages import SubjectAges
from curate.corpus.forgotten import Forgotten
from curate.db import Database, Row
from curate.db.bars import Mark
from curate.discovery import content_hash


class SubjectFolders:
    """For one `add`. `named` gives each file's folder, if that add has the flag."""

    def __init__(self, db: Database, files: Iterable[Path], named: Mapping[Path, Path]) -> None:
        self._db, self._named, self._stored = db, named, db.subject_folders.by_hash()
        self._withdrawn = db.bars.marks(Mark.SUBJECT)
        self._content_hash, self._subject_of = cache(content_hash), cache(self._subject_in)
        self._new: dict[Path, bytes | None] = {
            folder: row["withdrawn"] if (row := self._stored.get(_hash(folder))) else None
            for folder in set(named.values())
            if not self._row(folder)
        }
        self._folder_of = cache(self._folder_around)
        if self._stored:
            self._follow_moves(files)

    def with_subject(self, path: Path, source: Source) -> Source:
        """A photo that is new in a subject's folder is that subject's."""
        subject = _name(self._named[path]) if path in self._named else self._inherited(path, source)
        if subject is None:
            return source
        return replace(source, provenance=replace(source.provenance, subject=subject))

    def is_withdrawn(self, path: Path, subject: str | None) -> bool:
        """Whether the folder's subject withdrew under another name, such as 7 for 007."""
        folder = self._folder_of(path.parent)
        if not folder or subject != _name(folder):
            return False
        row = self._row(folder)
        return (row["withdrawn"] if row else self._new[folder]) in self._withdrawn

    def remember(self, step: int) -> None:
        rows = ((_hash(f), digest(_name(f)), withdrawn) for f, withdrawn in self._new.items())
        self._db.subject_folders.add(step, rows)

    def _inherited(self, path: Path, source: Source) -> str | None:
        folder = self._folder_of(path.parent)
        if not folder or source.provenance.manifest_id:
            return None
        known = self._db.sightings.get(source.id)
        if known and (known["stamp"] == source.stamp or known["cause"] == Cause.WITHDRAWN):
            return None
        subject = self._earlier_subject(path, folder) or self._subject_of(folder)
        # A file that has changed may only have been saved again, and then keeps its subject.
        return None if known and known["subject"] not in (None, subject) else subject

    def _row(self, folder: Path) -> Row | None:
        row = self._stored.get(_hash(folder))
        return row if row and self._counts(row, _name(folder)) else None

    def _counts(self, row: Row, name: str) -> bool:
        """`undo` takes back neither a withdrawal nor an age."""
        has_withdrawn = not self._withdrawn.isdisjoint((row["name"], row["withdrawn"]))
        return not row["undone"] or has_withdrawn or SubjectAges(self._db).is_in_doubt(name)

    def _folder_around(self, parent: Path) -> Path | None:
        """Of folders within each other, the one that was named last."""
        if not (self._stored or self._new):
            return None
        around = parent, *parent.parents
        steps = {folder: row["step_id"] for folder in around if (row := self._row(folder))}
        latest = max(steps, key=steps.__getitem__, default=None)
        return next((folder for folder in around if folder in self._new), latest)

    def _subject_in(self, folder: Path) -> str:
        """A table may have given all its photos another name than the folder's."""
        subjects = _subjects_in(self._db, folder)
        is_renamed = len(subjects) == 1 and digest(_name(folder)) not in self._withdrawn
        return subjects[0] if is_renamed else _name(folder)

    def _earlier_subject(self, path: Path, folder: Path) -> str | None:
        """That of this very photo, where it lay in a folder of the same name."""
        image_id = self._db.images.id_of(self._content_hash(path) or "")
        rows = self._db.sightings.of_image(image_id) if image_id else ()
        name = path_text(folder.name)
        return next(
            (r["subject"] for r in rows if r["subject"] and name in Path(r["source"]).parts[:-1]),
            None,
        )

    def _follow_moves(self, files: Iterable[Path]) -> None:
        """A folder that has moved is known by its name together with one of its photos."""
        by_name, by_parent = {row["name"]: row for row in self._stored.values()}, defaultdict(list)
        for path in files:
            by_parent[path.parent].append(path)
        forgotten = Forgotten(self._db)
        for parent, paths in by_parent.items():
            for folder in () if self._folder_around(parent) else (parent, *parent.parents):
                row = by_name.get(digest(_name(folder)))
                if not (row and self._counts(row, _name(folder))):
                    continue
                # A path that is known was looked at when it was new.
                new = (p for p in paths if not self._db.sightings.get(source_id(path_text(p))))
                if any(
                    self._earlier_subject(p, folder) or forgotten.holds(self._content_hash(p) or "")
                    for p in new
                ):
                    self._new[folder] = row["withdrawn"]
                    break


def note_withdrawals(db: Database, subjects: Collection[str]) -> None:
    """Tie these subjects to their folders, while their records still tell which those are."""
    stored = db.subject_folders.by_hash()
    sources = (row["source"] for row in db.erasing.sightings("subject", subjects))
    for folder in {folder for name in sources for folder in Path(name).parents}:
        if _hash(folder) in stored and (own := _subjects_in(db, folder)) and {*own} <= {*subjects}:
            db.subject_folders.withdraw(_hash(folder), digest(own[0]))


def _subjects_in(db: Database, folder: Path) -> list[str]:
    return db.sightings.subjects_under(path_text(folder) + os.sep)


def _hash(folder: Path) -> bytes:
    return digest(path_text(folder))


def _name(folder: Path) -> str:
    return subject_name(path_text(folder.name))
