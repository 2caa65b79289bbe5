"""The check that decides whether two aligned faces come from one photograph."""

from typing import NamedTuple

from curate.duplicates.eye_check import eye_change
from curate.duplicates.registration import Crop, Overlay, overlays
from curate.settings import LOOSEST_SIMILARITY

# The similarity of a pair that is just at the limits below. It is `min_similarity`'s default.
_AT_THE_LIMIT = 0.968
_NEAR_MISS = 0.88
# The movement that copies show, in `FACE` pixels: at best, for each unit of noise, and at most.
_LEAST_MOVEMENT, _MOVEMENT_BY_NOISE, _MOST_MOVEMENT = 0.07, 0.6, 0.19
# The least share of the face that must agree, and the most noise. The second pair is for the lower
# half alone, which two shots have in common more often.
_WHOLE_FACE, _WITHOUT_EYES = (0.4, 0.34), (0.7, 0.22)


class Comparison(NamedTuple):
    """`similarity` is near 1 for one photograph, mirrored or retouched or not, and lower for two.

    `same_eyes` is false where the eye region was changed, however alike the rest.
    """

    similarity: float
    same_eyes: bool


def compare(first: Crop, second: Crop) -> Comparison:
    best = Comparison(0.0, False)
    for faces in overlays(first, second):
        found = _compare(faces)
        if found.same_eyes and found.similarity >= _AT_THE_LIMIT:
            return found
        best = max(best, found)
    return best


def _compare(faces: Overlay) -> Comparison:
    similarity = _similarity(faces, *_WHOLE_FACE)
    if _NEAR_MISS <= similarity < _AT_THE_LIMIT:
        # A filter's tone curve moves strong edges a little, as a turn of the head would.
        similarity = max(similarity, _similarity(faces.with_matched_tones(), *_WHOLE_FACE))
    if similarity >= LOOSEST_SIMILARITY and eye_change(faces) <= 1:
        return Comparison(similarity, True)
    return Comparison(max(similarity, _similarity(faces.without_eyes(), *_WITHOUT_EYES)), False)


def _similarity(faces: Overlay, least_share: float, most_noise: float) -> float:
    share = faces.shared.sum() / max(faces.area.sum(), 1)
    if share < least_share:
        return 0.0
    # Any two portraits agree somewhere, so the smaller the share that does, the better it must.
    noise = faces.noise()
    allowed = min(_LEAST_MOVEMENT + _MOVEMENT_BY_NOISE * noise, _MOST_MOVEMENT) * share**0.5
    mismatch = max(faces.movement() / allowed, noise / (most_noise * share))
    return float(max(0, 1 - (1 - _AT_THE_LIMIT) * mismatch**2))
