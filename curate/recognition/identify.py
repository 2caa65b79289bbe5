"""Who a photo shows, and whether two photos show the same person."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from curate.extraction import Box, Reading, only_face, read_faces
from curate.photos import Capture, Photo, PhotoInput, PhotoInputs, list_photos
from curate.recognition.consent import Consent, usable_gallery
from curate.recognition.model import Model, load_model
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.calibration import USUAL_RATE, eye_counts
from periocular.gallery import Candidate, Gallery
from periocular.matchers.cross_fitting import FEWEST_SUBJECTS
from periocular.thresholds import Thresholds

UNCALIBRATED = (
    f"no threshold: train a matcher on {FEWEST_SUBJECTS} or more subjects, with photos like this"
)


@dataclass(frozen=True)
class Identification:
    """The answer for one face.

    Attributes
    ----------
    source
        The photo's path, or "image N" for the Nth photo given, if it was in memory.
    match
        The best candidate, if it scores above `threshold`. Otherwise `reason` says why not.
    box
        The face's left, top, right and bottom in the photo, or None if there is no face.
    stranger_chance
        The estimated share of strangers whose best candidate would score at least as high.
    """

    source: str
    match: str | None = None
    candidates: list[Candidate] = field(default_factory=list)
    threshold: float | None = None
    reason: str | None = None
    box: Box | None = None
    stranger_chance: float | None = None


@dataclass(frozen=True)
class Verification:
    """The answer for a pair of photos.

    Attributes
    ----------
    match, threshold
        None if the matcher has seen too few subjects in such photos to have a threshold.
    stranger_chance
        The estimated share of pairs of different people that would score at least as high.
    """

    match: bool | None
    score: float
    threshold: float | None
    false_match_rate: float
    stranger_chance: float | None

    def __bool__(self) -> bool:
        """So that `if curate.verify(...)` lets only a match through."""
        return bool(self.match)


def identify(
    workspace: Workspace,
    paths: PhotoInputs,
    *,
    top: int = 5,
    false_identification_rate: float = 0.01,
    capture: Capture | None = None,
) -> list[Identification]:
    """Search the gallery for each face in each photo.

    A face whose eyes are hidden, dark, blurred or too small gets a reason and no candidates.

    Parameters
    ----------
    workspace : Workspace
    paths : photo or iterable of photos
        Paths of files or folders, files' bytes, PIL images or RGB arrays.
    top : int
        How many candidates to list.
    false_identification_rate : float
        About the largest share of strangers that may get a name.
    capture : Capture, optional

    Returns
    -------
    list of Identification
        One for each face, in the photos' order and with each photo's main face first. A photo with
        no face gets one too.

    Examples
    --------
    >>> for found in curate.identify(workspace, "group.jpg"):
    ...     print(found.box, found.match or found.reason)
    """
    _require_rate(false_identification_rate)
    if top < 1:
        raise CurateError(f"The number of candidates to list must be at least 1, not {top}.")
    capture, model = capture or Capture(), load_model(workspace)
    gallery = usable_gallery(workspace, model.id)
    if not gallery.subjects:
        cause = "was made by another matcher" if gallery.outdated else "is empty"
        again = " again" if gallery.outdated else ""
        raise CurateError(f"The gallery {cause}. Enrol its subjects{again}: `curate enroll DIR`.")
    thresholds = _thresholds(model, gallery, capture, in_search=True)

    def search(photo: Photo, face: Reading) -> Identification:
        if face.features is None or face.flaw:
            return Identification(photo.name, reason=face.refusal, box=face.box)
        candidates = gallery.search(model.matcher, model.matcher.encode(face.features)[0], top)
        eyes = int(eye_counts(face.features)[0])
        threshold = thresholds.for_search(eyes, false_identification_rate)
        match = reason = chance = None
        if not candidates:
            reason = "not comparable: no enrolled photo shows the eyes that it needs"
        elif threshold is None:
            reason = UNCALIBRATED
        else:
            chance = thresholds.chance_in_search(eyes, candidates[0].score)
            if candidates[0].score > threshold:
                match = candidates[0].subject
            elif eyes not in gallery.eyes:
                kinds = ("one eye", "both eyes")[:: 1 if eyes == 1 else -1]
                reason = f"no match: this uses {kinds[0]}, and the gallery was made of {kinds[1]}"
            else:
                reason = "no match: nobody enrolled is close enough"
        return Identification(photo.name, match, candidates, threshold, reason, face.box, chance)

    photos = list_photos(workspace, paths, capture)
    return [
        search(photo, face)
        for photo, faces in zip(photos, _read(workspace, model, photos, capture), strict=True)
        for face in faces
    ]


def verify(
    workspace: Workspace,
    first: PhotoInput,
    second: PhotoInput,
    *,
    false_match_rate: float = USUAL_RATE,
    capture: Capture | None = None,
) -> Verification:
    """Decide whether two photos show the same person.

    Parameters
    ----------
    workspace : Workspace
    first, second : photo
        Each a file's path or bytes, a PIL image or an RGB array.
    false_match_rate : float
        About the largest share of pairs of different people that may pass.
    capture : Capture, optional

    Returns
    -------
    Verification

    Raises
    ------
    CurateError
        If a photo shows no face or several, or eyes that cannot bear a decision.

    Examples
    --------
    >>> curate.verify(workspace, "badge.jpg", "door.jpg").match
    True
    """
    _require_rate(false_match_rate)
    capture, model = capture or Capture(), load_model(workspace)
    if any(len(list_photos(workspace, given, Capture())) > 1 for given in (first, second)):
        raise CurateError("Give one photo for each side of the pair, not a folder or a batch.")
    photos = list_photos(workspace, [first, second], capture)
    templates, eyes = [], []
    for photo, faces in zip(photos, list(_read(workspace, model, photos, capture)), strict=True):
        face = only_face(faces)
        if face.features is None or face.flaw:
            raise CurateError(f"{photo.name} cannot be compared ({face.refusal}).")
        templates.append(model.matcher.encode(face.features))
        eyes.append(int(eye_counts(face.features)[0]))
    score = float(model.matcher.compare(templates[0], templates[1])[0, 0])
    if np.isnan(score):
        raise CurateError(f"The method {model.method} needs both eyes, so it cannot use just one.")
    gallery = usable_gallery(workspace, model.id)
    thresholds, in_pair = _thresholds(model, gallery, capture), sum(eyes)
    threshold = thresholds.for_pair(in_pair, false_match_rate)
    if threshold is None:
        return Verification(None, score, None, false_match_rate, None)
    chance = thresholds.chance_in_pair(in_pair, score)
    return Verification(score > threshold, score, threshold, false_match_rate, chance)


def _thresholds(
    model: Model, gallery: Gallery, capture: Capture, in_search: bool = False
) -> Thresholds:
    """To a matcher that knows faces, all close-ups of an eye look alike, and the other way round.

    Two photos of the unknown kind get a threshold only if the gallery holds enough others.
    """
    eyes = 1 if capture.side else 2
    alike = {name for name, own in zip(gallery.subjects, gallery.eyes, strict=True) if own == eyes}
    is_safe = model.knows(capture) or len(alike) >= FEWEST_SUBJECTS or (in_search and not alike)
    return Thresholds(model.matcher, model.tails if is_safe else {}, gallery)


def _read(
    workspace: Workspace, model: Model, photos: list[Photo], capture: Capture
) -> Iterator[list[Reading]]:
    """Each photo's faces. A photo that may not be matched is not even read."""
    consent = Consent(workspace)
    objections = [consent.objection(photo.sha256()) for photo in photos]
    allowed = [photo for photo, objection in zip(photos, objections, strict=True) if not objection]
    descriptors, framing = model.matcher.descriptors, model.framing(capture)
    with closing(read_faces(workspace, allowed, descriptors, framing, model.finder)) as readings:
        for objection in objections:
            yield [Reading(reason=objection)] if objection else next(readings)


def _require_rate(rate: float) -> None:
    if not 1e-9 <= rate <= 0.5:
        raise CurateError(
            f"A rate is a fraction from 1e-9 to 0.5, such as 0.01 for 1%; not {rate:g}."
        )
