"""The stored measures of a face's quality. Workers make them, so nothing slow is imported here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measures:
    """What `periocular.quality.measure` found. `QualityLimits` describes each."""

    confidence: float
    fit_error: float
    eye_distance: float
    yaw: float
    pitch: float
    sharpness: float
    highlights: float
    washed_out: float
    eye_margin: float
    rival: float
    # Faces that were stored in format 1 have none of these.
    brow_margin: float | None = None
    shading: float | None = None
    focus: float | None = None
