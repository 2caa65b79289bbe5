"""The faces of a lesson, reduced to the few numbers that its learner works on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from attributes.features import DEFAULT_RECIPE, recipe_named
from attributes.learner import Space
from curate.classifiers.draws import testable_faces
from curate.classifiers.feature_cache import features_of
from curate.classifiers.labels import label_columns, random_faces
from curate.corpus.records import ORIGINS
from curate.corpus.splits import place_faces
from curate.db.browsing import Version
from curate.workspace import Workspace
from data_manifests.errors import CurateError

# More faces than these would give no better screens, and each takes 27 kB of cached features.
_MOST_TRAINING, _MOST_HELD_OUT = 16_000, 4_000
_AT_ONCE = 1_000


@dataclass(frozen=True)
class Faces:
    """One entry a face in each array, in the order in which they were read.

    Attributes
    ----------
    points, measures
        Each face in the `space`, and its built-in measure if the attribute has one.
    testable
        Whether it may be drawn as a test face. None may until all such faces are read.
    general
        Whether it is among the random faces that stand for faces in general.
    version, total
        The corpus from which they were chosen, and how many there will be once all are read.
    """

    images: np.ndarray
    points: np.ndarray
    measures: np.ndarray | None
    people: np.ndarray
    sides: np.ndarray
    held_out: np.ndarray
    testable: np.ndarray
    general: np.ndarray
    space: Space
    version: Version
    total: int


def read_faces(workspace: Workspace, attribute: str, earlier: Faces | None) -> Iterator[Faces]:
    """More and more of them. The first are enough to begin with, and `earlier` ones are reused."""
    db, recipe = workspace.db, recipe_named(DEFAULT_RECIPE, workspace.finder)
    with db.transaction():
        placements, version = place_faces(workspace), db.browsing.version()
    placements = {image: own for image, own in placements.items() if own.held_out or not own.is_val}
    general, testable = random_faces(workspace), testable_faces(workspace, placements)
    if len(general) < 2:
        raise CurateError("There are too few kept faces to learn from. Add or crawl some first.")
    testable = testable[:_MOST_HELD_OUT]
    kept = np.array(list(placements))
    answered = label_columns(workspace, attribute, kept)[1] > ORIGINS.index("table")
    needed = np.r_[general, kept[answered | np.isin(kept, list(db.scores.drawn(attribute)))]]
    if answered.any():  # The weights of test answers depend on how many faces are held out.
        needed = np.r_[needed, testable]
    if earlier:
        needed = np.r_[general, earlier.images[np.isin(earlier.images, kept)], needed]
    training = np.array([image for image, own in placements.items() if not own.held_out])
    images = np.array(list(dict.fromkeys([*needed, *testable, *training[:_MOST_TRAINING]])))
    placed = [placements[image] for image in images.tolist()]
    columns = recipe.columns(workspace.catalogue[attribute].region)
    key = recipe.measure_column(attribute)

    # Training fits its own space to the same faces, so that both reckon the same gain.
    if earlier and not np.array_equal(earlier.images[earlier.general], general):
        earlier = None
    if earlier:
        space = earlier.space
    else:
        space = Space.of(features_of(workspace, general.tolist(), recipe, columns), key)
    whole = Faces(
        images=images,
        points=np.empty((len(images), len(space.centre) + 1), np.float32),
        measures=None if key is None else np.empty(len(images)),
        people=np.unique([own.person for own in placed], return_inverse=True)[1],
        sides=np.array([own.split for own in placed]),
        held_out=np.array([own.held_out for own in placed]),
        testable=np.isin(images, testable),
        general=np.isin(images, general),
        space=space,
        version=version,
        total=len(images),
    )
    unread = _reuse(earlier, whole) if earlier else np.arange(len(images))
    enough = len(np.unique(needed))
    for start in range(0, len(unread), _AT_ONCE):
        rows = unread[start : start + _AT_ONCE]
        if rows[0] >= enough:
            yield _first(whole, rows[0])
        features = features_of(workspace, images[rows].tolist(), recipe, columns)
        whole.points[rows] = space.place(features)
        if whole.measures is not None:
            whole.measures[rows] = features[:, key]
    yield whole


def _reuse(earlier: Faces, faces: Faces) -> np.ndarray:
    """Fill in the faces that were read before. Returns the rows of the others."""
    _, old, new = np.intersect1d(earlier.images, faces.images, return_indices=True)
    faces.points[new] = earlier.points[old]
    if faces.measures is not None and earlier.measures is not None:
        faces.measures[new] = earlier.measures[old]
    return np.setdiff1d(np.arange(len(faces.images)), new)


def _first(faces: Faces, count: int) -> Faces:
    arrays = {k: own[:count] for k, own in vars(faces).items() if isinstance(own, np.ndarray)}
    arrays["testable"] = arrays["testable"] & ~faces.testable[count:].any()
    return replace(faces, **arrays)  # type: ignore[arg-type]
