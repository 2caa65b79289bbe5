"""Adding the user's files, folders and lists of URLs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path

from curate.archives import stamp_of
from curate.common.bars import Cause
from curate.common.formatting import count
from curate.common.names import absolute, is_url, listed, path_text, source_id
from curate.common.sources import Provenance, RefusalError, Source
from curate.common.statements import Age, Decision, Statement, Topic
from curate.corpus.ages import SubjectAges
from curate.corpus.decisions import settle
from curate.corpus.forgotten import Forgotten
from curate.corpus.records import Funnel, funnel
from curate.corpus.subject_folders import SubjectFolders
from curate.db import Row
from curate.discovery import MANIFEST, exported_id, find_photos, is_export
from curate.erasure.minors import purge_minors
from curate.ingest import sorting
from curate.ingest.downloads import Download, downloading, downloads_at_once
from curate.ingest.entries import Entries, Entry, added_before, table_voices, with_licence
from curate.ingest.pipeline import Intake, open_intake
from curate.ingest.subjects import apply_subjects
from curate.tables.label_rows import LabelTable, Problem
from curate.tables.labels import read_labels
from curate.tables.lists import read_list
from curate.workspace import Workspace
from data_manifests.errors import CurateError

_WITHDRAWN = RefusalError(
    "withdrawn: its subject or creator was forgotten; forget it too", "rejected"
)


@dataclass(frozen=True)
class Added(Funnel):
    """The funnel of the named sources, and what the user should know of them.

    Attributes
    ----------
    new, forgotten
        How many were read now, and how many were kept out because they were forgotten earlier.
    problems
        The rows and cells of tables that could not be used.
    skipped, partly_read
        By path, why a file or folder was passed over, and what of a file was not read.
    disputed
        By attribute, the labels that became unknown because this `add` contradicts earlier claims.
    readmitted
        The sources that were out over a doubt about age, which this `add`'s tables have lifted.
    like_minors
        Subjects who stay in, though a possible minor's name differs only in zeros or punctuation.
    sorted_as
        How many files the folders' names gave each label, such as "eyeglasses=no".
    left_behind
        Where pictures that may show minors remain outside the workspace.
    step
        What `undo` takes to withdraw the claims, if there were any.
    """

    new: int = 0
    forgotten: int = 0
    problems: tuple[Problem, ...] = ()
    skipped: dict[str, str] = field(default_factory=dict)
    partly_read: dict[str, str] = field(default_factory=dict)
    disputed: dict[str, int] = field(default_factory=dict)
    readmitted: list[str] = field(default_factory=list)
    like_minors: list[str] = field(default_factory=list)
    sorted_as: dict[str, int] = field(default_factory=dict)
    left_behind: list[str] = field(default_factory=list)
    step: int | None = None


def add(
    workspace: Workspace,
    paths: str | Path | Iterable[str | Path] = (),
    *,
    attribute: str | None = None,
    labels: str | Path | Sequence[str | Path] = (),
    licence: str | None = None,
    creator: str | None = None,
    by_folder: str | None = None,
) -> Added:
    """Read, filter and deduplicate photos, folders, URLs, lists of URLs and manifests.

    Adding a source again reads it only if it has changed, or had failed for a passing reason.

    Parameters
    ----------
    workspace : Workspace
    paths : str, Path or an iterable of them
        With none, `labels` applies to the sources that were added before.
    attribute : str, optional
        An attribute that all of them have, or `"NAME=no"` for one that none has.
    labels : str, Path or a sequence of them
        Label tables.
    licence, creator : str, optional
        The terms and the credit under which they may be exported.
    by_folder : {"attribute", "subject"}, optional
        What the names of the folders within `paths` stand for. A subject's folder stays theirs in
        later calls.

    Returns
    -------
    Added

    Examples
    --------
    >>> added = curate.add(workspace, ["photos"], labels=["labels.csv"])
    >>> added.kept, added.reasons
    (118, {'blurred': 2})
    """
    catalogue, paths, labels = workspace.catalogue, _paths_in(paths), _paths_in(labels)
    if by_folder not in (None, *sorting.BY_FOLDER):
        raise CurateError(
            f"Folders can stand for an attribute or a subject, not for {by_folder!r}."
        )
    claims, url_claims = (
        () if attribute is None else sorting.attribute_claim(catalogue, attribute, crawled=crawled)
        for crawled in (False, True)
    )
    given = with_licence(Provenance(creator=creator, licence=licence))
    skipped: dict[str, str] = {}
    found, urls, lists = _sort_out(workspace, paths, skipped)
    files = {path: _file_source(path, given, claims) for path in found}
    roots = [absolute(path) for path in paths if by_folder and not is_url(str(path))]
    if by_folder == "attribute":
        files = sorting.by_class(catalogue, files, roots)
    named = sorting.subject_folders(files, roots) if by_folder == "subject" else {}
    folders = SubjectFolders(workspace.db, files, named)
    files = {path: folders.with_subject(path, source) for path, source in files.items()}
    sources = [*files.values(), *(Source(url, True, given, url_claims) for url in urls)]
    if not sources and (paths or not labels):
        passed = f" ({count(len(skipped), 'other file')} skipped)" if skipped else ""
        raise CurateError(f"Found no images there{passed}. Name photos, folders of them, or URLs.")

    entries = Entries({source.name: Entry(source) for source in sources})
    tables = [read_labels(absolute(path), catalogue) for path in labels]
    voices = table_voices(workspace.db, (table.path for table in lists + tables))
    for table in lists:
        entries.apply_list(workspace, table, voices[table.path])
    for table in tables:
        entries.apply_table(workspace, table, voices[table.path])
    apply_subjects(workspace, entries, lists + tables, voices)
    for path, source in files.items():
        entry = entries.by_name[source.name]
        entry.withdrawn = folders.is_withdrawn(path, entry.source.provenance.subject)

    known = {name: workspace.db.sightings.get(e.source.id) for name, e in entries.by_name.items()}
    unread = {n for n, entry in entries.by_name.items() if _needs_reading(known[n], entry)}
    with (
        downloading(workspace.settings) as download,
        open_intake(workspace, len(unread), downloads_at_once() if urls else 0) as intake,
    ):
        db, earlier_disputes = workspace.db, workspace.db.labels.disputes()
        db.sightings.set_tables((voice, path_text(path)) for path, voice in voices.items())
        step = db.steps.begin("add", f"claims on {count(len(entries.by_name), 'source')}")
        intake.places.step = step
        folders.remember(step)
        try:
            doubted = db.bars.records_with(Cause.MINOR, Cause.NOT_STORED).items()
            _note_ages(workspace, intake, entries, unread)
            paths_by_name = {source.name: path for path, source in files.items()}
            _take_in(workspace, intake, entries, unread, download, paths_by_name)
            _part_listed_faces(workspace, entries, unread, step)
        finally:
            has_claims = not db.steps.drop_if_empty(step)
        if entries.ages or entries.of_subjects:
            intake.left_behind += purge_minors(workspace, enrolled_too=True)
        disputes = Counter(name for _, name in db.labels.disputes() - earlier_disputes)
        lifted = dict(doubted - db.bars.records_with(Cause.MINOR).items())
        cleared = [
            r for r in db.records.of(map(source_id, lifted)) if r["image_id"] == lifted[r["source"]]
        ]

    tables_read = {path_text(path) for path in voices}
    return Added(
        **asdict(funnel(workspace, (entry.source.id for entry in entries.by_name.values()))),
        new=len(unread),
        forgotten=intake.blocked,
        problems=tuple(
            problem
            for table in lists + tables
            for problem in sorted(table.problems, key=lambda problem: problem.line)
        ),
        skipped={name: why for name, why in skipped.items() if name not in tables_read},
        partly_read={
            name: f"only the first of its {frames:,} pages or frames was read"
            for name, frames in intake.partly_read.items()
        },
        disputed=dict(disputes.most_common()),
        readmitted=[record["source"] for record in cleared],
        like_minors=SubjectAges(db).lookalikes(),
        sorted_as=sorting.tally(files.values()),
        left_behind=intake.left_behind,
        step=step if has_claims else None,
    )


def _paths_in(given: str | Path | Iterable[str | Path]) -> list[str | Path]:
    paths = listed(given)
    # A DataFrame would pass for the names of its columns.
    if hasattr(given, "columns") or not all(isinstance(path, str | PathLike) for path in paths):
        raise CurateError(
            "`add` takes paths and URLs, since each record names where it came from. "
            "Save a picture or table that is in memory to a file, and add that."
        )
    return paths


def _file_source(path: Path, given: Provenance, said: tuple[Statement, ...]) -> Source:
    """An exported face is known as a crop even if it is named without its manifest."""
    if listed_as := exported_id(path):
        given = replace(given, manifest_id=listed_as)
    return Source(path_text(path), False, given, said, stamp_of(path))


def _note_ages(workspace: Workspace, intake: Intake, entries: Entries, unread: set[str]) -> None:
    """Of a file that is yet to come, an adult's age is stored only to lift a doubt."""
    db, forgotten, ages = workspace.db, Forgotten(workspace.db), SubjectAges(workspace.db)
    expected, known = [], []
    for name, by_topic in entries.ages.items():
        entry, said = entries.by_name.get(name), by_topic.values()
        source, is_adult = (
            (entry or added_before(name)).source,
            by_topic[Topic.AGE].value == Age.ADULT,
        )
        if Topic.SUBJECT in by_topic and forgotten.has_withdrawn(by_topic[Topic.SUBJECT].value):
            continue
        if entry:
            entry.say([by_topic[Topic.AGE]])
            if is_adult:
                continue
        record = None if name in unread else db.sightings.get(source.id)
        if record and not is_adult:
            known.append((record["number"], said))
        elif not is_adult or (not record and db.sightings.at(source.id)):
            expected.append((source, said))
    of_subjects = [
        said
        for key, said in entries.of_subjects.items()
        if said.value != ages.stated(key)
        if not forgotten.has_withdrawn(key)
    ]
    intake.foretell(expected, known, of_subjects)


