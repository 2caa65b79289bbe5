"""Telling a masked or half-seen human face from an animal's.

The mesh's own logit is no higher for a masked face or a close-up of the eyes than for a dog. So a
face that it is unsure of is judged by six more signs. Their weights come from a logistic
regression of RWMFD's masked faces, FairFace and close-ups against ImageNet's animals.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from periocular.alignment import FACE, eye_distance, transform
from periocular.finders.mediapipe.detection import best_guess
from periocular.finders.mediapipe.iris import fit_eye, square_around
from periocular.finders.mediapipe.mesh import Mesh, with_eyes
from periocular.finders.mediapipe.networks import FAR_DETECTOR, MESH, NEAR_DETECTOR
from periocular.finders.mediapipe.scheme import CORNERS, LEFT_LIDS, MESH_LIDS, RIGHT_LIDS
from periocular.image import Picture, grey

# Distances below this many eye distances are all as good as each other.
_EXACT = 0.008
# The lids of 99 faces in 100 drift less, in eye distances.
_MOST_DRIFT = 0.1
# Hardly any animal gets a higher logit from the mesh, so only the excess counts.
_ABOVE_ANIMALS = 6
# Most animals' first signs sum to less, and those of no face that would be kept.
_RULED_OUT = 5.4
# A detector's eyes are trusted from this logit on.
_TRUSTED = 1
# The near detector gives no upside-down face so high a logit.
_UPRIGHT = 1.7
# The mesh's points from the tip of the nose to the mouth, and two pairs on the cheeks beside them.
_MUZZLE, _CHEEKS = [1, 0, 13], [[205, 425], [207, 427]]


@dataclass(frozen=True)
class Evidence:
    """What the signs say of one face.

    Attributes
    ----------
    landmarks
        With the iris model's points, if the signs took them.
    confidence
        On the scale of the mesh's logit.
    eye_gap
        From the mesh's eyes to those of a detector that is sure, in eye distances; else 0.
    is_upright
        Whether a detector, too, is sure that a face stands this way up.
    """

    landmarks: np.ndarray | None
    confidence: float
    eye_gap: float
    is_upright: bool


def weigh(picture: Picture, mesh: Mesh, fit_error: float, enough: float) -> Evidence | None:
    """None if the cheapest signs already rule a human face out.

    The dearest sign is left out if the confidence reaches `enough` whatever that says.
    """
    square, unit = mesh.square, max(eye_distance(mesh.eyes), 1)
    near = best_guess(NEAR_DETECTOR, picture, replace(square, side=1.3 * square.side))
    first_signs = (
        1.3 * max(mesh.presence - _ABOVE_ANIMALS, 0)
        + 2.7 * near[0]
        + 0.54 * _upper_face_logit(picture, mesh)
        - 2.75 * math.log(max(fit_error, _EXACT))
    )
    if first_signs < _RULED_OUT:
        return None
    far = best_guess(FAR_DETECTOR, picture, replace(square, side=2 * square.side))
    other_signs = first_signs + 1.9 * far[0] - 3.95 * _muzzle_darkness(picture, mesh) - 14.6

    def confidence_at(drift: float) -> float:
        return other_signs - 4.8 * math.log(max(drift, _EXACT))

    landmarks, confidence = None, confidence_at(_MOST_DRIFT)
    if confidence < enough:
        landmarks = with_eyes(picture, mesh)
        confidence = confidence_at(_lid_drift(picture, mesh, landmarks) / unit)
    gaps = (
        float(np.linalg.norm(eyes - mesh.eyes, axis=1).max()) / unit
        for logit, eyes in (near, far)
        if logit > _TRUSTED
    )
    return Evidence(landmarks, confidence, min(gaps, default=0), near[0] > _UPRIGHT)


def _upper_face_logit(picture: Picture, mesh: Mesh) -> float:
    """The mesh's logit when it sees nothing below the upper cheeks, so that no mask matters."""
    view = MESH.view(picture, mesh.square)
    eyes = transform(mesh.eyes, mesh.square.matrix(MESH.size))
    row = int(np.clip(eyes[:, 1].mean() + 0.25 * eye_distance(eyes), 8, MESH.size - 2))
    view[row:] = cv2.blur(view[row - 2 : row], (15, 3))[-1]
    return float(MESH.run(view)[1][0])


def _lid_drift(picture: Picture, mesh: Mesh, landmarks: np.ndarray) -> float:
    """How far the iris model's lids move in a wider view, in pixels. On human eyes they stay."""
    drifts = []
    for mirrored, lids in (False, LEFT_LIDS), (True, RIGHT_LIDS):
        square = square_around(mesh.points[MESH_LIDS[int(mirrored), CORNERS], :2], mirrored)
        wider = fit_eye(picture, replace(square, side=1.35 * square.side))
        drifts.append(np.linalg.norm(wider.lids - landmarks[lids, :2], axis=1).mean())
    return float(np.mean(drifts))


def _muzzle_darkness(picture: Picture, mesh: Mesh) -> float:
    """The log of how much darker the nose or mouth is than the cheeks. A dog's nose is black."""
    if eye_distance(mesh.eyes) < 1:
        return 0
    matrix = FACE.matrix(mesh.eyes)
    face = grey(picture.view(matrix, (FACE.width, FACE.height)))
    places = transform(mesh.points[:, :2], matrix).clip(8, FACE.width - 9).astype(int)

    def level(point: int, reach: int) -> float:
        x, y = places[point]
        return 8 + float(face[y - reach : y + reach + 1, x - reach : x + reach + 1].mean())

    cheeks = min((level(left, 6) + level(right, 6)) / 2 for left, right in _CHEEKS)
    return max(math.log(cheeks / min(level(point, 8) for point in _MUZZLE)), 0)
