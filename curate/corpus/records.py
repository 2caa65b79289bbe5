"""Reading the corpus: its records, its funnel and its labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, fields

from curate.workspace import AMONG, Workspace, among
from data_manifests.errors import CurateError

STATUSES = ("kept", "duplicate", "rejected", "failed")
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
    added_at: str
    labels: dict[str, bool | None]
    disputed: list[str]


@dataclass(frozen=True)
class Funnel:
    """What became of some sources, with the causes of their rejections and failures."""

    sources: int = 0
    kept: int = 0
    duplicate: int = 0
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


def list_records(workspace: Workspace, status: str | None = None) -> list[Record]:
    """One record for each source, in the order of their names."""
    if status not in (None, *STATUSES):
        raise CurateError(f"There is no status {status!r}. Choose from {', '.join(STATUSES)}.")
    db, names = workspace.db, list(workspace.catalogue)
    values: dict[int, dict[str, bool]] = defaultdict(dict)
    disputes = defaultdict(list)
    for image_id, name, value, disputed in db.execute(
        f"SELECT image_id, attribute, value, disputed FROM labels WHERE attribute {AMONG}",
        (among(names),),
    ):
        if value is not None:
            values[image_id][name] = bool(value)
        if disputed:
            disputes[image_id].append(name)
    columns = [f.name for f in fields(Record) if f.name not in ("labels", "disputed")]
    return [
        Record(
            **{name: row[name] for name in columns},
            labels=dict.fromkeys(names) | values[row["kept_id"] or row["image_id"]],
            disputed=sorted(disputes[row["kept_id"] or row["image_id"]]),
        )
        for row in db.execute(
            "SELECT * FROM records WHERE status = coalesce(?, status) ORDER BY source", (status,)
        )
    ]


def cause_of(reason: str) -> str:
    """Reasons read `cause: detail`."""
    return reason.partition(":")[0]


def funnel(workspace: Workspace, source_ids: Iterable[str] | None = None) -> Funnel:
    query = "SELECT status, reason FROM records"
    if source_ids is None:
        rows = workspace.db.execute(query).fetchall()
    else:
        rows = workspace.db.execute(f"{query} WHERE id {AMONG}", (among(source_ids),)).fetchall()
    causes = Counter(cause_of(reason) for _, reason in rows if reason)
    statuses = Counter(status for status, _ in rows)
    return Funnel(len(rows), **statuses, reasons=dict(causes.most_common()))


def label_counts(workspace: Workspace) -> dict[str, LabelCounts]:
    db = workspace.db
    (kept,) = db.execute("SELECT count(*) FROM images WHERE kept_id = id").fetchone()
    counts = {name: LabelCounts(unknown=kept) for name in workspace.catalogue}
    for name, value, origin, disputed, count in db.execute(
        """
        SELECT attribute, value, origin, disputed, count(*) FROM labels WHERE kept = 1
        GROUP BY attribute, value, origin, disputed
        """
    ):
        if entry := counts.get(name):
            entry.disputed += disputed * count
            entry.reviewed += count * (origin in ("annotator", "correction"))
            if value is not None:
                entry.yes += count * value
                entry.no += count * (not value)
                entry.unknown -= count
                entry.from_keywords += count * (origin == "keyword")
    return counts


def find_record(workspace: Workspace, record_id: str) -> str:
    """The full id of the one record whose id starts so."""
    start = record_id.strip().lower()
    rows = workspace.db.execute(
        "SELECT id FROM sources WHERE id BETWEEN ?1 AND ?1 || 'g' LIMIT 2", (start,)
    ).fetchall()
    if len(start) < 6 or len(rows) != 1:
        raise CurateError(
            f"No single record has the id {record_id!r}. `curate list` shows the ids; "
            "give at least six characters of one."
        )
    return rows[0][0]
