"""The sources that one `add` names, with all that its options and tables say of each."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

from curate.archives import is_file, read_file, stamp_of
from curate.common.bars import Cause
from curate.common.licences import licence_url, open_licence
from curate.common.names import absolute, digest, is_url, path_text, subject_key
from curate.common.sources import Provenance, RefusalError, Source
from curate.common.statements import Age, Statement, Topic, labels_from
from curate.corpus.places import shared_ending
from curate.db import Database
from curate.discovery import FACE_FILE
from curate.ingest.downloads import Download
from curate.ingest.manifests import ManifestLabels
from curate.tables.file_names import FileMatcher
from curate.tables.label_rows import LabelTable, Row
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.image import UnreadableImageError

_DOUBTS = {
    Age.MINOR: "its table gives an age that may be under 18",
    Age.UNCLEAR: "its table gives an age that cannot be read",
}

TableRow = tuple[LabelTable, Row]


@dataclass
class Entry:
    """A source to add. One that is not `named` is in the corpus already, and a table lists it."""

    source: Source
    named: bool = True
    # The content hash that a manifest expects at its URL.
    sha256: str | None = None
    # A private export's picture, which stands in if the URL no longer gives that content.
    crop: Path | None = None
    # A shard's own copy of the picture at this URL.
    embedded: Path | None = None
    # The terms that a table gives for a URL, if they are no open licence.
    closed_terms: str | None = None
    # Whether it lies in the folder of a subject who withdrew.
    withdrawn: bool = False

    def say(self, statements: Iterable[Statement]) -> None:
        self.source = replace(self.source, said=(*self.source.said, *statements))

    def changes_terms(self, cause: str | None) -> bool:
        """Whether a licence now keeps a known source out, or may let in one that was refused."""
        was_closed = cause == Cause.UNLICENSED
        return bool(self.closed_terms or (was_closed and self.source.provenance.licence))

    def read(self, download: Download, path: Path | None = None) -> bytes:
        if not self.source.crawled:
            return _read(path or Path(self.source.name))
        if self.closed_terms:
            raise RefusalError.unlicensed(f"its table says {self.closed_terms[:100]!r}")
        if self.embedded:
            return _read(self.embedded)
        try:
            data = download(self.source.name)
            if self.sha256 and hashlib.sha256(data).hexdigest() != self.sha256:
                raise RefusalError("changed: its content is not what the manifest lists")
        except RefusalError as refusal:
            # An owner who has opted out since is obeyed.
            if self.crop and refusal.kind != "rejected" and is_file(self.crop):
                return _read(self.crop)
            raise
        return data


def added_before(name: str) -> Entry:
    stamp = None if is_url(name) else stamp_of(Path(name))
    return Entry(Source(name, is_url(name), stamp=stamp), named=False)


def _read(path: Path) -> bytes:
    try:
        return read_file(path)
    except UnreadableImageError as error:
        raise RefusalError(str(error), "passing") from error


@dataclass
class Entries:
    """All that one `add` has to say.

    Attributes
    ----------
    rows
        The tables' rows of each source, by its name.
    ages
        By name, the statements of age and subject from a row with an age. The source may be one
        that comes only later.
    of_subjects
        By key, the age of a subject as such.
    """

    by_name: dict[str, Entry]
    rows: dict[str, list[TableRow]] = field(default_factory=dict)
    ages: dict[str, dict[str, Statement]] = field(default_factory=dict)
    of_subjects: dict[str, Statement] = field(default_factory=dict)

    def apply_list(self, workspace: Workspace, table: LabelTable, voice: str) -> None:
        self._apply(workspace, table, voice, [(row.name, row) for row in table.rows])

    def apply_table(self, workspace: Workspace, table: LabelTable, voice: str) -> None:
        """Pair rows with the sources being added or, failing that, with those added before."""
        named = FileMatcher(name for name, entry in self.by_name.items() if entry.named)
        earlier = FileMatcher(workspace.db.sightings.names())
        matches: list[list[str]] = [[] for _ in table.rows]
        for matcher, column in product((named, earlier), ("name", "url")):
            if not all(matches):
                written = [getattr(row, column) or "" for row in table.rows]
                found = matcher.match_all(table.path, written)
                matches = [first or later for first, later in zip(matches, found, strict=True)]
        matched, doubted = [], []
        for row, names in zip(table.rows, matches, strict=True):
            if len(names) == 1:
                if names[0] not in self.by_name:
                    self.by_name[names[0]] = added_before(names[0])
                matched.append((names[0], row))
                continue
            table.report(row.line, f"{row.name!r} matches {len(names) or 'no'} images")
            # A doubt about age holds for each file that the row may mean, even a later one.
            if row.is_minor or (row.is_minor is False and not names):
                for name in names or [_expected_name(table, row)]:
                    self.note_age(name, row)
            if row.is_minor and not names:
                doubted += [(name, row) for name in named.namesakes(row.name)]
        # A namesake that has a row of its own is another photo.
        listed = {name for name, _ in matched}
        for name, row in doubted:
            if name not in listed and not os.path.lexists(_expected_name(table, row)):
                self.note_age(name, row)
        if not matched and (table.rows or not table.of_subjects):
            # A row that fits several files says more than one that fits none.
            said = sorted((p.message for p in table.problems), key=lambda m: " no " in m)
            said = [message for message in said if message.endswith(" images")] or said
            example = f" ({said[0]})" if said else ""
            raise CurateError(
                f"No row of {path_text(table.path)} matches an image{example}. "
                "Its `file` column must hold the images' names, or paths relative to the table."
            )
        self._apply(workspace, table, voice, matched)

    def note_age(self, name: str, row: Row) -> None:
        """Where two rows or tables of one command disagree, the doubt stands."""
        said = self.ages.setdefault(name, {})
        said[Topic.AGE] = _graver(age_in(row), said.get(Topic.AGE))
        if (subject := row.provenance.subject) and not is_url(name):
            said[Topic.SUBJECT] = Statement(Topic.SUBJECT, subject)
        elif subject and row.is_minor:  # A crawled face gets no identity to hang the doubt on.
            self.note_subject_age(subject, row)

    def note_subject_age(self, subject: str, row: Row, has_photos: bool = False) -> None:
        key = subject_key(subject)
        self.of_subjects[key] = _graver(
            age_in(row)._replace(subject=key, seen=has_photos), self.of_subjects.get(key)
        )

    def _apply(
        self, workspace: Workspace, table: LabelTable, voice: str, rows: list[tuple[str, Row]]
    ) -> None:
        manifest = ManifestLabels(workspace.db, voice, workspace.catalogue)
        blank = dict.fromkeys(sorted(table.attributes))
        said: dict[str, dict[str, bool | None]] = {}
        for name, row in rows:
            self.rows.setdefault(name, []).append((table, row))
            values = said.setdefault(name, {})
            for attribute, value in row.claims.items():
                if values.setdefault(attribute, value) != value:
                    values[attribute] = None
                    table.report(row.line, f"{attribute} contradicts an earlier row, so is unknown")
            entry, source = self.by_name[name], self.by_name[name].source
            known = {attribute: value for attribute, value in values.items() if value is not None}
            facts = {k: v for k, v in vars(with_licence(row.provenance)).items() if v is not None}
            if source.crawled:  # Crawled faces get no identity.
                facts.pop("subject", None)
                entry.sha256 = row.sha256
                terms = row.provenance.licence or row.provenance.licence_url
                # A manifest rebuilds a corpus as its owner chose to keep it.
                if terms and not (open_licence(terms) or row.listing):
                    entry.closed_terms = terms
            if listing := row.listing:
                entry.say(manifest.of(known, listing))
                facts |= {"manifest_id": listing.id, "reviewed": listing.reviewed or None}
                is_own_crop = listing.private and FACE_FILE.fullmatch(listing.file)
                entry.crop = table.path.parent / listing.file if is_own_crop else None
            else:
                entry.say(labels_from("table", voice, blank | values))
            entry.source = replace(
                entry.source,
                provenance=replace(source.provenance, **facts),
                tags=(*source.tags, *row.tags, row.caption or ""),
            )
            if row.is_minor is not None:
                self.note_age(name, row)


def age_in(row: Row) -> Statement:
    age = Age.UNCLEAR if row.age_unclear else Age.MINOR if row.is_minor else Age.ADULT
    return Statement(Topic.AGE, age, origin="table", detail=_DOUBTS.get(age))


def _graver(said: Statement, earlier: Statement | None) -> Statement:
    return min(earlier or said, said, key=lambda age: list(Age).index(age.value))


def table_voices(db: Database, tables: Iterable[Path]) -> dict[Path, str]:
    """The voice of each table: its own from before, or that of one of its name that has gone."""
    known, voices = db.sightings.tables(), {}
    for table in tables:
        name = path_text(table)
        same = [voice for voice, path in known.items() if path == name]
        moved = [
            voice
            for voice, path in known.items()
            if Path(path).name == table.name and not os.path.lexists(path)
        ]
        moved.sort(key=lambda voice: -shared_ending(known[voice], name))
        new = digest(name).hex()[:16]
        while new in known:  # A table that began at this path has moved on, and kept the voice.
            new = digest(new).hex()[:16]
        voices[table] = next(iter(same + moved), new)
        known[voices[table]] = name
    return voices


def with_licence(provenance: Provenance) -> Provenance:
    return replace(
        provenance,
        licence=open_licence(provenance.licence) or provenance.licence,
        licence_url=provenance.licence_url or licence_url(provenance.licence),
    )


def _expected_name(table: LabelTable, row: Row) -> str:
    if is_url(row.name) or "\0" in row.name or len(row.name) > 255:
        return row.name
    return path_text(absolute(table.path.parent / row.name.replace("\\", "/")))
