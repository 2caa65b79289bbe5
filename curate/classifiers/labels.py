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
# The numbers of faces that stand for faces in general: as many as are of use, and the fewest.
_POPULATION, _SMALLEST_POPULATION = 1000, 30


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
        Whether the face was labelled regardless of any model, or drawn with a known chance.
    weights
        How many held-out faces each stands for in a test.
    """

    images: np.ndarray
    contents: np.ndarray
    people: np.ndarray
    held_out: np.ndarray
    values: np.ndarray
    origins: np.ndarray
    drawn: np.ndarray
    weights: np.ndarray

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
        weights = [np.rint(1000 * self.weights)] if (self.weights != 1).any() else []
        return hash_of(self.contents, people, self.values, self.origins, self.drawn, *weights)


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
        chances = {name: db.scores.drawn(name) for name in workspace.catalogue}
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
    in_use = held_out | ~np.array([placed.is_val for placed in placements.values()], bool)
    for name, table in tables.items():
        values, origins, fair = table.T
        weights = weights_in_test(images, held_out, origins, fair == 1, chances[name])
        can_test = np.where(held_out, weights > 0, fair == 1)
        own = values == 1, origins, can_test, np.where(weights > 0, weights, 1)
        labels[name] = Labels(*faces, *own).where(in_use & (values >= 0))
    return labels


def weights_in_test(
    images: np.ndarray,
    held_out: np.ndarray,
    origins: np.ndarray,
    drawn: np.ndarray,
    chances: dict[int, float],
) -> np.ndarray:
    """How many held-out faces each label stands for. With 0, it cannot test a model.

    `origins` is -1 for a face with no label, and `chances` has the faces that were drawn by score.
    """
    checked = held_out & (origins > ORIGINS.index("keyword"))
    if checked.sum() >= _NEARLY_ALL * held_out.sum():
        return checked.astype(float)
    weights = (checked & drawn).astype(float)
    rows = np.flatnonzero(checked & ~by_table(origins, drawn) & np.isin(images, list(chances)))
    weights[rows] = [1 / chances[image] for image in images[rows].tolist()]
    return weights


def by_table(origins: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """The faces that a table labels, corrected since or not. Each stands for itself alone."""
    return drawn & (origins != ORIGINS.index("annotator"))


def label_columns(
    workspace: Workspace, attribute: str, images: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """These faces' values, origins and `drawn`. An unknown value and no origin are each -1."""
    table = np.full((3, len(images)), -1, np.int8)
    for value, origin, drawn, own in workspace.db.scores.labels(attribute):
        label = -1 if value is None else value, ORIGINS.index(origin), drawn
        table[:, np.isin(images, own)] = np.array(label)[:, None]
    return table[0], table[1], table[2] == 1


def random_faces(workspace: Workspace, among: list[int] | None = None) -> np.ndarray:
    """Training faces that no crawl picked for their looks, if there are enough of those."""
    images = np.array(workspace.db.features.training_side(), int)
    if among is not None:
        images = images[np.isin(images, among)]
    unscreened = images[~np.isin(images, list(workspace.db.searches.screened_images()))]
    return (unscreened if len(unscreened) >= _SMALLEST_POPULATION else images)[:_POPULATION]
