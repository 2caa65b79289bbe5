"""Fitting landmarks to a proposed face, and judging whether it is a human one."""

import math
from dataclasses import dataclass, replace

import numpy as np

from periocular.alignment import eye_distance
from periocular.finders.mediapipe.detection import best_guess
from periocular.finders.mediapipe.mesh import Mesh, fit_mesh, refine, with_eyes
from periocular.finders.mediapipe.networks import FAR_DETECTOR, NEAR_DETECTOR, Square
from periocular.finders.mediapipe.scheme import LEFT_LIDS, MESH_LIDS, RIGHT_LIDS
from periocular.image import Picture

# Confidences are on the scale of the mesh's logit. A clear, bare face gets about 20.
_HOPELESS = -5
_WORTH_REFITTING = 2
_CREDIBLE = 5
_CERTAIN = 15
# Fits to the chin of an upside-down face, or to a profile, differ more in the mirror image.
_GOOD_FIT, _STEADY_FIT = 0.06, 0.04
_MORE_FITS = 2
# The two models' lids lie closer than this many eye distances on human eyes in plain view.
_LIDS_AGREE = 0.05
# A detector's eyes are trusted from this logit on. They are rough, so their distance from the
# mesh's eyes counts as a fit error only by this share.
_TRUSTED, _ROUGHNESS = 1, 0.15
# The near detector gives no upside-down face so high a logit.
_UPRIGHT = 1.7
_MOUTH = 13


@dataclass(frozen=True, eq=False)
class Candidate:
    mesh: Mesh
    landmarks: np.ndarray
    confidence: float
    fit_error: float
    # Whether a detector, too, is sure that a face stands this way up.
    is_upright: bool = False

    @property
    def box(self) -> Square:
        return self.mesh.box

    @property
    def is_sure(self) -> bool:
        """Whether it is not worth looking for a better fit in other views of the picture."""
        return self.confidence >= _CERTAIN and self.fit_error <= _GOOD_FIT

    @property
    def rank(self) -> tuple[bool, float]:
        """Which of two fits to one face is the better."""
        return self.is_sure, self.confidence + self.mesh.presence / 2 - 50 * self.fit_error

    def is_same_face(self, other: "Candidate") -> bool:
        """A poor fit may have slid as far as the ear."""
        is_poor = max(self.fit_error, other.fit_error) > 2 * _GOOD_FIT
        return self.box.overlaps(other.box, 0.7) if is_poor else self.box.overlaps(other.box)


def examine(picture: Picture, square: Square) -> Candidate | None:
    """The face in a square of the size that the mesh expects, if there is a credible one."""
    found = _fit(picture, square)
    if found and found.mesh.presence < _CERTAIN and not found.is_upright:
        # The eyes of an upside-down face pass for upright ones, with the forehead as a mask.
        square = found.mesh.square
        opposite = 2 * found.mesh.eyes.mean(axis=0) - square.centre
        turned = fit_mesh(picture, Square(opposite, square.side, square.angle + math.pi))
        if turned.presence > found.mesh.presence:
            other = _fit(picture, turned.square)
            return other if other and other.rank > found.rank else found
    return found


def _fit(picture: Picture, square: Square) -> Candidate | None:
    rough = fit_mesh(picture, square)
    if rough.presence < _HOPELESS:
        return None
    mesh, fit_error = refine(picture, rough)
    for _ in range(_MORE_FITS):
        # A fit that started far off may not have settled yet, and until then its logit is too high.
        if fit_error <= _GOOD_FIT or mesh.presence < _WORTH_REFITTING:
            break
        mesh, fit_error = refine(picture, mesh)
    if mesh.presence < _HOPELESS:
        return None
    found = Candidate(mesh, with_eyes(picture, mesh), mesh.presence, fit_error)
    if mesh.presence < _CERTAIN:
        found = _with_second_opinions(picture, found)
    return found if found.confidence >= _CREDIBLE else None


def _with_second_opinions(picture: Picture, found: Candidate) -> Candidate:
    """Let the other three networks decide a face that the mesh is unsure of.

    The mesh alone scores a masked face or a close-up of the eyes no higher than a dog. But the
    detectors tell masks from animals, and only on human eyes does the iris model agree with the
    mesh. The weights were chosen on FairFace, CFP, RWMFD and ImageNet's animals.
    """
    mesh, square = found.mesh, found.mesh.square
    unit = max(eye_distance(mesh.eyes), 1)
    near = best_guess(NEAR_DETECTOR, picture, replace(square, side=1.3 * square.side))
    far = best_guess(FAR_DETECTOR, picture, replace(square, side=2 * square.side))
    lids = found.landmarks[[LEFT_LIDS, RIGHT_LIDS], :2] - mesh.points[MESH_LIDS, :2]
    lid_gap = float(np.linalg.norm(lids, axis=2).mean(axis=1).max()) / unit
    support = 3 * near[0] + 1.5 * far[0] + 450 * max(_LIDS_AGREE - lid_gap, 0)
    presence = mesh.presence
    if not picture.holds(mesh.points[_MOUTH, :2]):
        # In a close-up, most of the usual square lies outside the picture.
        centre = (mesh.eyes.mean(axis=0) + square.centre) / 2
        presence = max(
            presence, fit_mesh(picture, Square(centre, 3.4 * unit, square.angle)).presence
        )
    if found.fit_error < _STEADY_FIT:
        # Masks can push the logit far down. A fit that the mirror image repeats outweighs that.
        presence = max(presence, 2) + 120 * (_STEADY_FIT - found.fit_error)
    # On a profile the mesh may settle as a frontal face, with one eye on the ear.
    eye_gaps = [
        float(np.linalg.norm(eyes - mesh.eyes, axis=1).max()) / unit
        for logit, eyes in (near, far)
        if logit > _TRUSTED
    ]
    return replace(
        found,
        confidence=min(presence + support, _CERTAIN),
        fit_error=max(found.fit_error, _ROUGHNESS * min(eye_gaps, default=0)),
        is_upright=near[0] > _UPRIGHT,
    )
