"""The limits that decide on a face's measures. No pixels are needed here."""

from pydantic import BaseModel, ConfigDict, Field

from periocular.measures import Measures


class QualityLimits(BaseModel):
    """Each limit is named `min_` or `max_` and then its measure.

    The defaults here are those of the `mediapipe` finder. `for_finder` gives another's.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    max_rival: float = Field(0.6, description="A second face's width, as a share of the first's")
    min_eye_distance: float = Field(27, description="Pixels between the eye centres")
    min_eye_margin: float = Field(0, description="From the eyes to the edge, in eye distances")
    max_yaw: float = Field(51, description="Degrees turned to either side")
    max_pitch: float = Field(40, description="Degrees tipped up or down")
    min_brow_margin: float = Field(0, description="From the brows to the edge, in eye distances")
    min_highlights: float = Field(30, description="The eye region's 99th percentile, of 255")
    max_washed_out: float = Field(0.5, description="The share of the eye region that is white")
    min_sharpness: float = Field(0.2, description="Fine detail over coarse, in the eye region")
    min_focus: float = Field(
        0.445, description="A steadier measure of blur; off if sharpness is set"
    )
    min_shading: float = Field(
        0.012, description="Gentle slopes of tone over edges; 0 in a drawing"
    )
    min_confidence: float = Field(9, description="How sure the finder is of a human face")
    max_fit_error: float = Field(0.08, description="Landmark disagreement, in eye distances")

    def for_finder(self, finder: str) -> "QualityLimits":
        """The limits in force: the user's where they are set, and otherwise the finder's."""
        defaults = _OTHER_DEFAULTS.get(finder, {})
        if "min_sharpness" in self.model_fields_set:  # The user's limit on blur is the only one.
            defaults = defaults | {"min_focus": 0}
        unset = defaults.keys() - self.model_fields_set
        return self.model_copy(update={setting: defaults[setting] for setting in unset})

    def rejection(self, measures: Measures, finder: str) -> str | None:
        """The first limit that is broken, as `cause: measure value is above limit`."""
        for setting, limit in self.for_finder(finder):
            bound, name = setting.split("_", 1)
            if (value := getattr(measures, name)) is None:
                continue
            if name in ("yaw", "pitch"):
                value = abs(value)
            if value < limit if bound == "min" else value > limit:
                side = "below" if bound == "min" else "above"
                return f"{_CAUSES[name]}: {name} {_beside(value, limit)} is {side} {limit:.15g}"
        return None


def _beside(value: float, limit: float) -> str:
    """The value to three digits, or as many more as keep it on its own side of the limit."""
    for digits in range(3, 17):
        rounded = float(f"{value:.{digits}g}")
        if (rounded < limit) if value < limit else (rounded > limit):
            return f"{rounded:.{max(digits, 6)}g}"
    return repr(value)


# Finders measure pose and confidence on scales of their own. dlib's limits are those of format 1,
# which had none on the brows, the focus or the shading.
_OTHER_DEFAULTS: dict[str, dict[str, float]] = {
    "dlib": {
        "max_yaw": 45,
        "min_brow_margin": -9,
        "min_sharpness": 0.21,
        "min_focus": 0,
        "min_shading": 0,
        "min_confidence": -0.3,
        "max_fit_error": 0.08,
    }
}

_CAUSES = {
    "rival": "several faces",
    "eye_distance": "too small",
    "eye_margin": "eyes out of frame",
    "brow_margin": "brows out of frame",
    "shading": "a drawing",
    "yaw": "turned away",
    "pitch": "tipped",
    "highlights": "too dark",
    "washed_out": "too bright",
    "sharpness": "blurred",
    "focus": "blurred",
    "confidence": "doubtful face",
    "fit_error": "poor landmarks",
}
