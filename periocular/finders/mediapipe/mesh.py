"""Fitting the face mesh, and finishing it with the iris model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from periocular.alignment import eye_distance
from periocular.finders.mediapipe.iris import fit_eye, square_around
from periocular.finders.mediapipe.networks import MESH, Square, angle_of
from periocular.finders.mediapipe.scheme import CORNERS, MESH_LIDS, MESH_POINTS, MIRROR, eye_centre
from periocular.image import Picture

# The network expects a square this many times as large as the face.
MARGIN = 1.5


@dataclass(frozen=True)
class Mesh:
    """(468, 3) points in the picture's pixels, and the network's logit that they lie on a face."""

    points: np.ndarray
    presence: float

    @cached_property
    def eyes(self) -> np.ndarray:
        return eye_centre(self.points[MESH_LIDS[:, CORNERS]])

    @cached_property
    def box(self) -> Square:
        """The smallest square around the points that is level with the eyes."""
        angle = angle_of(self.eyes)
        cos, sin = np.cos(angle), np.sin(angle)
        turn = np.array([[cos, sin], [-sin, cos]])
        level = turn @ self.points[:, :2].T
        low, high = level.min(axis=1), level.max(axis=1)
        return Square((low + high) / 2 @ turn, max(float((high - low).max()), 1), angle)

    @property
    def square(self) -> Square:
        """The square in which the network sees this face best."""
        return replace(self.box, side=MARGIN * self.box.side)


def fit_mesh(picture: Picture, square: Square) -> Mesh:
    output, presence = MESH.run(MESH.view(picture, square))
    points = output.reshape(MESH_POINTS, 3).astype(float)
    points[:, :2] = square.to_picture(points[:, :2], MESH.size)
    points[:, 2] *= -square.side / MESH.size
    return Mesh(points[MIRROR[:MESH_POINTS]] if square.mirrored else points, float(presence[0]))


def refine(picture: Picture, rough: Mesh) -> tuple[Mesh, float]:
    """The mean of the fits to a face and to its mirror image, and their gap in eye distances.

    Fitting again in the mesh's own square makes the result nearly independent of the first one.
    """
    direct = fit_mesh(picture, rough.square)
    mirrored = fit_mesh(picture, replace(direct.square, mirrored=True))
    mean = Mesh((direct.points + mirrored.points) / 2, (direct.presence + mirrored.presence) / 2)
    gap = np.linalg.norm((direct.points - mirrored.points)[MESH_LIDS, :2], axis=-1).mean()
    return mean, float(gap / max(eye_distance(mean.eyes), 1))


def with_eyes(picture: Picture, mesh: Mesh) -> np.ndarray:
    """All the scheme's landmarks: the mesh, then the iris model's lids and irises."""
    lids, irises = [], []
    for rough, mirrored in zip(mesh.points[MESH_LIDS], (False, True), strict=True):
        eye = fit_eye(picture, square_around(rough[CORNERS, :2], mirrored))
        lids.append(np.column_stack([eye.lids, rough[:, 2]]))
        irises.append(np.column_stack([eye.iris, np.full(len(eye.iris), rough[:, 2].mean())]))
    # Rounded as when stored, so that a new face and a stored one give the same crops.
    return np.concatenate([mesh.points, *lids, *irises]).astype(np.float32).astype(float)
