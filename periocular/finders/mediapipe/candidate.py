"""Fitting landmarks to a proposed face, and judging whether it is a human one."""

import math
from dataclasses import dataclass

import numpy as np

from periocular.finders.mediapipe.evidence import weigh
from periocular.finders.mediapipe.mesh import Mesh, fit_mesh, refine
from periocular.finders.mediapipe.networks import Square
from periocular.image import Picture

# Confidences are on the scale of the mesh's logit. A clear, bare face gets about 20.
_HOPELESS = -6
_WORTH_REFITTING = 2
_CREDIBLE = 5
_DOUBTFUL = 9
_LIKELY = 12
_CERTAIN = 15
# Fits to the chin of an upside-down face, or to a profile, differ more in the mirror image.
_GOOD_FIT = 0.06
_MORE_FITS = 2
# A detector's eyes are rough, so their distance from the mesh's counts only by this share.
_ROUGHNESS = 0.15


@dataclass(frozen=True, eq=False)
class Candidate:
    mesh: Mesh
    # With the iris model's points, if judging the face took them.
    landmarks: np.ndarray | None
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
    def is_likely(self) -> bool:
        """Whether it is not worth looking for a better fit with the picture turned."""
        return self.confidence >= _LIKELY and self.fit_error <= 2 * _GOOD_FIT

    @property
    def is_doubtful(self) -> bool:
        return self.confidence < _DOUBTFUL

    @property
    def rank(self) -> tuple[bool, float]:
        """Which of two fits to one face is the better."""
        return self.is_sure, self.confidence + self.mesh.presence / 2 - 50 * self.fit_error

    def is_same_face(self, other: "Candidate") -> bool:
        """A poor or doubtful fit may have slid as far as the ear, or onto the mask."""
        is_poor = any(fit.fit_error > 2 * _GOOD_FIT or fit.is_doubtful for fit in (self, other))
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
    if mesh.presence >= _CERTAIN:
        return Candidate(mesh, None, mesh.presence, fit_error)
    evidence = weigh(picture, mesh, fit_error, enough=_CERTAIN)
    if evidence is None or evidence.confidence < _CREDIBLE:
        return None
    # On a profile the mesh may settle as a frontal face, with one eye on the ear.
    fit_error = max(fit_error, _ROUGHNESS * evidence.eye_gap)
    confidence = min(evidence.confidence, _CERTAIN)
    return Candidate(mesh, evidence.landmarks, confidence, fit_error, evidence.is_upright)
