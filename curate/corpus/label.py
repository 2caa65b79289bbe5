"""The researcher's own word on a label."""

from curate.corpus.decisions import follow_settings, settle
from curate.corpus.records import find_record
from curate.workspace import Workspace
from data_manifests.errors import CurateError


def label(workspace: Workspace, record_id: str, attribute: str, value: bool | None) -> None:
    """Set one label of a record and its copies. It outranks every claim; None means unknown."""
    name = workspace.catalogue.resolve(attribute)
    record_id = find_record(workspace, record_id)
    with workspace.writing() as db:
        follow_settings(workspace)
        record = db.execute("SELECT * FROM records WHERE id = ?", (record_id,)).fetchone()
        if record["kept_id"] is None:
            raise CurateError(
                f"Record {record_id} is not in the corpus ({record['reason']}), so takes no label."
            )
        overruled: list[tuple[str, bool | None]] = [(name, None)]
        if value:
            overruled += [(other, True) for other in workspace.catalogue.excluded_by(name)]
        db.executemany(
            """
            DELETE FROM corrections WHERE image_id IN (SELECT id FROM images WHERE kept_id = ?1)
            AND attribute = ?2 AND (?3 IS NULL OR value = ?3)
            """,
            [(record["kept_id"], *entry) for entry in overruled],
        )
        db.execute("INSERT INTO corrections VALUES (?, ?, ?)", (record["kept_id"], name, value))
        settle(workspace, [record["kept_id"]])
