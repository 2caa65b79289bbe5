"""Adding the user's files, folders, archives and lists of URLs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal, overload

from curate.archives import close_archives
from curate.common.bars import Cause, Purpose
from curate.common.formatting import count
from curate.common.names import listed, path_text
from curate.common.sources import Provenance
from curate.common.statements import Age, Decision, Statement, Topic
from curate.corpus.ages import SubjectAges
from curate.corpus.decisions import settle
from curate.corpus.forgotten import Forgotten
from curate.corpus.records import Funnel, funnel
from curate.corpus.splits import moved_faces
from curate.erasure.minors import purge_minors
from curate.ingest import sorting
from curate.ingest.dataset import Dataset, read_dataset
from curate.ingest.downloads import Download, downloading, downloads_at_once
from curate.ingest.entries import Entries, added_before
from curate.ingest.pipeline import Intake, open_intake
from curate.ingest.plan import Plan, make_plan
from curate.ingest.preview import Preview, preview
from curate.tables.label_rows import Problem
from curate.tables.roles import ColumnOptions
from curate.workspace import Workspace
from data_manifests.errors import CurateError

Paths = str | Path | Iterable[str | Path]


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
    moved
        How many of the corpus's faces are not in the split that they were given, such as
        "test to train".
    hints
        Options that the user may have wanted.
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
    moved: dict[str, int] = field(default_factory=dict)
    hints: list[str] = field(default_factory=list)
    left_behind: list[str] = field(default_factory=list)
    step: int | None = None


@overload
def add(
    workspace: Workspace, paths: Paths = (), *, dry_run: Literal[True], **options: Any
) -> Preview: ...
@overload
def add(workspace: Workspace, paths: Paths = (), **options: Any) -> Added: ...
def add(  # type: ignore[misc]
    workspace: Workspace,
    paths: Paths = (),
    *,
    attribute: str | None = None,
    labels: str | Path | Sequence[str | Path] = (),
    licence: str | None = None,
    creator: str | None = None,
    by_folder: str | None = None,
    column: ColumnOptions = (),
    names: str | None = None,
    adults: bool = False,
    dry_run: bool = False,
) -> Added | Preview:
    """Read, filter and deduplicate photos, folders, archives, shards, URLs, lists and manifests.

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
    column : str, an iterable of str, or a mapping of role to heading
        What a table's column is, as `"ROLE=HEADING"`: `file`, `age`, `subject`, an attribute and so
        on, or `ignore`. `"male=sex:1/2"` also says which values are yes and no.
    names : str, optional
        A pattern that reads roles from the files' names, such as `"{age}_{gender}_{}_{}"`.
    adults : bool
        Vouch that `paths` are photos of adults, so that none is held for its looks. A stated age
        still counts, and `undo` takes this back.
    dry_run : bool
        Show how the tables would be read, and change nothing.

    Returns
    -------
    Added or, with `dry_run`, Preview

    Examples
    --------
    >>> added = curate.add(workspace, ["photos"], labels=["labels.csv"])
    >>> added.kept, added.reasons
    (51, {'blurred': 1})
    """
    given = Provenance(creator=creator, licence=licence)
    options = column, names, by_folder, adults, given, attribute
    with planning(workspace, paths, labels, *options) as (dataset, plan):
        return preview(dataset, plan) if dry_run else carry_out(workspace, dataset, plan)


@contextmanager
def planning(
    workspace: Workspace,
    paths: Paths,
    labels: Paths,
    column: ColumnOptions,
    names: str | None,
    by_folder: str | None,
    adults: bool,
    given: Provenance = Provenance(),  # noqa: B008 - it is frozen.
    attribute: str | None = None,
) -> Iterator[tuple[Dataset, Plan]]:
    """What `add` would do with these options. Archives stay open during the block."""
    paths, labels = paths_in(paths), paths_in(labels)
    if by_folder not in (None, *sorting.BY_FOLDER):
        raise CurateError(
            f"Folders can stand for an attribute or a subject, not for {by_folder!r}."
        )
    if adults and not paths:
        raise CurateError("Name the photos that you know to show adults, or their folders.")
    try:
        dataset = read_dataset(workspace, paths, labels, column, names)
        if not (dataset.photos or dataset.urls) and (paths or not labels):
            raise _nothing_found(dataset)
        yield dataset, make_plan(workspace, dataset, given, attribute, by_folder, adults)
    finally:
        close_archives()


def _nothing_found(dataset: Dataset) -> CurateError:
    why = ""
    if example := next(iter(dataset.skipped.items()), None):
        why = (
            f" ({count(len(dataset.skipped), 'other file')} skipped, such as {': '.join(example)})"
        )
    if problems := [p for p in dataset.problems if "no file" in p.message] or dataset.problems:
        why = f" ({problems[0].table}: {problems[0].message})"
    return CurateError(f"Found no images there{why}. Name photos, folders, archives or URLs.")


def carry_out(workspace: Workspace, dataset: Dataset, plan: Plan) -> Added:
    entries, unread, voices = plan.entries, plan.unread, plan.voices
    downloads = downloads_at_once() if dataset.urls else 0
    screened = not all(entries.by_name[name].source.is_vouched_for for name in unread)
    with (
        downloading(workspace.settings) as download,
        open_intake(workspace, len(unread), downloads, screened=screened) as intake,
    ):
        db, earlier_disputes = workspace.db, workspace.db.labels.disputes()
        db.sightings.set_tables((voice, path_text(path)) for path, voice in voices.items())
        step = db.steps.begin("add", _summary(entries))
        intake.places.step = step
        plan.folders.remember(step)
        try:
            doubted = set(db.bars.records_with(Cause.MINOR, Cause.NOT_STORED).values())
            _note_ages(workspace, intake, entries, unread)
            paths_by_name = {source.name: path for path, source in plan.files.items()}
            _take_in(workspace, intake, entries, unread, download, paths_by_name)
            _part_listed_faces(workspace, entries, unread, step)
        finally:
            has_claims = not db.steps.drop_if_empty(step)
        if entries.ages or entries.of_subjects:
            intake.left_behind += purge_minors(workspace, enrolled_too=True)
        disputes = Counter(name for _, name in db.labels.disputes() - earlier_disputes)
        lifted = doubted - {row["id"] for row in db.bars.against(Purpose.STORE)}
        cleared = db.erasing.sightings("image_id", lifted)

    gives_splits = any(entry.source.provenance.split for entry in entries.by_name.values())
    return Added(
        **asdict(funnel(workspace, (entry.source.id for entry in entries.by_name.values()))),
        new=len(unread),
        forgotten=intake.blocked,
        problems=dataset.problems,
        skipped=dataset.skipped,
        partly_read={
            name: f"only the first of its {frames:,} pages or frames was read"
            for name, frames in intake.partly_read.items()
        },
        disputed=dict(disputes.most_common()),
        readmitted=sorted(
            r["source"] for r in cleared if r["state"] == "here" and not r["removed"]
        ),
        like_minors=SubjectAges(db).lookalikes(),
        sorted_as=sorting.tally(plan.files.values()),
        moved=moved_faces(workspace) if gives_splits else {},
        hints=plan.hints,
        left_behind=intake.left_behind,
        step=step if has_claims else None,
    )


def _summary(entries: Entries) -> str:
    is_vouched = any(entry.source.is_vouched_for for entry in entries.by_name.values())
    return f"claims on {count(len(entries.by_name), 'source')}" + ", as adults" * is_vouched


def paths_in(given: Paths) -> list[str | Path]:
    paths = listed(given)
    # A DataFrame would pass for the names of its columns.
    if hasattr(given, "columns") or not all(isinstance(path, str | PathLike) for path in paths):
        raise CurateError(
            "`add` takes paths and URLs, since each record names where it came from. "
            "Save a picture or table that is in memory to a file, and add that."
        )
    return paths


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
            intake.keep_out(entry.source)
        elif name in unread:
            intake.submit(entry.source, partial(entry.read, download, paths.get(name)))
        else:
            intake.record(entry.source)
        workspace.progress("Reading photos", intake.done, len(entries.by_name))
    intake.finish()
    # Pictures whose pixels were deleted over a doubt about age, and whose age is now known.
    for name in sorted(workspace.db.bars.records_with(Cause.NOT_STORED)):
        entry = entries.by_name.setdefault(name, added_before(name))
        unread.add(name)
        intake.submit(entry.source, partial(entry.read, download, paths.get(name)))
    intake.finish()
    workspace.progress("Reading photos", len(entries.by_name), len(entries.by_name))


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
