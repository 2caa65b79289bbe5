"""Adding the user's files, folders and lists of URLs."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from curate.common.licences import licence_url, open_licence
from curate.common.names import absolute, is_url, path_text
from curate.common.sources import Provenance, RefusalError, Source
from curate.corpus.minors import COPY_OF_MINOR, MINOR
from curate.corpus.records import Funnel, funnel
from curate.discovery import content_hash, find_photos
from curate.ingest.pipeline import Intake, open_intake
from curate.ingest.store import held_by
from curate.tables.file_names import FileMatcher
from curate.tables.labels import LabelTable, Problem, Row, read_labels
from curate.tables.lists import read_list
from curate.web.download import DOWNLOADS_AT_ONCE, Downloader
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.image import UnreadableImageError, read_file

_WITHDRAWN = RefusalError(
    "withdrawn: its subject or creator was forgotten; forget it too", "rejected"
)


@dataclass(frozen=True)
class Added(Funnel):
    """The funnel of the named sources. `new` ones were read now; `forgotten` ones were kept out."""

    new: int = 0
    forgotten: int = 0
    problems: tuple[Problem, ...] = ()


@dataclass
class _Entry:
    """A source to add. One that only a table names has no `read`: it is already in the corpus."""

    source: Source
    read: Callable[[], bytes] | None
    is_minor: bool | None = None
    sha256: str | None = None


def add(
    workspace: Workspace,
    paths: Iterable[str | Path],
    *,
    attribute: str | None = None,
    labels: Sequence[str | Path] = (),
    licence: str | None = None,
    creator: str | None = None,
) -> Added:
    """Read, filter and deduplicate photos, folders, URLs, lists of URLs and manifests.

    `attribute` claims that all of them have it, as a keyword would. `labels` are label tables.
    Adding a source again reads it only if it has changed or had failed for a passing reason.
    """
    claims = {}
    if attribute is not None:
        name = workspace.catalogue.resolve(attribute)
        claims["keyword", f"--attribute {name}"] = {name: True}
    given = _with_licence(Provenance(creator=creator, licence=licence))

    with closing(Downloader(workspace.settings)) as downloader:
        files, urls, lists = _sort_out(workspace, paths)
        entries = {
            path_text(path): _Entry(
                Source(path_text(path), False, given, claims, _stamp(path)), partial(_read, path)
            )
            for path in files
        } | {
            url: _Entry(Source(url, True, given, claims), partial(downloader.get, url))
            for url in urls
        }
        if not entries:
            raise CurateError("Found no images there. Name photos, folders of them, or URLs.")
        for table in lists:
            _apply(table, [(row.name, row) for row in table.rows], entries)
        tables = [read_labels(absolute(path), workspace.catalogue) for path in labels]
        for table in tables:
            _apply(table, _match_files(workspace, table, entries), entries)

        unread = {name for name, entry in entries.items() if _needs_reading(workspace, entry)}
        with open_intake(workspace, len(unread), DOWNLOADS_AT_ONCE if urls else 0) as intake:
            _take_in(workspace, intake, entries, unread)

    return Added(
        **asdict(funnel(workspace, (entry.source.id for entry in entries.values()))),
        new=len(unread),
        forgotten=intake.blocked,
        problems=tuple(
            problem
            for table in lists + tables
            for problem in sorted(table.problems, key=lambda problem: problem.line)
        ),
    )


def _take_in(
    workspace: Workspace, intake: Intake, entries: dict[str, _Entry], unread: set[str]
) -> None:
    _record_ages(workspace, intake, entries.values())
    for name, entry in entries.items():
        if intake.is_forgotten(entry.source):
            intake.blocked += 1
            if held_by(workspace.db, entry.source):
                intake.record(
                    Source(name, entry.source.crawled, stamp=entry.source.stamp), _WITHDRAWN
                )
        elif entry.is_minor:
            intake.record(entry.source, MINOR)
        elif entry.read and name in unread:
            intake.submit(entry.source, partial(_checked, entry.read, entry.sha256))
        else:
            intake.record(entry.source)
        workspace.progress("Adding", intake.done, len(entries))
    intake.finish()
    workspace.progress("Adding", len(entries), len(entries))


def _record_ages(workspace: Workspace, intake: Intake, entries: Collection[_Entry]) -> None:
    def hashes(some: Iterable[_Entry]) -> set[str]:
        query = (
            "SELECT sha256 FROM images JOIN sources ON image_id = images.id WHERE sources.id = ?"
        )
        found = set()
        for entry in some:
            found |= {row[0] for row in workspace.db.execute(query, (entry.source.id,))}
            found.add(None if entry.source.crawled else content_hash(Path(entry.source.name)))
        return found - {None}

    refused = workspace.db.execute("SELECT id FROM sources WHERE refusal = ?", (MINOR.reason,))
    earlier = {row[0] for row in refused}
    intake.record_ages(
        minors=hashes(entry for entry in entries if entry.is_minor),
        adults=hashes(e for e in entries if e.is_minor is False and e.source.id in earlier),
    )


def _sort_out(
    workspace: Workspace, paths: Iterable[str | Path]
) -> tuple[list[Path], list[str], list[LabelTable]]:
    """Local files, URLs, and the lists that some of them came from."""
    local, urls, lists = [], [], []
    for given in paths:
        if is_url(str(given)):
            urls.append(str(given))
        elif listed := read_list(absolute(given), workspace.catalogue):
            urls += [row.name for row in listed.rows if is_url(row.name)]
            local += [Path(row.name) for row in listed.rows if not is_url(row.name)]
            lists.append(listed)
        else:
            local.append(absolute(given))
    return find_photos(workspace, local), urls, lists


def _match_files(
    workspace: Workspace, table: LabelTable, entries: dict[str, _Entry]
) -> list[tuple[str, Row]]:
    """Pair rows with the files being added or, failing that, with files added before."""
    named = FileMatcher(name for name, entry in entries.items() if not entry.source.crawled)
    earlier = FileMatcher(
        row[0] for row in workspace.db.execute("SELECT source FROM sources WHERE NOT crawled")
    )
    matched = []
    for row in table.rows:
        names = named.match(table.path, row.name) or earlier.match(table.path, row.name)
        if len(names) == 1:
            entries.setdefault(names[0], _Entry(Source(names[0], False), None))
            matched.append((names[0], row))
        else:
            table.report(row.line, f"{row.name!r} matches {len(names) or 'no'} images")
    if not matched:
        example = f" ({table.problems[-1].message})" if table.problems else ""
        raise CurateError(
            f"No row of {path_text(table.path)} matches an image{example}. "
            "Its `file` column must hold paths relative to the table."
        )
    return matched


def _apply(table: LabelTable, rows: list[tuple[str, Row]], entries: dict[str, _Entry]) -> None:
    said: dict[str, dict[str, bool | None]] = {}
    for name, row in rows:
        values = said.setdefault(name, {})
        for attribute, value in row.claims.items():
            if values.setdefault(attribute, value) != value:
                values[attribute] = None
                table.report(row.line, f"{attribute} contradicts an earlier row, so is unknown")
        entry, source = entries[name], entries[name].source
        known = {attribute: value for attribute, value in values.items() if value is not None}
        facts = {k: v for k, v in vars(_with_licence(row.provenance)).items() if v is not None}
        if source.crawled:  # Crawled faces get no identity.
            facts.pop("subject", None)
            entry.sha256 = row.sha256
        entry.source = replace(
            source,
            provenance=replace(source.provenance, **facts),
            claims={
                **source.claims,
                ("table", table.witness): {
                    k: v for k, v in known.items() if k not in row.by_keyword
                },
                ("keyword", f"manifest {table.witness[:6]}"): {
                    k: v for k, v in known.items() if k in row.by_keyword
                },
            },
        )
        if row.is_minor is not None:
            entry.is_minor = entry.is_minor or row.is_minor


def _with_licence(provenance: Provenance) -> Provenance:
    return replace(
        provenance,
        licence=open_licence(provenance.licence) or provenance.licence,
        licence_url=provenance.licence_url or licence_url(provenance.licence),
    )


def _needs_reading(workspace: Workspace, entry: _Entry) -> bool:
    if entry.read is None or entry.is_minor:
        return False
    known = workspace.db.execute(
        "SELECT * FROM sources WHERE id = ?", (entry.source.id,)
    ).fetchone()
    if known is None:
        return True
    if known["refusal"] == MINOR.reason:  # Only an adult age can take that back.
        return entry.is_minor is False
    if known["refusal"] == COPY_OF_MINOR.reason:
        return True
    return known["refusal_kind"] == "passing" or known["stamp"] != entry.source.stamp


def _stamp(path: Path) -> str | None:
    if not path.is_file():
        return None
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _read(path: Path) -> bytes:
    try:
        return read_file(path)
    except UnreadableImageError as error:
        raise RefusalError(str(error), "passing") from error


def _checked(read: Callable[[], bytes], sha256: str | None) -> bytes:
    data = read()
    if sha256 and hashlib.sha256(data).hexdigest() != sha256:
        raise RefusalError("changed: its content is not what the manifest lists")
    return data
