"""The small pictures of the report. Their number is bounded, whatever the corpus's size."""

import base64
import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np

from curate.common.names import folder_of_both, is_url
from curate.corpus.records import cause_of
from curate.corpus.stored import stored_face, thumbnail_of
from curate.db import Row
from curate.reports.drawing import outlines, scaled_to_fit, stored_landmarks
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.alignment import FACE, scaling, transform

_MOST_KEPT, _MOST_FAILED, _MOST_GROUPS = 56, 100, 20
_PER_CAUSE, _PER_GROUP, _ERRORS_PER_ATTRIBUTE = 7, 5, 7
_SIDE, _WHOLE_SIDE, _LONGEST_TEXT = 150, 310, 300
_WORDS = "no", "yes"
_LINE_COLOUR = (110, 255, 60)
# OpenCV draws between pixels if it is given coordinates with this many binary places.
_FRACTION_BITS = 4


@dataclass(frozen=True)
class Tile:
    """`is_whole` marks a whole picture, which needs more room than an aligned face."""

    picture: str
    is_whole: bool
    record: str
    name: str
    credit: str
    note: str


def data_uri(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


class ContactSheets:
    """Files are named from `folder`, the deepest that holds them all."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._samples = workspace, workspace.db.samples
        self.folder = folder_of_both(*self._samples.first_and_last_path())

    def kept(self) -> list[Tile]:
        return [self.tile(row, self._labels(row["id"])) for row in self._samples.kept(_MOST_KEPT)]

    def rejected(self) -> dict[str, list[Tile]]:
        sheets: dict[str, list[Tile]] = defaultdict(list)
        for row in self._samples.rejected():
            if len(sheet := sheets[cause_of(row["rejection"])]) < _PER_CAUSE:
                sheet.append(self.tile(row, row["rejection"].partition(": ")[2]))
        return sheets

    def failed(self) -> list[tuple[str, str]]:
        """Each one's name, and why it failed."""
        rows = self._samples.failed(_MOST_FAILED)
        return [(self._name(source), reason[:_LONGEST_TEXT]) for source, reason in rows]

    def duplicate_groups(self) -> list[list[Tile]]:
        """Each kept face, then its copies."""
        return [
            [
                self.tile(row, f"{'copy' if place else 'kept'}, {row['width']}x{row['height']}")
                for place, row in enumerate(group)
            ]
            for group in self._samples.duplicate_groups(_MOST_GROUPS, _PER_GROUP)
        ]

    def worst_errors(self) -> dict[str, list[Tile]]:
        """The held-out faces that each model gets most wrong. Sensitive attributes have none."""
        names = [name for name, entry in self._workspace.catalogue.items() if not entry.sensitive]
        return {
            name: [
                self.tile(row, f"labelled {_WORDS[row['value']]}, score {row['score']:+.2f}")
                for row in self._samples.worst_errors(name, _ERRORS_PER_ATTRIBUTE)
            ]
            for name in names
        }

    def _labels(self, image_id: int) -> str:
        catalogue = self._workspace.catalogue
        rows = self._workspace.db.labels.of_images([image_id])
        labels = {row["attribute"]: row for row in rows if row["attribute"] in catalogue}
        present = [name for name, row in labels.items() if row["value"]]
        # "no: female" adds nothing to "yes: male".
        implied = {other for name in present for other in catalogue.excluded_by(name)}
        absent = [name for name, row in labels.items() if row["value"] == 0 and name not in implied]
        disputed = [name for name, row in labels.items() if row["disputed"]]
        parts = (("yes: ", present), ("no: ", absent), ("disputed: ", disputed))
        text = "; ".join(start + ", ".join(names) for start, names in parts if names)
        return text.replace("_", " ")

    def _name(self, source: str) -> str:
        return source[:_LONGEST_TEXT] if is_url(source) else source.removeprefix(self.folder)

    def tile(self, row: Row, note: str, explained: bool = True) -> Tile:
        """If `explained`, a rejected face comes with what shows the cause."""
        pixels, is_whole = self._picture(row, explained and bool(row["rejection"]))
        jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, 78))[1].tobytes()
        title = row["title"][:_LONGEST_TEXT] if row["title"] and is_url(row["source"]) else None
        credit = ", ".join(filter(None, (row["creator"], row["licence"])))[:_LONGEST_TEXT]
        name = title or self._name(row["source"])
        return Tile(data_uri(jpeg, "jpeg"), is_whole, row["record"], name, credit, note)

    def _picture(self, row: Row, is_rejected: bool) -> tuple[np.ndarray, bool]:
        """BGR pixels, with the landmarks if it was rejected, and whether they are a whole group."""
        image = self._workspace.db.images.get(row["id"])
        assert image is not None
        # `forget` writes the report too, and one lost original must not stop it.
        if not (jpeg := thumbnail_of(self._workspace, image)):
            return np.full((_SIDE, _SIDE, 3), 128, np.uint8), False
        pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
        if not (face := stored_landmarks(image)):
            return pixels, False
        scheme, points = face
        pixels = cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
        aligned = transform(points, FACE.matrix(scheme.eye_centres(points)))
        placed, is_whole = transform(aligned, scaling(_SIDE / FACE.width)), False
        most = self._workspace.settings.quality.max_rival
        if is_rejected and json.loads(image["measures"])["rival"] > most:
            with suppress(CurateError):
                picture = stored_face(self._workspace, image["id"]).picture()
                pixels = cv2.cvtColor(scaled_to_fit(picture, _WHOLE_SIDE), cv2.COLOR_RGB2BGR)
                placed, is_whole = transform(points, scaling(pixels.shape[1] / picture.width)), True
        if is_rejected:
            lines = [
                (line * 2**_FRACTION_BITS).astype(np.int32) for line in outlines(scheme, placed)
            ]
            cv2.polylines(pixels, lines, False, _LINE_COLOUR, 1, cv2.LINE_AA, _FRACTION_BITS)
        return pixels, is_whole
