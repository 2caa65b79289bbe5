"""All that is learnt from an image's pixels when it arrives. This runs in the workers."""

import io
import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from curate.duplicates.fingerprint import fingerprint, whole_view
from curate.web.opt_out import forbids_mining
from periocular.alignment import FACE, scaling
from periocular.detection import find_face
from periocular.limits import Measures
from periocular.quality import measure
from periocular.reading import Picture, UnreadableImageError

_THUMBNAIL_SIDE = 128
# A JPEG whose mean quantisation step is larger than this shows it.
_VISIBLE_QUANTISATION = 35


@dataclass(frozen=True)
class FaceAnalysis:
    landmarks: np.ndarray
    measures: Measures
    fingerprint: bytes
    merit: float


@dataclass(frozen=True)
class Analysis:
    format: str
    width: int
    height: int
    quantisation: float
    forbids_mining: bool
    thumbnail: bytes
    face: FaceAnalysis | None


def analyse(data: bytes) -> Analysis | str:
    """The analysis, or the reason why the bytes cannot be read."""
    try:
        picture = Picture(data)
        face = find_face(picture)
        if face is None:
            shown, found = _whole(picture), None
        else:
            shown = FACE.crop(picture, face.eyes)
            measures = measure(picture, face, shown)
            whole = whole_view(picture)
            merit = _merit(picture, measures, shown, whole)
            found = FaceAnalysis(face.landmarks, measures, fingerprint(shown, whole), merit)
    except UnreadableImageError as error:
        return str(error)
    jpeg = io.BytesIO()
    Image.fromarray(shown).save(jpeg, "JPEG", quality=90)
    return Analysis(
        picture.format,
        picture.width,
        picture.height,
        picture.quantisation,
        forbids_mining(picture.xmp),
        jpeg.getvalue(),
        found,
    )


def _whole(picture: Picture) -> np.ndarray:
    scale = min(1, _THUMBNAIL_SIDE / max(picture.width, picture.height))
    size = (math.ceil(picture.width * scale), math.ceil(picture.height * scale))
    return picture.warp(scaling(scale), size)


def _merit(picture: Picture, measures: Measures, aligned: np.ndarray, whole: np.ndarray) -> float:
    """Which of two copies is better. Twice the resolution is worth 1."""
    # Borders, caption bars and the corners of a tilted copy are pure black or white.
    painted = float(((whole <= 4) | (whole >= 251)).mean())
    content = picture.width * picture.height * max(1 - painted, 0.1) ** 2
    colourless = np.ptp(aligned[::8, ::8], axis=2).mean() < 2
    return (
        0.5 * math.log2(measures.eye_distance)
        + 0.25 * math.log2(content)
        + 1.5 * math.log2(measures.sharpness + 1e-3)  # An enlarged thumbnail is big, but soft.
        - 1.0 * math.log2(max(picture.quantisation / _VISIBLE_QUANTISATION, 1))
        + 0.2 * math.log2(measures.highlights + 1)
        - 0.3 * bool(colourless)
        - 4 * min(float((whole <= 4).mean()), 0.06)  # Even the slim corners of a slight tilt.
    )
