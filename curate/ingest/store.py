"""Writing sources and images into the corpus."""

import json
import sqlite3
from dataclasses import asdict, fields
from datetime import UTC, datetime

from curate.common.sources import Provenance, RefusalError, Source
from curate.ingest.analysis import Analysis
from curate.workspace import Workspace
from periocular.storage import replacing

_PROVENANCE = [field.name for field in fields(Provenance)]
_MERGES = {name: f"coalesce(excluded.{name}, {name})" for name in _PROVENANCE} | {
    # The first query that found a source stays its query; the rest follows the latest word.
    "provider": "coalesce(provider, excluded.provider)",
    "query": "coalesce(query, excluded.query)",
    "licence_url": "iif(excluded.licence IS NULL, licence_url, excluded.licence_url)",
}
_KEEP_KNOWN = ", ".join(f"{name} = {merged}" for name, merged in _MERGES.items())


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def store_original(workspace: Workspace, sha256: str, data: bytes) -> None:
    workspace.originals.mkdir(mode=0o700, exist_ok=True)
    with replacing(workspace.original(sha256)) as file:
        file.write(data)


def insert_image(db: sqlite3.Connection, sha256: str, analysis: Analysis) -> int:
    face = analysis.face
    (image_id,) = db.execute(
        """
        INSERT INTO images (sha256, format, width, height, quantisation, merit, measures)
        VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id
        """,
        (
            sha256,
            analysis.format,
            analysis.width,
            analysis.height,
            analysis.quantisation,
            face.merit if face else 0,
            json.dumps(asdict(face.measures)) if face else None,
        ),
    ).fetchone()
    db.execute("UPDATE images SET cluster = id WHERE id = ?", (image_id,))
    db.execute("INSERT INTO thumbnails VALUES (?, ?)", (image_id, analysis.thumbnail))
    if face:
        db.execute(
            "INSERT INTO faces VALUES (?, ?, ?)",
            (image_id, face.landmarks, face.fingerprint),
        )
    return image_id


def held_by(db: sqlite3.Connection, source: Source) -> set[int]:
    """The source's image, if it has one."""
    query = "SELECT image_id FROM sources WHERE id = ? AND image_id NOTNULL"
    return {row[0] for row in db.execute(query, (source.id,))}


def drop_source(db: sqlite3.Connection, source: Source) -> set[int]:
    """Delete a source with its claims and credit. Returns the images that this touches."""
    touched = held_by(db, source)
    _remember_content(db, source)
    db.execute("DELETE FROM sources WHERE id = ?", (source.id,))
    return touched


def _remember_content(db: sqlite3.Connection, source: Source) -> None:
    db.execute(
        """
        REPLACE INTO former_contents
        SELECT id, image_id, subject FROM sources WHERE id = ? AND image_id NOTNULL
        """,
        (source.id,),
    )


def record_source(
    db: sqlite3.Connection, source: Source, outcome: int | RefusalError | None
) -> set[int]:
    """Record a source with its image's id or its refusal; None leaves its outcome as it is.

    Returns the images that this touches.
    """
    touched = held_by(db, source)
    if outcome is not None and touched - {outcome}:
        _remember_content(db, source)
    db.execute(
        f"""
        INSERT INTO sources (id, source, crawled, added_at, {", ".join(_PROVENANCE)})
        VALUES (?, ?, ?, ?{", ?" * len(_PROVENANCE)})
        ON CONFLICT (id) DO UPDATE SET {_KEEP_KNOWN}
        """,
        (source.id, source.name, source.crawled, now(), *vars(source.provenance).values()),
    )
    update = (
        "UPDATE sources SET image_id = ?, refusal = ?, refusal_kind = ?, stamp = ? WHERE id = ?"
    )
    if isinstance(outcome, RefusalError):
        db.execute(update, (None, outcome.reason, outcome.kind, source.stamp, source.id))
    elif outcome is not None:
        db.execute(update, (outcome, None, None, source.stamp, source.id))
        touched.add(outcome)
    for (origin, witness), values in source.claims.items():
        key = source.id, origin, witness
        db.execute("DELETE FROM claims WHERE (source_id, origin, witness) = (?, ?, ?)", key)
        db.executemany(
            "INSERT INTO claims VALUES (?, ?, ?, ?, ?)", [(*key, *item) for item in values.items()]
        )
    return touched
