"""Measures of the eye region that rank faces by a trait before any face has a label.

Each adds up a few of the cues in `measure_cues`. The round weights were chosen on CelebA's first
5,000 images, and so that no measure follows the skin's tone on FairFace.
"""

import numpy as np

from attributes.measure_cues import Brow, Eye, cues_of
from periocular.crops import Band

# Raise it whenever the values change, since they are cached under it.
VERSION = 3
MEASURED = (
    "thick_eyebrows",
    "thin_eyebrows",
    "arched_eyebrows",
    "narrow_eyes",
    "bags_under_eyes",
    "eyeglasses",
    "eye_makeup",
)
# About one face in eight has a stronger edge across the nose, and half of those wear glasses.
_BARE_BRIDGE = -2.6
# An upper lid that is lifted by fewer pixels than this is closing.
_OPEN_LID = 4
_TALLEST_BROW = 20


def measure(band: Band) -> np.ndarray:
    """A value for each of `MEASURED`. A higher one makes the trait likelier."""
    brows, eyes, face = cues_of(band)
    brow, eye = Brow(*np.mean(brows, axis=0)), Eye(*np.mean(eyes, axis=0))
    # A frame looks like a brow, a crease or eyeliner, so signs of one count against those.
    frame = max(face.bridge - _BARE_BRIDGE, 0)
    # What shows on only one side is more often hair or a shadow.
    line, crease = min(own.line for own in brows), min(own.crease for own in eyes)
    # Darkness that has no lighter skin above and below it is a fringe or a hat, and no brow.
    mass = min(brow.mass, _TALLEST_BROW * brow.depth)
    values = {
        # The divisor favours height over darkness, which fair hair and hair on dark skin lack.
        "thick_eyebrows": mass / (1 + brow.depth / 2) - 2 * face.shade - 1.5 * frame,
        "thin_eyebrows": line - 0.05 * brow.mass - 0.03 * brow.wobble - 0.6 * frame,
        "arched_eyebrows": (
            brow.rise + 0.4 * brow.height + 25 * brow.line - 3 * brow.wobble - 8 * frame
        ),
        "narrow_eyes": -eye.gap - 2 * max(_OPEN_LID - eye.lift, 0) - 2 * frame,
        "bags_under_eyes": crease + eye.pouch - 0.3 * frame,
        "eyeglasses": face.bridge + 0.3 * face.rims - 0.5 * face.shade,
        # Liner stands out more on light skin.
        "eye_makeup": (
            eye.outer_corner - 0.5 * eye.inner_corner - 0.1 * face.lightness - 0.3 * frame
        ),
    }
    return np.array([values[name] for name in MEASURED], np.float32)
