"""All that is learnt from an image's pixels when it arrives. This runs in the workers."""

import math
from dataclasses import dataclass

import numpy as np

from curate.duplicates.choice import edge_map
from curate.duplicates.fingerprint import fingerprint, whole_view
from curate.duplicates.hash_check import stretched_hashes
from curate.duplicates.merit import merit
from curate.duplicates.registration import as_thumbnail, decoded
from curate.web.opt_out import forbids_mining
from periocular.alignment import FACE, scaling
from periocular.face import Face
from periocular.finders import finder_named
from periocular.image import Picture, UnreadableImageError
from periocular.look import Finding, Look
from periocular.measures import Measures
from periocular.quality import measure
from periocular.screen import look_at

_THUMBNAIL_SIDE = 128


@dataclass(frozen=True)
class FaceAnalysis:
    landmarks: bytes
    measures: Measures
    fingerprint: bytes
    merit: float
    edges: bytes
    stretched: bytes
    finding: Finding


@dataclass(frozen=True)
class Analysis:
    format: str
    width: int
    height: int
    quantisation: float
    forbids_mining: bool
    thumbnail: bytes
    face: FaceAnalysis | None
    # The file's pages or animation frames, of which only the first was read.
    frames: int = 1


def analyse(
    data: bytes,
    finder: str,
    pupils: np.ndarray | None = None,
    raw_preview: bool = False,
    screened: bool = True,
) -> Analysis | str:
    """The analysis, or the reason why the bytes cannot be read."""
    try:
        return analyse_picture(Picture(data, raw_preview=raw_preview), finder, pupils, screened)
    except UnreadableImageError as error:
        return str(error)


def analyse_picture(
    picture: Picture, finder: str, pupils: np.ndarray | None = None, screened: bool = True
) -> Analysis:
    """If the finder sees no face, one is taken to be at `pupils`, (2, 2), with a confidence of 0.

    A JPEG may be decoded again at a larger size, so this too can raise `UnreadableImageError`.
    """
    face = finder_named(finder).find(picture)
    if face is None and pupils is not None:
        location = finder_named(finder).locate_pupils(picture, pupils)
        face = Face(location.scheme, location.landmarks, confidence=0, fit_error=0, rival=0)
    shown = FACE.crop(picture, face.eyes) if face else _whole(picture)
    jpeg, found = as_thumbnail(shown), None
    if face:
        measures = measure(picture, face, shown)
        whole = whole_view(picture)
        found = FaceAnalysis(
            face.to_bytes(),
            measures,
            fingerprint(shown, whole),
            merit(picture, face.eyes, measures, shown, whole),
            edge_map(whole),
            stretched_hashes(shown),
            # The screen sees the thumbnail, so that a face fares the same if it is screened later.
            look_at(decoded(jpeg)) if screened else Finding(Look.SKIPPED),
        )
    return Analysis(
        picture.format,
        picture.width,
        picture.height,
        picture.quantisation,
        forbids_mining(picture.xmp),
        jpeg,
        found,
        picture.frames,
    )


def _whole(picture: Picture) -> np.ndarray:
    scale = min(1, _THUMBNAIL_SIDE / max(picture.width, picture.height))
    size = (math.ceil(picture.width * scale), math.ceil(picture.height * scale))
    return picture.warp(scaling(scale), size)
