"""Who a photo shows, and whether two photos show the same person."""

from dataclasses import dataclass

import numpy as np

from curate.extraction import Capture, PhotoInput, PhotoInputs, list_photos, read_shots
from curate.recognition.consent import Consent
from curate.recognition.model import load_model
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.calibration import USUAL_RATE, eye_counts
from periocular.crops import Framing
from periocular.gallery import Candidate, Gallery
from periocular.matchers.cross_fitting import FEWEST_SUBJECTS

_UNCALIBRATED = f"no threshold: run `curate train-matcher` on {FEWEST_SUBJECTS} or more subjects"


@dataclass(frozen=True)
class Identification:
    """`match` is the best candidate if it is above `threshold`. Else `reason` says why not."""

    source: str
    match: str | None
    candidates: list[Candidate]
    threshold: float | None
    reason: str | None


@dataclass(frozen=True)
class Verification:
    """`match` and `threshold` are None until a matcher is trained."""

    match: bool | None
    score: float
    threshold: float | None
    false_match_rate: float


def identify(
    workspace: Workspace,
    paths: PhotoInputs,
    *,
    top: int = 5,
    false_identification_rate: float = 0.01,
    capture: Capture | None = None,
) -> list[Identification]:
    """Search the gallery for each photo. At most about the given share of strangers is named."""
    _require_rate(false_identification_rate)
    if top < 1:
        raise CurateError("--top must be at least 1.")
    capture, model = capture or Capture(), load_model(workspace)
    gallery = Gallery.load(workspace.gallery_file, model.id)
    if not gallery.subjects:
        cause = "was made by another matcher" if gallery.outdated else "is empty"
        again = " again" if gallery.outdated else ""
        raise CurateError(f"The gallery {cause}. Enrol its subjects{again}: `curate enroll DIR`.")
    photos, consent = list_photos(workspace, paths, capture), Consent(workspace)
    objections = {photo: consent.objection(photo.sha256()) for photo in photos}
    results = {s: Identification(s.name, None, [], None, why) for s, why in objections.items()}
    allowed, enrolled_eyes = [photo for photo in photos if not objections[photo]], set(gallery.eyes)
    framing = Framing(capture.side, model.brows)
    readings = read_shots(workspace, allowed, model.matcher.descriptors, framing, model.finder)
    for photo, reading in zip(allowed, readings, strict=True):
        if reading.features is None:
            results[photo] = Identification(photo.name, None, [], None, reading.reason)
            continue
        candidates = gallery.search(model.matcher, model.matcher.encode(reading.features)[0], top)
        tails = model.tails_for({eye_counts(reading.features)[0] + n for n in enrolled_eyes})
        limits = (
            t.search_threshold(false_identification_rate, gallery.photos_by_subject) for t in tails
        )
        threshold = max(limits, default=None)
        match = reason = None
        if not candidates:
            reason = "not comparable: no enrolled photo shows the eyes that it needs"
        elif threshold is None:
            reason = _UNCALIBRATED
        elif candidates[0].score > threshold:
            match = candidates[0].subject
        else:
            reason = "no match: nobody enrolled is close enough"
        results[photo] = Identification(photo.name, match, candidates, threshold, reason)
    return list(results.values())


def verify(
    workspace: Workspace,
    first: PhotoInput,
    second: PhotoInput,
    *,
    false_match_rate: float = USUAL_RATE,
    capture: Capture | None = None,
) -> Verification:
    """Decide one pair. About the given share of pairs of different people would pass."""
    _require_rate(false_match_rate)
    capture, model, consent = capture or Capture(), load_model(workspace), Consent(workspace)
    paths = list_photos(workspace, [first, second], capture)
    paths = [paths[0], paths[-1]]
    for path in paths:
        if objection := consent.objection(path.sha256()):
            raise CurateError(f"{path.name} cannot be compared ({objection}).")
    framing, templates, eyes = Framing(capture.side, model.brows), [], 0
    readings = list(read_shots(workspace, paths, model.matcher.descriptors, framing, model.finder))
    for path, reading in zip(paths, readings, strict=True):
        if reading.features is None:
            raise CurateError(f"{path.name} cannot be compared ({reading.reason}).")
        templates.append(model.matcher.encode(reading.features))
        eyes += eye_counts(reading.features)[0]
    score = float(model.matcher.compare(*templates)[0, 0])
    if np.isnan(score):
        raise CurateError(f"The method {model.method} needs both eyes. Leave out --eye.")
    threshold = max((t.threshold(false_match_rate) for t in model.tails_for({eyes})), default=None)
    match = None if threshold is None else score > threshold
    return Verification(match, score, threshold, false_match_rate)


def _require_rate(rate: float) -> None:
    if not 1e-9 <= rate <= 0.5:
        raise CurateError(
            f"A rate is a fraction from 1e-9 to 0.5, such as 0.01 for 1%; not {rate:g}."
        )