def _take_in(
    workspace: Workspace,
    intake: Intake,
    entries: Entries,
    unread: set[str],
    download: Download,
    paths: dict[str, Path],
) -> None:
    for name, entry in entries.by_name.items():
        if entry.withdrawn or intake.is_forgotten(entry.source):
            intake.blocked += 1
            if (known := workspace.db.sightings.get(entry.source.id)) and known["image_id"]:
                intake.record(
                    Source(name, entry.source.crawled, stamp=entry.source.stamp), _WITHDRAWN
                )
        elif name in unread:
            intake.submit(entry.source, partial(entry.read, download, paths.get(name)))
        else:
            intake.record(entry.source)
        workspace.progress("Adding", intake.done, len(entries.by_name))
    intake.finish()
    # Pictures whose pixels were deleted over a doubt about age, and whose age is now known.
    for name in sorted(workspace.db.bars.records_with(Cause.NOT_STORED)):
        entry = entries.by_name.setdefault(name, added_before(name))
        unread.add(name)
        intake.submit(entry.source, partial(entry.read, download, paths.get(name)))
    intake.finish()
    workspace.progress("Adding", len(entries.by_name), len(entries.by_name))


def _part_listed_faces(workspace: Workspace, entries: Entries, unread: set[str], step: int) -> None:
    """Do not merge faces that a manifest lists separately."""
    ids = [e.source.id for e in entries.by_name.values() if e.source.provenance.manifest_id]
    records = {row["id"]: row for row in workspace.db.records.of(ids)}
    merged = [
        Statement(Topic.DECISION, Decision.APART, image_id=row["image_id"], step_id=step)
        for row in records.values()
        if row["source"] in unread
        and (kept := records.get(row["duplicate_of"]))
        and kept["manifest_id"] != row["manifest_id"]
        and kept["image_id"] != row["image_id"]
    ]
    if merged:
        with workspace.db.transaction():
            workspace.db.statements.add(merged)
            settle(workspace, (said.image_id or 0 for said in merged))


