"""Who a photo shows, and whether two photos show the same person."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace

import numpy as np

from curate.extraction import Box, Reading, only_face, read_faces, stack
from curate.photos import Capture, Photo, PhotoInput, PhotoInputs, list_photos
from curate.recognition.consent import Consent, usable_gallery
from curate.recognition.model import Model, load_model
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.calibration import USUAL_RATE, eye_counts
from periocular.gallery import Candidate, Gallery
from periocular.matchers.base import Features
from periocular.matchers.cross_fitting import FEWEST_SUBJECTS
from periocular.search import search
from periocular.thresholds import Thresholds

UNCALIBRATED = (
    f"no threshold: train a matcher on {FEWEST_SUBJECTS} or more subjects, with photos like this"
)
# A photo lends a name no support if this share of strangers score as high with that subject.
_LIKE_A_STRANGER = 0.05


@dataclass(frozen=True)
class Identification:
    """The answer for one face, or for several photos of one person.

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
    also_passed
        Other subjects who score above `threshold` too, so that `match` is in doubt.
    skipped
        Of photos that were given together, the reason for each that was left out.
    frames
        How many frames or pages the file has. Only the first is read.
    """

    source: str
    match: str | None = None
    candidates: list[Candidate] = field(default_factory=list)
    threshold: float | None = None
    reason: str | None = None
    box: Box | None = None
    stranger_chance: float | None = None
    also_passed: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    frames: int = 1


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
    together: bool = False,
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
        With one eye, each photo is also tried as if it were mirrored.
    together : bool
        The photos all show one person, and get one answer.

    Returns
    -------
    list of Identification
        One for each face, in the photos' order and with each photo's main face first. A photo with
        no face gets one too. With `together`, there is one in all.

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

    def decide(faces: list[Reading]) -> Identification:
        views = _views(faces)
        found, eyes = search(model.matcher, gallery, views), int(eye_counts(views[0])[0])
        threshold = thresholds.for_search(eyes, false_identification_rate, found.tries)
        answer = Identification("", None, gallery.ranked(found.scores, top), threshold)
        if not answer.candidates:
            reason = "not comparable: no enrolled photo shows the eyes that it needs"
            return replace(answer, reason=reason)
        if threshold is None:
            return replace(answer, reason=UNCALIBRATED)
        chance = thresholds.chance_in_search(eyes, answer.candidates[0].score, found.tries)
        answer = replace(answer, stranger_chance=chance)
        passed = gallery.ranked(found.scores, int((found.scores > threshold).sum()))
        if len(faces) > 1 and (people := _different_people(gallery, found.by_photo, threshold)):
            return replace(answer, reason=f"no match: the photos show {' and '.join(people)}")
        if passed:
            others = [candidate.subject for candidate in passed[1:]]
            return replace(answer, match=passed[0].subject, also_passed=others)
        if eyes not in gallery.eyes:
            kinds = ("one eye", "both eyes")[:: 1 if eyes == 1 else -1]
            reason = f"no match: this uses {kinds[0]}, and the gallery was made of {kinds[1]}"
            return replace(answer, reason=reason)
        return replace(answer, reason="no match: nobody enrolled is close enough")

    def answer_for(source: str, faces: list[Reading]) -> Identification:
        usable = [face for face in faces if _is_usable(face)]
        first = (usable or faces)[0]
        answer = decide(usable) if usable else Identification("", reason=first.refusal)
        box, frames = first.box if len(faces) == 1 else None, max(f.frames for f in faces)
        return replace(answer, source=source, box=box, frames=frames)

    def is_unlike(face: Reading, subject: str) -> bool:
        views = _views([face])
        scores = search(model.matcher, gallery, views).scores
        eyes = int(eye_counts(views[0])[0]) + max(gallery.eyes)
        least = thresholds.for_pair(eyes, _LIKE_A_STRANGER)
        own = (c.score for c in gallery.ranked(scores, len(scores)) if c.subject == subject)
        return least is not None and next(own, -np.inf) < least

    photos = list_photos(workspace, paths, capture)
    read = zip(photos, _read(workspace, model, photos, capture, together), strict=True)
    if not together:
        return [answer_for(photo.name, [face]) for photo, faces in read for face in faces]
    each = {photo.name: face for photo, (face,) in read}
    skipped = {name: str(face.refusal) for name, face in each.items() if not _is_usable(face)}
    answer = answer_for(", ".join(each), list(each.values()))
    if subject := answer.match:
        # One good photo can carry a stranger's over the threshold. The name is not for that one.
        usable = [name for name in each if name not in skipped]
        unlike = [name for name in usable if is_unlike(each[name], subject)]
        if len(unlike) < len(usable):
            skipped |= dict.fromkeys(unlike, f"not like {subject}: it may show someone else")
    return [replace(answer, skipped=skipped)]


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
    faces = [face for (face,) in _read(workspace, model, photos, capture, one_each=True)]
    for photo, face in zip(photos, faces, strict=True):
        if not _is_usable(face):
            raise CurateError(f"{photo.name} cannot be compared ({face.refusal}).")
    # Mirroring both photos would compare the other eye, so only the second is.
    firsts, seconds = (_views([face]) for face in faces)
    pairs = [(firsts[0], view) for view in seconds]
    encode = model.matcher.encode
    score = float(
        np.fmax.reduce([model.matcher.compare(encode(a), encode(b))[0, 0] for a, b in pairs])
    )
    if np.isnan(score):
        raise CurateError(f"The method {model.method} needs both eyes, so it cannot use just one.")
    gallery = usable_gallery(workspace, model.id)
    thresholds = _thresholds(model, gallery, capture)
    in_pair = sum(int(eye_counts(view)[0]) for view in pairs[0])
    threshold = thresholds.for_pair(in_pair, false_match_rate / len(pairs))
    if threshold is None:
        return Verification(None, score, None, false_match_rate, None)
    chance = min(len(pairs) * thresholds.chance_in_pair(in_pair, score), 1)
    return Verification(score > threshold, score, threshold, false_match_rate, chance)


def _is_usable(face: Reading) -> bool:
    return not face.refusal or bool(face.mirrored and not face.mirrored.refusal)


def _views(faces: list[Reading]) -> list[Features]:
    """The features of those faces that can bear a decision: as given, and then mirrored.

    A photo that is given twice counts once.
    """
    views = []
    for readings in faces, [face.mirrored for face in faces]:
        distinct: list[Reading] = []
        for reading in (r for r in readings if r and not r.refusal):
            if not any(_are_same(reading, earlier) for earlier in distinct):
                distinct.append(reading)
        if distinct:
            views.append(stack((r.features for r in distinct), len(distinct))[0])
    return views


def _are_same(first: Reading, second: Reading) -> bool:
    """A photo's features vary in their last digits with the batch that it is read in."""
    own, other = first.features or {}, second.features or {}
    return (first.box, first.quality) == (second.box, second.quality) and all(
        np.allclose(own[name], other[name], 1e-3, 1e-4, equal_nan=True) for name in own
    )


