"""What one `add` is about to do. Making a plan changes nothing."""

from dataclasses import dataclass, replace
from pathlib import Path

from curate.archives import stamp_of
from curate.common.bars import Cause
from curate.common.formatting import count
from curate.common.names import path_text
from curate.common.sources import Provenance, Source
from curate.common.statements import Age, Statement, Topic
from curate.corpus.subject_folders import SubjectFolders
from curate.db import Row
from curate.discovery import exported_id
from curate.formats.name_patterns import known_names
from curate.ingest import sorting
from curate.ingest.dataset import Dataset
from curate.ingest.entries import Entries, Entry, table_voices, with_licence
from curate.ingest.subjects import apply_subjects
from curate.tables.age_folders import in_childrens_folders
from curate.tables.ages import ADULT
from curate.workspace import Workspace


@dataclass(frozen=True)
class Plan:
    """A dataset's rows, matched with its photos and with those that the workspace has.

    Attributes
    ----------
    entries
        Each source, with all that is said of it.
    files, voices
        The dataset's photos as their folders describe them, and each table's voice.
    unread
        The names of the sources whose pictures must be read.
    hints
        Options that the user may have wanted.
    """

    entries: Entries
    files: dict[Path, Source]
    voices: dict[Path, str]
    folders: SubjectFolders
    unread: set[str]
    hints: list[str]


def make_plan(
    workspace: Workspace,
    dataset: Dataset,
    given: Provenance = Provenance(),  # noqa: B008 - it is frozen.
    attribute: str | None = None,
    by_folder: str | None = None,
    adults: bool = False,
) -> Plan:
    catalogue, db, given = workspace.catalogue, workspace.db, with_licence(given)
    claims, url_claims = (
        () if attribute is None else sorting.attribute_claim(catalogue, attribute, crawled=crawled)
        for crawled in (False, True)
    )
    files = {path: _file_source(path, given, claims) for path in dataset.photos}
    if by_folder == "attribute":
        files = sorting.by_class(catalogue, files, dataset.roots)
    named = sorting.subject_folders(files, dataset.roots) if by_folder == "subject" else {}
    folders = SubjectFolders(db, files, named)
    files = {path: folders.with_subject(path, source) for path, source in files.items()}
    entries = Entries({source.name: Entry(source) for source in files.values()})
    for url in dataset.urls:
        source = Source(url, True, given, url_claims)
        entries.by_name[url] = Entry(source, embedded=dataset.embedded.get(url))
    for entry in entries.by_name.values() if adults else ():
        entry.say([Statement(Topic.ADULTS, True)])

    tables = dataset.lists + dataset.tables
    voices = table_voices(db, (table.path for table in tables))
    for table in dataset.lists:
        entries.apply_list(workspace, table, voices[table.path])
    for table in dataset.tables:
        entries.apply_table(workspace, table, voices[table.path])
    apply_subjects(workspace, entries, tables, voices)
    for path, source in files.items():
        entry = entries.by_name[source.name]
        entry.withdrawn = folders.is_withdrawn(path, entry.source.provenance.subject)

    known = {name: db.sightings.get(entry.source.id) for name, entry in entries.by_name.items()}
    unread = {name for name, entry in entries.by_name.items() if _needs_reading(known[name], entry)}
    unread |= {name for name, row in known.items() if row and _is_cleared(row, entries, name)}
    ageless = [p for p, s in files.items() if not (known[s.name] or s.name in entries.ages)]
    hints = _doubt_by_names(entries, ageless)
    hints += _doubt_by_folders(entries, ageless, dataset.named_folders)
    return Plan(entries, files, voices, folders, unread, hints)


def _file_source(path: Path, given: Provenance, said: tuple[Statement, ...]) -> Source:
    """An exported face is known as a crop even if it is named without its manifest."""
    if listed_as := exported_id(path):
        given = replace(given, manifest_id=listed_as)
    return Source(path_text(path), False, given, said, stamp_of(path))


def _doubt_by_names(entries: Entries, photos: list[Path]) -> list[str]:
    """Hold the photos whose names seem to give a child's age, and say how to have them read."""
    hints = []
    for found in known_names(photos):
        children = {path: age for path, age in found.ages.items() if age < ADULT.low}
        for path, age in children.items():
            _hold(entries, path, f"its name may give the age {age}")
        ages = ", ".join(map(str, sorted(set(children.values()))))
        held = f" Held for an age of {ages}: {count(len(children), 'photo')}." * bool(children)
        hints.append(
            f"Named as in {found.dataset}, with an age: {count(len(found.ages), 'file')}.{held} "
            f"To read the names, add --names '{found.pattern}'."
        )
    return hints


def _doubt_by_folders(entries: Entries, photos: list[Path], named_folders: int) -> list[str]:
    if not (folders := in_childrens_folders(photos, named_folders)):
        return []
    for path, folder in folders.items():
        _hold(entries, path, f"its folder {path_text(folder.name)} may give a child's age")
    names = ", ".join(sorted({path_text(folder.name) for folder in folders.values()})[:5])
    below = "/{}" * min(len(path.parts) - len(folder.parts) for path, folder in folders.items())
    return [
        f"Held for a folder that may give a child's age ({names}): {count(len(folders), 'photo')}. "
        f"To read such folders as ages, add --names '{{age}}{below}'. If they are no ages, "
        f"--names '{{ignore}}{below}' prevents the hold, and Held in `curate browse` lifts it."
    ]


def _hold(entries: Entries, path: Path, why: str) -> None:
    doubt = Statement(Topic.AGE, Age.UNCLEAR, origin="table", detail=why)
    entries.ages[path_text(path)] = {Topic.AGE: doubt}


def _is_cleared(known: Row, entries: Entries, name: str) -> bool:
    """Whether a URL was refused for its looks or its title, and the user now says otherwise."""
    if known["refusal_cause"] not in (Cause.YOUNG, Cause.NO_PHOTO):
        return False
    has_age = known["refusal_cause"] == Cause.YOUNG and name in entries.ages
    return has_age or entries.by_name[name].source.is_vouched_for


def _needs_reading(known: Row | None, entry: Entry) -> bool:
    if known is None or entry.changes_terms(known["refusal_cause"]):
        return True
    if not entry.named:  # A table speaks of the file as it is now.
        return entry.source.stamp not in (None, known["stamp"])
    # A minor's picture that was refused unread has no hashes yet, by which to know its copies.
    is_unread = known["refusal_kind"] == "passing" or known["refusal_cause"] == Cause.MINOR
    return is_unread or known["stamp"] != entry.source.stamp