def _sort_out(
    workspace: Workspace, paths: Iterable[str | Path], skipped: dict[str, str]
) -> tuple[list[Path], list[str], list[LabelTable]]:
    """Local files, URLs, and the lists that some of them came from."""
    local: list[Path] = []
    absent: list[Path] = []
    urls, lists = [], []
    for given in paths:
        if is_url(str(given)):
            urls.append(str(given))
            continue
        path = absolute(given)
        listing = path / MANIFEST if is_export(path) else path
        if table := read_list(listing, workspace.catalogue, workspace.db.releases.content_of):
            urls += [row.name for row in table.rows if is_url(row.name)]
            for file in (Path(row.name) for row in table.rows if not is_url(row.name)):
                # A manifest that came without its pictures still labels the faces that we have.
                (local if file.exists() else absent).append(file)
            lists.append(table)
        else:
            local.append(path)
    return find_photos(workspace, local, skipped) + absent, urls, lists


def _needs_reading(known: Row | None, entry: Entry) -> bool:
    if known is None or entry.changes_terms(known["refusal_cause"]):
        return True
    if not entry.named:  # A table speaks of the file as it is now.
        return entry.source.stamp not in (None, known["stamp"])
    # A minor's picture that was refused unread has no hashes yet, by which to know its copies.
    is_unread = known["refusal_kind"] == "passing" or known["refusal_cause"] == Cause.MINOR
    return is_unread or known["stamp"] != entry.source.stamp