def _different_people(gallery: Gallery, by_photo: np.ndarray, threshold: float) -> list[str]:
    """Two subjects, if some photos pass only as the one and others only as the other."""
    passed = by_photo > threshold
    passed, scores = passed[passed.any(axis=1)], by_photo[passed.any(axis=1)]
    if not len(passed) or passed.all(axis=0).any():
        return []
    best = {gallery.ranked(row, 1)[0].subject for row in scores}
    return sorted(best) if len(best) > 1 else []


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
    workspace: Workspace, model: Model, photos: list[Photo], capture: Capture, one_each: bool
) -> Iterator[list[Reading]]:
    """Each photo's faces or, with `one_each`, the one person that it must show.

    A photo that may not be matched is not even read.
    """
    consent = Consent(workspace)
    objections = [consent.objection(photo.sha256()) for photo in photos]
    allowed = [photo for photo, objection in zip(photos, objections, strict=True) if not objection]
    descriptors, framing = model.matcher.descriptors, model.framing(capture)
    # A selfie is often mirrored, and then shows the other eye in this one's place.
    mirror = bool(framing.eye) and framing.format > 2
    found = read_faces(workspace, allowed, descriptors, framing, model.finder, mirror=mirror)
    with closing(found) as readings:
        for objection in objections:
            faces = [Reading(reason=objection)] if objection else next(readings)
            yield [only_face(faces)] if one_each else faces


def _require_rate(rate: float) -> None:
    if not 1e-9 <= rate <= 0.5:
        raise CurateError(
            f"A rate is a fraction from 1e-9 to 0.5, such as 0.01 for 1%; not {rate:g}."
        )
