"""The crops that leave curate, in exports and as arrays."""

from collections.abc import Sequence

import numpy as np

from periocular.alignment import BAND, FACE
from periocular.crops import Framing, eyes_of
from periocular.face import Location
from periocular.image import Picture

CROP_NAMES = ("face", "band", "left_eye", "right_eye")


def named_crops(
    picture: Picture, location: Location, names: Sequence[str] = CROP_NAMES
) -> dict[str, np.ndarray]:
    """These crops as RGB pixels. Left and right are the person's own, and are not mirrored."""
    frames = {"face": FACE, "band": BAND}
    crops = {name: frames[name].crop(picture, location.eyes) for name in frames.keys() & names}
    if set(names) - frames.keys():
        right, mirrored = eyes_of(picture, location, Framing()).crops
        assert right is not None and mirrored is not None
        crops |= {"left_eye": mirrored[:, ::-1].copy(), "right_eye": right}
    return {name: crops[name] for name in names}
