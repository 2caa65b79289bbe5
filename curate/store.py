"""Writing sources and images into the corpus."""

import json
import sqlite3
from dataclasses import asdict, fields
from datetime import UTC, datetime

from curate.analysis import Analysis
from curate.sources import Provenance, RefusalError, Source
from curate.workspace import Workspace
from periocular.storage import replacing

_PROVENANCE = [field.name for field in fields(Provenance)]
_KEEP_KNOWN = ", ".join(
    # The first query that found a source stays its query; the rest follows the latest word.
    f"{name} = coalesce({name}, excluded.{name})"
    if name in ("provider", "query")
    else f"{name} = coalesce(excluded.{name}, {name})"
    for name in _PROVENANCE
)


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
            (image_id, face.landmarks.astype("<f4").tobytes(), face.fingerprint),
        )
    return image_id


def record_source(
    db: sqlite3.Connection, source: Source, outcome: int | RefusalError | None
) -> set[int]:
    """Record a source with its image's id or its refusal; None leaves its outcome as it is.

    Returns the images that this touches.
    """
    held = "SELECT image_id FROM sources WHERE id = ? AND image_id IS NOT NULL"
    touched = {row[0] for row in db.execute(held, (source.id,))}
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
        if touched - {outcome}:  # What was said of the file's old content says nothing of its new.
            db.execute("DELETE FROM claims WHERE source_id = ?", (source.id,))
        db.execute(update, (outcome, None, None, source.stamp, source.id))
        touched.add(outcome)
    for (origin, witness), values in source.claims.items():
        key = source.id, origin, witness
        db.execute("DELETE FROM claims WHERE (source_id, origin, witness) = (?, ?, ?)", key)
        db.executemany(
            "INSERT INTO claims VALUES (?, ?, ?, ?, ?)", [(*key, *item) for item in values.items()]
        )
    return touched
