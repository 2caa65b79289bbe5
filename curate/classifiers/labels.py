"""The corpus's labels as arrays, split into training and held-out faces."""

import hashlib
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from attributes.accuracy import can_score
from curate.corpus.records import ORIGINS
from curate.corpus.splits import place_faces
from curate.workspace import Workspace

# Once people have labelled this share of the held-out faces, it no longer matters how they chose.
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Labels:
    """One attribute's known labels, a face a row, in an order that only the photos decide.

    Attributes
    ----------
    images, contents
        Each face's image id, and the first 8 bytes of its file's hash.
    people
        A number that is the same for faces that must stay on one side of a split.
    origins
        Indices into `ORIGINS`.
    drawn
        Whether the face was labelled regardless of any model's opinion of it.
    """

    images: np.ndarray
    contents: np.ndarray
    people: np.ndarray
    held_out: np.ndarray
    values: np.ndarray
    origins: np.ndarray
    drawn: np.ndarray

    def __len__(self) -> int:
        return len(self.images)

    def where(self, rows: np.ndarray) -> Self:
        return replace(self, **{name: column[rows] for name, column in vars(self).items()})

    @property
    def train(self) -> Self:
        return self.where(~self.held_out)

    @property
    def test(self) -> Self:
        return self.where(self.held_out)

    @property
    def origin_names(self) -> np.ndarray:
        return np.array(ORIGINS)[self.origins]

    def for_testing(self) -> tuple[str, np.ndarray]:
        """Which labels accuracy is measured against: the name of that basis, and a mask."""
        is_keyword = self.origins == ORIGINS.index("keyword")
        verified = self.drawn & ~is_keyword
        return (
            ("verified", verified) if can_score(self.values[verified]) else ("keywords", is_keyword)
        )

    def digest(self) -> str:
        """A hash of the faces, labels and subjects, which is the same in any workspace."""
        people = np.unique(self.people, return_inverse=True)[1]
        return hash_of(self.contents, people, self.values, self.origins, self.drawn)


def hash_of(*parts: object) -> str:
    """Sixteen hexadecimal digits for these arrays of integers and plain values."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.astype("<i8").tobytes() if isinstance(part, np.ndarray) else repr(part).encode()
        digest.update(len(data).to_bytes(8) + data)
    return digest.hexdigest()[:16]


def read_labels(workspace: Workspace) -> dict[str, Labels]:
    """The labels of each attribute in use, on the kept faces."""
    db = workspace.db
    with db.transaction():
        placements = place_faces(workspace)
        hashes, groups = db.features.kept_hashes(), db.features.labels()
    images = np.array(list(placements), int)
    faces = (
        images,
        np.frombuffer(bytes.fromhex("".join(hashes[image][:16] for image in placements)), "<i8"),
        np.unique([placed.person for placed in placements.values()], return_inverse=True)[1],
        np.array([placed.held_out for placed in placements.values()], bool),
    )
    row_of = np.zeros(images.max(initial=0) + 1, int)
    row_of[images] = np.arange(len(images))
    # For each attribute and face: the value or -1, the origin, and `drawn`.
    tables = {name: np.full((len(images), 3), -1, np.int8) for name in workspace.catalogue}
    for name, value, origin, drawn, image_ids in groups:
        if name in tables:
            tables[name][row_of[image_ids]] = value, ORIGINS.index(origin), drawn
    held_out, labels = faces[-1], {}
    for name, table in tables.items():
        values, origins, can_test = table.T
        checked = held_out & (origins > ORIGINS.index("keyword"))
        if checked.sum() >= _NEARLY_ALL * held_out.sum():
            can_test[checked] = 1
        labels[name] = Labels(*faces, values == 1, origins, can_test == 1).where(values >= 0)
    return labels
