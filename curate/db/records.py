"""Sources as the user sees them, each with its status."""

from collections.abc import Iterable
from dataclasses import dataclass

from curate.db.connection import AMONG, Queries, Row, among


@dataclass(frozen=True)
class RecordFilter:
    """Conditions that must all hold. `value` is yes, no, unknown or disputed."""

    status: str | None = None
    reason: str | None = None
    source: str | None = None
    attribute: str | None = None
    value: str | None = None
    origin: str | None = None


_VALUES = {
    "yes": "value = 1",
    "no": "value = 0",
    "unknown": "value NOTNULL",
    "disputed": "disputed",
}


class Records(Queries):
    def of(self, source_ids: Iterable[str]) -> list[Row]:
        query = f"SELECT * FROM records WHERE id {AMONG} ORDER BY source"
        return self._db.rows(query, (among(source_ids),))

    def matching(self, wanted: RecordFilter) -> list[Row]:
        """In the order of their names."""
        label = """
            SELECT 1 FROM labels WHERE labels.image_id = coalesce(kept_id, records.image_id)
            AND attribute = coalesce(:attribute, attribute)
        """
        conditions = {
            "status": "status = :status",
            "reason": "instr(lower(reason), lower(:reason))",
            "source": "instr(lower(source), lower(:source))",
            "origin": f"EXISTS ({label} AND origin = :origin)",
        }
        used = [condition for name, condition in conditions.items() if getattr(wanted, name)]
        if wanted.value == "unknown":
            used.append(f"NOT EXISTS ({label} AND {_VALUES[wanted.value]})")
        elif wanted.value:
            same = "origin = coalesce(:origin, origin)"
            used.append(f"EXISTS ({label} AND {_VALUES[wanted.value]} AND {same})")
        elif wanted.attribute:
            used.append(f"EXISTS ({label})")
        where = " AND ".join(used) or "1"
        return self._db.rows(f"SELECT * FROM records WHERE {where} ORDER BY source", vars(wanted))

    def count(self, status: str) -> int:
        return self._db.value("SELECT count(*) FROM sources WHERE status = ?", (status,))

    def statuses(self) -> list[Row]:
        """What became of each source, in the order of their names."""
        query = "SELECT id, source, status, reason, duplicate_of FROM sources ORDER BY source"
        return self._db.rows(query)

    def outcomes(self, source_ids: Iterable[str] | None = None) -> list[Row]:
        """The number of these sources, or of all, for each status and cause."""
        only = "" if source_ids is None else f"WHERE id {AMONG}"
        return self._db.rows(
            f"""
            SELECT status, substr(reason, 1, instr(reason || ':', ':') - 1) AS cause, count(*)
            FROM sources {only} GROUP BY status, cause
            """,
            () if source_ids is None else (among(source_ids),),
        )
