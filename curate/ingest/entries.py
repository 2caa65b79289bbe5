"""The sources that one `add` names, with all that its options and tables say of each."""

import hashlib
import os
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

from curate.common.licences import licence_url, open_licence
from curate.common.names import absolute, is_url, path_text, source_id
from curate.common.sources import Provenance, RefusalError, Source
from curate.corpus.rejections import MINOR_BY_TABLE, UNLICENSED
from curate.db.ages import AgeStatement
from curate.discovery import FACE_FILE
from curate.ingest.downloads import Download
from curate.ingest.manifest_claims import Claims, ManifestClaims
from curate.ingest.moves import stamp_of
from curate.tables.file_names import FileMatcher
from curate.tables.label_rows import LabelTable, Row
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.image import UnreadableImageError, read_file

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
    # The terms that a table gives for a URL, if they are no open licence.
    closed_terms: str | None = None
    # Whether it lies in the folder of a subject who withdrew.
    withdrawn: bool = False

    def changes_terms(self, refusal: str | None) -> bool:
        """Whether a licence now keeps a known source out, or may let in one that was refused."""
        was_closed = (refusal or "").startswith(UNLICENSED)
        return bool(self.closed_terms or (was_closed and self.source.provenance.licence))

    def read(self, download: Download, path: Path | None = None) -> bytes:
        if not self.source.crawled:
            return _read(path or Path(self.source.name))
        if self.closed_terms:
            raise RefusalError(
                f"{UNLICENSED}: its table says {self.closed_terms[:100]!r}", "rejected"
            )
        try:
            data = download(self.source.name)
            if self.sha256 and hashlib.sha256(data).hexdigest() != self.sha256:
                raise RefusalError("changed: its content is not what the manifest lists")
        except RefusalError as refusal:
            # An owner who has opted out since is obeyed.
            if self.crop and refusal.kind != "rejected" and self.crop.is_file():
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
    """`ages` gives, by source id, a row's subject and whether it may be a minor.

    `rows` are the tables' rows of each source, by its name.
    """

    by_name: dict[str, Entry]
    ages: dict[str, tuple[str | None, bool]] = field(default_factory=dict)
    rows: dict[str, list[TableRow]] = field(default_factory=dict)

    def apply_list(self, workspace: Workspace, table: LabelTable, witness: str) -> None:
        self._apply(workspace, table, witness, [(row.name, row) for row in table.rows])

    def apply_table(self, workspace: Workspace, table: LabelTable, witness: str) -> None:
        """Pair rows with the sources being added or, failing that, with those added before."""
        named = FileMatcher(name for name, entry in self.by_name.items() if entry.named)
        earlier = FileMatcher(workspace.db.sources.names())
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
            for name in names or [_expected_name(table, row)] if row.is_minor is not None else ():
                if row.is_minor or (
                    not names and workspace.db.ages.is_adult(source_id(name)) is False
                ):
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
        self._apply(workspace, table, witness, matched)

    def age_statements(self) -> list[AgeStatement]:
        return [
            (id_, subject, MINOR_BY_TABLE if is_minor else None)
            for id_, (subject, is_minor) in self.ages.items()
        ]

    def note_age(self, name: str, row: Row) -> None:
        """Where two rows or tables of one command disagree, the doubt stands."""
        subject, is_minor = self.ages.get(source_id(name), (None, False))
        self.ages[source_id(name)] = (
            row.provenance.subject or subject,
            is_minor or bool(row.is_minor),
        )

    def _apply(
        self, workspace: Workspace, table: LabelTable, witness: str, rows: list[tuple[str, Row]]
    ) -> None:
        manifest = ManifestClaims(workspace.db, witness)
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
            claims: Claims = {("table", witness): {**known}}
            if listing := row.listing:
                claims = manifest.of(source.id, known, listing)
                facts |= {"manifest_id": listing.id, "reviewed": listing.reviewed or None}
                is_own_crop = listing.private and FACE_FILE.fullmatch(listing.file)
                entry.crop = table.path.parent / listing.file if is_own_crop else None
            entry.source = replace(
                source,
                provenance=replace(source.provenance, **facts),
                tags=(*source.tags, *row.tags, row.caption or ""),
                claims={**source.claims, **claims},
            )
            if row.is_minor is not None:
                self.note_age(name, row)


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
