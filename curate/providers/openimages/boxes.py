"""What Open Images' boxes say of a picture, before it is downloaded."""

from collections.abc import Callable
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curate.providers.openimages.splits import MARKED_ATTRIBUTES

_FACE, _MAN, _WOMAN = "/m/0dzct", "/m/04yx4", "/m/03bt1vf"
_GLASSES, _CHILDREN = ("/m/0jyfg", "/m/017ftj"), ("/m/01bl7v", "/m/05r655")
# Child, Toddler, Infant and Child model, which label whole pictures and have no boxes.
_CHILD_LABELS = (*_CHILDREN, "/m/0ytgt", "/m/01bgsw", "/m/0jnvp", "/m/0bgmt1")
_CLASSES = (_FACE, _MAN, _WOMAN, *_GLASSES, *_CHILDREN)
_EDGES = ("XMin", "YMin", "XMax", "YMax")

BOX_COLUMNS = {"ImageID": pa.string(), "LabelName": pa.string()} | dict.fromkeys(
    (*_EDGES, "IsGroupOf", "IsDepiction"), pa.float32()
)
LABEL_COLUMNS = {"ImageID": pa.string(), "LabelName": pa.string(), "Confidence": pa.float32()}

# The side of a square with the face's share of the picture. In a picture of 1024 by 700 pixels,
# a smaller face has under 27 pixels between its eyes, which is the default quality limit.
_SMALLEST_FACE = 0.08
# Glasses are worn if their centre is this near the face's, in its widths and heights. Those on
# top of the head are further. It holds on both axes, since the picture may lie on its side.
_GLASSES_OFF_CENTRE, _SMALLEST_GLASSES = 0.3, 0.4
# The share of the face that a person's box must cover.
_COVERED = 0.8


def relevant_boxes(rows: pa.Table) -> pa.Table:
    """The boxes of the classes that matter here, with a number in place of each class's name."""
    kinds = pc.index_in(rows["LabelName"], pa.array(_CLASSES)).cast(pa.int8())
    # A flag of -1 means unknown, and is taken for a no.
    is_plain = (rows["IsGroupOf"].to_numpy() != 1) & (rows["IsDepiction"].to_numpy() != 1)
    kept = rows.select(["ImageID", *_EDGES]).append_column("kind", kinds)
    return kept.append_column("is_plain", pa.array(is_plain)).filter(kinds.is_valid())


def child_labels(rows: pa.Table) -> pa.Table:
    """The pictures that are labelled as a child's as a whole, whether or not there is a box."""
    is_child = pc.field("LabelName").isin(_CHILD_LABELS) & (pc.field("Confidence") > 0)
    return rows.filter(is_child).select(["ImageID"])


def lone_faces(boxes: pa.Table) -> dict[str, str]:
    """The pictures with one real face of a usable size and no child, by their ids.

    Each comes with the attributes that its other boxes give that face, parted by spaces.
    """
    boxes = _with_one_face(boxes)
    ids = boxes["ImageID"].dictionary_encode().combine_chunks()
    picture, count = ids.indices.to_numpy(), len(ids.dictionary)
    kind, is_plain = boxes["kind"].to_numpy(), boxes["is_plain"].to_numpy()
    edges = np.column_stack([boxes[edge].to_numpy() for edge in _EDGES])

    def rows_of(*classes: str) -> np.ndarray:
        return np.flatnonzero(np.isin(kind, [_CLASSES.index(name) for name in classes]))

    def per_picture(rows: np.ndarray) -> np.ndarray:
        return np.bincount(picture[rows], minlength=count)

    faces = rows_of(_FACE)
    face = np.zeros((count, 4), np.float32)
    face[picture[faces]] = edges[faces]
    is_real, has_child = (
        per_picture(rows) > 0 for rows in (faces[is_plain[faces]], rows_of(*_CHILDREN))
    )
    is_wanted = is_real & ~has_child & (_area(face) >= _SMALLEST_FACE**2)

    def has(belongs: Callable[[np.ndarray, np.ndarray], np.ndarray], *classes: str) -> np.ndarray:
        rows = rows_of(*classes)
        rows = rows[is_plain[rows] & is_wanted[picture[rows]]]
        return per_picture(rows[belongs(edges[rows], face[picture[rows]])]) > 0

    man, woman = has(_covers, _MAN), has(_covers, _WOMAN)
    # A face inside both a man's box and a woman's may be either's.
    marks = np.column_stack([has(_is_worn, *_GLASSES), man & ~woman, woman & ~man])[is_wanted]
    return {
        image_id: " ".join(compress(MARKED_ATTRIBUTES, marked))
        for image_id, marked in zip(
            ids.dictionary.filter(is_wanted).to_pylist(), marks.tolist(), strict=True
        )
    }


def _with_one_face(boxes: pa.Table) -> pa.Table:
    """The boxes of the pictures that have exactly one face. They are about a tenth of all."""
    faces = pc.value_counts(boxes["ImageID"].filter(pc.equal(boxes["kind"], _CLASSES.index(_FACE))))
    lone = faces.field("values").filter(pc.equal(faces.field("counts"), 1))
    return boxes.filter(pc.is_in(boxes["ImageID"], lone))


def _sides(boxes: np.ndarray) -> np.ndarray:
    return np.maximum(boxes[:, 2:] - boxes[:, :2], 0)


def _area(boxes: np.ndarray) -> np.ndarray:
    return _sides(boxes).prod(axis=1)


def _covers(person: np.ndarray, face: np.ndarray) -> np.ndarray:
    shared = np.hstack([np.maximum(person, face)[:, :2], np.minimum(person, face)[:, 2:]])
    return _area(shared) >= _COVERED * _area(face)


def _is_worn(glasses: np.ndarray, face: np.ndarray) -> np.ndarray:
    moved = glasses - face
    off_centre = np.abs(moved[:, :2] + moved[:, 2:]) / 2 / _sides(face)
    is_large = (_sides(glasses) / _sides(face)).max(axis=1) >= _SMALLEST_GLASSES
    return is_large & (off_centre <= _GLASSES_OFF_CENTRE).all(axis=1)
