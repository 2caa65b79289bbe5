"""Stored quality measures, and the limits that decide on them. No pixels are needed here."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field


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


class QualityLimits(BaseModel):
    """Each limit is named `min_` or `max_` and then its measure."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    max_rival: float = Field(0.6, description="A second face's width, as a share of the first's")
    min_eye_distance: float = Field(27, description="Pixels between the eye centres")
    min_eye_margin: float = Field(0, description="From the eyes to the edge, in eye distances")
    max_yaw: float = Field(45, description="Degrees turned to either side")
    max_pitch: float = Field(40, description="Degrees tipped up or down")
    min_highlights: float = Field(30, description="The eye region's 99th percentile, of 255")
    max_washed_out: float = Field(0.5, description="The share of the eye region that is white")
    min_sharpness: float = Field(0.21, description="Fine detail over coarse, in the eye region")
    min_confidence: float = Field(-0.3, description="The face detector's margin")
    max_fit_error: float = Field(0.08, description="Landmark disagreement, in eye distances")

    def rejection(self, measures: Measures, finder: str) -> str | None:
        """The first limit that is broken, as `cause: measure value is above limit`."""
        for setting, limit in self:
            bound, name = setting.split("_", 1)
            value = getattr(measures, name)
            if name in ("yaw", "pitch"):
                value = abs(value)
            if value < limit if bound == "min" else value > limit:
                side = "below" if bound == "min" else "above"
                return f"{_CAUSES[name]}: {name} {value:.3g} is {side} {limit:g}"
        return None


_CAUSES = {
    "rival": "several faces",
    "eye_distance": "too small",
    "eye_margin": "eyes out of frame",
    "yaw": "turned away",
    "pitch": "tipped",
    "highlights": "too dark",
    "washed_out": "too bright",
    "sharpness": "blurred",
    "confidence": "doubtful face",
    "fit_error": "poor landmarks",
}
