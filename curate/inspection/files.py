"""Each file as its dataset gives it, before the corpus pools its copies and mends its splits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from attributes.consensus import resolve
from curate.common.bars import HELD, Bar, Purpose, may
from curate.common.names import folder_of_both, is_url
from curate.corpus.clusters import stored_crop
from curate.corpus.copies import Likeness
from curate.corpus.gate import Gate
from curate.corpus.lines import lines_of
from curate.corpus.records import BY_PEOPLE, records_of
from curate.corpus.stacks import stack_of
from curate.db.records import RecordFilter
from curate.ingest.entries import TableRow
from curate.inspection.photos import photographs
from curate.tables.split_names import split_in
from curate.workspace import Workspace


@dataclass
class File:
    """One path or URL. A table may list it twice, so it can have several splits, and so on.

    Attributes
    ----------
    face
        The image that is kept in its place, or else its own. It is None if it was not read.
    photo, original
        Equal for the copies of a photograph; and for those and its retouched versions.
    """

    source: str
    status: str
    reason: str | None
    cause: str | None
    image: int | None
    face: int | None
    photo: int | str
    original: int | str
    splits: set[str] = field(default_factory=set)
    subjects: set[str] = field(default_factory=set)
    values: dict[str, set[bool]] = field(default_factory=dict)

    def label(self, attribute: str) -> bool | None:
        return sole(self.values.get(attribute, ()))


def sole(values: Iterable[bool]) -> bool | None:
    """The one value, unless there is none or they disagree."""
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def read_files(workspace: Workspace, rows_of: Mapping[str, list[TableRow]]) -> list[File]:
    """In the order of their names. `rows_of` has the tables' rows, where they are at hand."""
    rows = workspace.db.records.matching(RecordFilter())
    photo_of, original_of = photographs(workspace, {row["image_id"] for row in rows} - {None})
    sizes = Counter(photo_of.get(row["image_id"]) for row in rows)
    copied = [image for image, photo in photo_of.items() if sizes[photo] > 1]
    own = _own_labels(workspace, copied, photo_of)
    files = []
    for row, record in zip(rows, records_of(workspace, rows), strict=True):
        image, source = row["image_id"], record.source
        file = File(
            *(source, record.status, record.reason, row["cause"], image, row["kept_id"] or image),
            *(photo_of.get(image, source), original_of.get(image, source)),
        )
        given = [table_row for _, table_row in rows_of.get(source, ())]
        file.splits = {*filter(None, (row["split"], *(r.provenance.split for r in given)))}
        if not row["crawled"]:  # Crawled faces get no identity.
            subjects = record.subject, *(r.provenance.subject for r in given)
            file.subjects = set(filter(None, subjects))
        settled = {n: v for n, v in record.labels.items() if record.origins.get(n) in BY_PEOPLE}
        labels = own[source] | settled if source in own else record.labels
        for name, value in (*labels.items(), *(pair for r in given for pair in r.claims.items())):
            if value is not None and name in record.labels and may(file.cause, Purpose.STORE):
                file.values.setdefault(name, set()).add(value)
        files.append(file)
    return files


def find_splits(files: list[File], rows_of: Mapping[str, list[TableRow]]) -> str | None:
    """Where no column gives the splits, take them from names. Returns where they are from."""
    if any(file.splits for file in files):
        return "tables"
    top = len(common_folder(files))
    by_table = [
        {split for table, _ in rows_of.get(file.source, ()) for split in _named(table.path.stem)}
        for file in files
    ]
    folders = (() if is_url(f.source) else PurePath(f.source[top:]).parts[:-1] for f in files)
    by_folder = [next(filter(None, map(_named, own)), set()) for own in folders]
    for origin, found in ("table names", by_table), ("folders", by_folder):
        # A few such names may be subjects', as Val and Dev are.
        if len(set().union(*found)) > 1 and 2 * sum(map(bool, found)) > len(files):
            for file, splits in zip(files, found, strict=True):
                file.splits = splits
            return origin
    return None


def take_fixed_splits(workspace: Workspace, files: list[File]) -> str | None:
    """The sides that training has fixed. No side is fixed by this."""
    sides = {row["id"]: row["fixed"] for row in workspace.db.images.sides() if row["fixed"]}
    for file in files:
        file.splits = set(sides[file.face].split(",")) if file.face in sides else set()
    return "workspace" if sides else None


def obey_bars(own: Workspace, scratch: Workspace, files: list[File]) -> None:
    """What the user's own workspace keeps out of reports stays out of this one too."""
    gate, bars = Gate(own, Purpose.REPORT), dict[int | str, Bar]()
    for file in files:
        if not (file.image and (image := scratch.db.images.get(file.image))):
            continue
        bar = gate.on_file(image["sha256"], min(file.subjects, default=None))
        if not bar and (stored := stored_crop(scratch, file.image)):
            bar = gate.on_face(Likeness(image["fingerprint"], stored[1]))
        bars |= {file.original: bar} if bar else {}
    for file in files:
        if bar := bars.get(file.original):
            file.status = "held" if bar.cause in HELD else "rejected"
            file.cause, file.reason, file.values = *bar, {}


def common_folder(files: list[File]) -> str:
    """The deepest folder that holds all the local files, with its separator."""
    names = [file.source for file in files if not is_url(file.source)] or [""]
    return folder_of_both(min(names), max(names))


def _named(name: str) -> set[str]:
    return {split} if (split := split_in(name)) else set()


def _own_labels(
    workspace: Workspace, images: list[int], photo_of: Mapping[int, int]
) -> dict[str, dict[str, bool | None]]:
    """By source, what was said of that file alone."""
    db, catalogue = workspace.db, workspace.catalogue
    labels: dict[str, dict[str, bool | None]] = defaultdict(dict)
    for evidence in db.verdicts.evidence(db.clusters.ids(images)):
        for line in filter(lambda line: line.is_record, lines_of(evidence, photo_of)):
            said = [word for word in line.said.values() if line.may_be_of(word.subject)]
            found = resolve(stack_of(said, (), catalogue).claims.values(), catalogue.excluded_by)
            labels[line.head.source] = {name: label.value for name, label in found.items()}
    return labels
