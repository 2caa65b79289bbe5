"""The small pictures of the report. Their number is bounded, whatever the corpus's size."""

import base64
from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np

from curate.corpus.records import cause_of
from curate.db import Row
from curate.workspace import Workspace
from periocular.alignment import FACE, transform
from periocular.finders import finder_named

_KEPT, _A_CAUSE, _GROUPS, _A_GROUP, _ERRORS, _MOST_ATTRIBUTES = 60, 10, 20, 5, 10, 30
_SIDE, _LONGEST_TEXT = 128, 160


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
    return [_tile(workspace, row) for row in workspace.db.samples.kept(_KEPT)]


def rejected_faces(workspace: Workspace) -> dict[str, list[Tile]]:
    sheets: dict[str, list[Tile]] = defaultdict(list)
    for row in workspace.db.samples.rejected():
        if len(sheet := sheets[cause_of(row["rejection"])]) < _A_CAUSE:
            sheet.append(_tile(workspace, row, row["rejection"].partition(": ")[2], landmarks=True))
    return sheets


def duplicate_groups(workspace: Workspace) -> list[list[Tile]]:
    """Each kept face, then its copies."""
    return [
        [
            _tile(workspace, row, f"{'copy' if place else 'kept'}, {row['width']}x{row['height']}")
            for place, row in enumerate(group)
        ]
        for group in workspace.db.samples.duplicate_groups(_GROUPS, _A_GROUP)
    ]


def worst_errors(workspace: Workspace) -> dict[str, list[Tile]]:
    """The held-out faces that each model gets most wrong. Sensitive attributes have none."""
    names = [name for name, attribute in workspace.catalogue.items() if not attribute.sensitive]
    return {
        name: [
            _tile(
                workspace, row, f"labelled {'yes' if row['value'] else 'no'}, {row['score']:+.2f}"
            )
            for row in workspace.db.samples.worst_errors(name, _ERRORS)
        ]
        for name in names[:_MOST_ATTRIBUTES]
    }


def _tile(workspace: Workspace, row: Row, note: str = "", landmarks: bool = False) -> Tile:
    image = workspace.db.images.get(row["id"])
    assert image is not None
    jpeg, stored = image["jpeg"], image["landmarks"]
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    if stored:
        if landmarks:
            scheme = finder_named(image["finder"]).scheme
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
