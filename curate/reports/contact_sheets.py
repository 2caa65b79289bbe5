"""The small pictures of the report. Their number is bounded, whatever the corpus's size."""

import base64
import sqlite3
from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np

from curate.corpus.records import cause_of
from curate.workspace import Workspace
from periocular.alignment import FACE, transform
from periocular.finders import finder_named

_KEPT, _A_CAUSE, _GROUPS, _A_GROUP, _ERRORS, _MOST_ATTRIBUTES = 60, 10, 20, 5, 10, 30
_SIDE, _LONGEST_TEXT = 128, 160
_COLUMNS = """
    images.id, sources.id AS record, source, title, creator, licence, width, height, rejection
"""
_ONE_EACH = f"{_COLUMNS} FROM images JOIN sources ON sources.id = record_id"


@dataclass(frozen=True)
class Tile:
    picture: str
    record: str
    name: str
    credit: str
    note: str


def data_uri(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def kept_faces(workspace: Workspace) -> list[Tile]:
    """In the order of their hashes, which is as good as a random sample."""
    query = f"SELECT {_ONE_EACH} WHERE kept_id = images.id ORDER BY sha256 LIMIT {_KEPT}"
    return [_tile(workspace, row) for row in workspace.db.execute(query)]


def rejected_faces(workspace: Workspace) -> dict[str, list[Tile]]:
    sheets: dict[str, list[Tile]] = defaultdict(list)
    for row in workspace.db.execute(
        f"SELECT {_ONE_EACH} WHERE rejection NOT LIKE 'minor%' ORDER BY sha256"
    ):
        if len(sheet := sheets[cause_of(row["rejection"])]) < _A_CAUSE:
            sheet.append(_tile(workspace, row, row["rejection"].partition(": ")[2], landmarks=True))
    return sheets


def duplicate_groups(workspace: Workspace) -> list[list[Tile]]:
    """Each kept face, then its copies."""
    db = workspace.db
    kept = db.execute(
        f"""
        SELECT kept_id FROM images JOIN sources ON image_id = images.id WHERE kept_id NOTNULL
        GROUP BY kept_id HAVING count(*) > 1 ORDER BY count(DISTINCT images.id) = 1, min(sha256)
        LIMIT {_GROUPS}
        """
    ).fetchall()
    query = f"""
        SELECT {_COLUMNS} FROM images JOIN sources ON image_id = images.id WHERE kept_id = ?
        ORDER BY images.id != kept_id, sources.id != record_id LIMIT {_A_GROUP}
    """
    return [
        [
            _tile(workspace, row, f"{'copy' if place else 'kept'}, {row['width']}x{row['height']}")
            for place, row in enumerate(db.execute(query, (kept_id,)).fetchall())
        ]
        for (kept_id,) in kept
    ]


def worst_errors(workspace: Workspace) -> dict[str, list[Tile]]:
    """The held-out faces that each model got most wrong. Sensitive attributes have none."""
    query = f"""
        SELECT score, value, {_ONE_EACH} JOIN predictions ON predictions.image_id = images.id
        WHERE attribute = ? AND held_out AND value != (score > 0)
        ORDER BY abs(score) DESC LIMIT {_ERRORS}
    """
    names = [name for name, attribute in workspace.catalogue.items() if not attribute.sensitive]
    return {
        name: [
            _tile(
                workspace, row, f"labelled {'yes' if row['value'] else 'no'}, {row['score']:+.2f}"
            )
            for row in workspace.db.execute(query, (name,)).fetchall()
        ]
        for name in names[:_MOST_ATTRIBUTES]
    }


def _tile(workspace: Workspace, row: sqlite3.Row, note: str = "", landmarks: bool = False) -> Tile:
    jpeg, stored = workspace.db.execute(
        "SELECT jpeg, landmarks FROM thumbnails NATURAL LEFT JOIN faces WHERE image_id = ?",
        (row["id"],),
    ).fetchone()
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    if stored:
        if landmarks:
            scheme = finder_named(workspace.finder).scheme
            points = scheme.from_bytes(stored)[:, :2]
            for x, y in (
                transform(points, FACE.matrix(scheme.eye_centres(points)))
                .round()
                .astype(int)
                .tolist()
            ):
                cv2.circle(pixels, (x, y), 2, (60, 255, 60), -1, cv2.LINE_AA)
        pixels = cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    small = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, 75))[1].tobytes()
    name = row["title"] or row["source"].rpartition("/")[2]
    credit = ", ".join(filter(None, (row["creator"], row["licence"])))
    return Tile(
        data_uri(small, "jpeg"), row["record"], name[:_LONGEST_TEXT], credit[:_LONGEST_TEXT], note
    )
