"""Reading the corpus: its records, its funnel and its labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from operator import itemgetter

from curate.db import Row
from curate.db.records import RecordFilter
from curate.workspace import Workspace
from data_manifests.errors import CurateError

STATUSES = ("kept", "duplicate", "held", "rejected", "failed")
VALUES = ("yes", "no", "unknown", "disputed")
BY_PEOPLE = ("annotator", "correction")
ORIGINS = ("keyword", "table", *BY_PEOPLE)
# Of yes and of no, among the training faces, for an attribute to get a model.
FEWEST_LABELS = 8


@dataclass(frozen=True)
class Record:
    """One path or URL. A duplicate shows the labels of the kept image, which include its own."""

    id: str
    source: str
    status: str
    reason: str | None
    duplicate_of: str | None
    licence: str | None
    licence_url: str | None
    creator: str | None
    title: str | None
    landing_page: str | None
    provider: str | None
    query: str | None
    subject: str | None
    added_at: str
    labels: dict[str, bool | None]
    disputed: list[str]
    origins: dict[str, str]


@dataclass(frozen=True)
class Funnel:
    """What became of some sources, with the causes of their rejections and failures."""

    sources: int = 0
    kept: int = 0
    duplicate: int = 0
    held: int = 0
    rejected: int = 0
    failed: int = 0
    reasons: dict[str, int] = field(default_factory=dict)


@dataclass
class LabelCounts:
    """One attribute's labels on kept faces. `reviewed` ones come from a person."""

    yes: int = 0
    no: int = 0
    unknown: int = 0
    disputed: int = 0
    reviewed: int = 0
    from_keywords: int = 0


def matching_rows(
    workspace: Workspace,
    status: str | None,
    attribute: str | None,
    value: str | None,
    origin: str | None,
    reason: str | None,
    source: str | None,
) -> list[Row]:
    """The rows of the `records` view that meet these conditions of `list_records`."""
    for kind, given, choices in (
        ("status", status, STATUSES),
        ("value", value, VALUES),
        ("origin", origin, ORIGINS),
    ):
        if given not in (None, *choices):
            raise CurateError(f"There is no {kind} {given!r}. Choose from {', '.join(choices)}.")
    name = workspace.catalogue.resolve(attribute) if attribute else None
    wanted = RecordFilter(status, reason, source, name, value, origin)
    return workspace.db.records.matching(wanted)


def records_of(workspace: Workspace, rows: list[Row]) -> list[Record]:
    """Rows of the `records` view, with their labels."""
    unknown: dict[str, bool | None] = dict.fromkeys(workspace.catalogue)
    faces = [row["kept_id"] or row["image_id"] for row in rows]
    labels: dict[int, dict[str, bool | None]] = defaultdict(dict)
    origins: dict[int, dict[str, str]] = defaultdict(dict)
    disputes = defaultdict(list)
    for name, value, origin, disputed, images in workspace.db.labels.grouped(set(faces)):
        if name in unknown:
            answer = None if value is None else bool(value)
            for image in images:
                labels[image][name], origins[image][name] = answer, origin
                if disputed:
                    disputes[image].append(name)

    def labels_of(face: int) -> tuple:
        return unknown | labels[face], sorted(disputes[face]), dict(origins[face])

    columns = itemgetter(*(column.name for column in fields(Record)[:-3]))  # All but those three.
    return [Record(*columns(row), *labels_of(face)) for row, face in zip(rows, faces, strict=True)]


def cause_of(reason: str) -> str:
    """The words before the colon, by which lists group their reasons. They decide nothing."""
    return reason.partition(":")[0]


def funnel(workspace: Workspace, source_ids: Iterable[str] | None = None) -> Funnel:
    statuses, causes = Counter[str](), Counter[str]()
    for status, cause, number in workspace.db.records.outcomes(source_ids):
        statuses[status] += number
        if cause:
            causes[cause] += number
    return Funnel(statuses.total(), **statuses, reasons=dict(causes.most_common()))


def label_counts(workspace: Workspace) -> dict[str, LabelCounts]:
    kept = workspace.db.images.count_kept()
    counts = {name: LabelCounts(unknown=kept) for name in workspace.catalogue}
    for name, value, origin, disputed, count in workspace.db.labels.counts():
        if entry := counts.get(name):
            entry.disputed += disputed * count
            entry.reviewed += count * (origin in BY_PEOPLE)
            if value is not None:
                entry.yes += count * value
                entry.no += count * (not value)
                entry.unknown -= count
                entry.from_keywords += count * (origin == "keyword")
    return counts
