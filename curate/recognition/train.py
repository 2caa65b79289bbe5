"""Training the workspace's matcher."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from attributes.models import AttributeModels
from curate.classifiers.saved import (
    load_attribute_models,
    photos_of_current_model,
    refuse_embeddings,
)
from curate.common.names import face_id
from curate.corpus.forgotten import trace
from curate.db.models import ATTRIBUTES, MATCHER
from curate.extraction import only_face, read_faces, stack
from curate.photos import Capture
from curate.recognition.consent import consenting_portraits
from curate.recognition.methods import (
    DEFAULT_METHOD,
    build_matcher,
    fall_back_to_untrained,
    method_named,
    uses_attributes,
)
from curate.recognition.model import Model
from curate.recognition.suspects import Misfiled, SamePerson, doubts_about, with_judge
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.calibration import UNTRAINED_TAILS, Calibration, calibrate
from periocular.crops import Framing
from periocular.gallery import Gallery
from periocular.matchers.base import Features

# With fewer, a threshold that is safe names fewer people than the untrained matcher does.
_SUBJECTS_TO_LEARN = 20


@dataclass(frozen=True)
class MatcherTraining:
    """The result of training a matcher.

    Attributes
    ----------
    calibrated
        Whether it has thresholds, and so can name a match.
    recognised
        The share of held-out pairs of one subject that `verify` would pass. It is None if
        there were too few subjects to learn from.
    skipped
        The reason for each photo that was left out.
    outdated
        Enrolled subjects, who must be enrolled again with the new matcher.
    passed_over
        Photos that also show a much smaller face, which was taken for a bystander's.
    same_person, misfiled
        Pairs of subjects that look like one person, and photos that look like another's.
    """

    method: str
    model: str
    subjects: int
    photos: int
    attributes: list[str]
    calibrated: bool
    recognised: float | None
    skipped: dict[str, str]
    outdated: list[str]
    passed_over: list[str]
    same_person: list[SamePerson]
    misfiled: list[Misfiled]


def train_matcher(
    workspace: Workspace,
    folder: str | Path,
    *,
    method: str = DEFAULT_METHOD,
    attributes: bool = True,
    brows: bool = True,
    capture: Capture | None = None,
) -> MatcherTraining:
    """Train the workspace's matcher, and set its thresholds on subjects held out in turn.

    Parameters
    ----------
    workspace : Workspace
    folder : str or Path
        Photos of consenting people, laid out as `folder/SUBJECT/photo`.
    method : str
        One of ours, or one that another package registers.
    attributes : bool
        Whether to fuse in the attribute models. The matcher keeps a copy of them, so training them
        again does not change it.
    brows : bool
        Whether the crops include the eyebrows.
    capture : Capture, optional

    Returns
    -------
    MatcherTraining

    Examples
    --------
    >>> curate.train_matcher(workspace, "training").calibrated
    True
    """
    method, capture = method_named(method), capture or Capture()
    framing, finder = Framing(capture.side, brows), workspace.finder
    models = attributes_for(workspace, framing) if attributes and uses_attributes(method) else None
    radii = list(workspace.settings.matcher.radii)
    matcher = build_matcher(method, radii, models, lone_eyes=capture.eye_only)
    portraits, skipped = consenting_portraits(workspace, folder, capture)
    photos = [portrait.photo for portrait in portraits]
    require_training_set(np.array([portrait.subject for portrait in portraits]))

    passed_over = []

    def usable() -> Iterator[Features | None]:
        readings = read_faces(workspace, photos, with_judge(matcher.descriptors), framing, finder)
        for photo, faces in zip(photos, readings, strict=True):
            reading = only_face(faces)
            if reading.refusal:
                skipped[photo.name] = reading.refusal
            elif len(faces) > 1:
                passed_over.append(photo.name)
            yield None if reading.refusal else reading.features

    workspace.require_replaceable(workspace.matcher_file)
    with workspace.writing(), one_blas_thread():
        features, rows = stack(usable(), len(photos))
        used = [portraits[row] for row in rows]
        subjects = np.array([portrait.subject for portrait in used])
        require_training_set(subjects, skipped)
        doubts = doubts_about(
            features, subjects, [p.photo.name for p in used], not capture.eye_only
        )
        features = {d.name: features[d.name] for d in matcher.descriptors}
        workspace.progress("Training", 0, 2)
        matcher.fit(features, subjects)
        workspace.progress("Training", 1, 2)
        is_small = len(set(subjects)) < _SUBJECTS_TO_LEARN and brows and not capture.eye_only
        if is_small and fall_back_to_untrained(matcher):
            calibration = Calibration(UNTRAINED_TAILS, None)
        else:
            calibration = calibrate(matcher, features, subjects)
        workspace.progress("Training", 2, 2)
        model = Model.of(
            method,
            matcher,
            calibration.tails,
            finder=finder,
            radii=radii,
            brows=brows,
            eye_only=capture.eye_only,
            attributes=models,
        )
        names = {str(name) for p in used for name in (p.subject, p.sha256)}
        names.update(map(face_id, photos_of_current_model(workspace).hashes) if models else ())
        model.save(workspace, {"traces": sorted(map(trace, names)), "images": []})
        workspace.db.models.register(MATCHER, 1, model.id)
        workspace.db.models.make_current(MATCHER, 1, {})
    outdated = Gallery.load(workspace.gallery_file, model.id).outdated
    return MatcherTraining(
        method,
        model.id,
        len(set(subjects)),
        len(used),
        models.names if models else [],
        bool(model.tails),
        calibration.recognised,
        skipped,
        outdated,
        passed_over,
        doubts.same_person,
        doubts.misfiled,
    )


def attributes_for(workspace: Workspace, framing: Framing) -> AttributeModels | None:
    """The attribute models, if there are any and they would see what they need."""
    if not framing.is_whole:
        return None
    refuse_embeddings(workspace)
    models = load_attribute_models(workspace)
    if models and ATTRIBUTES in workspace.db.models.stale():
        raise CurateError(
            "The attribute models are stale: they learnt from a face that was forgotten since. "
            "Run `curate train-attributes` again, or leave the attributes out."
        )
    if models and models.recipe.finder != workspace.finder:
        raise CurateError(
            f"The attribute models were trained with the finder {models.recipe.finder}, but this "
            f"workspace now uses {workspace.finder}. Run `curate train-attributes` again, or leave "
            "the attributes out."
        )
    return models


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS threads spin while they wait for each other, which on shared cores stalls training."""
    import scipy.linalg  # noqa: F401 - SciPy's own BLAS is limited only if it is loaded by now.
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


def require_training_set(subjects: np.ndarray, skipped: Mapping[str, str] | None = None) -> None:
    repeated = int((np.unique(subjects, return_counts=True)[1] > 1).sum())
    if repeated < 2:
        example = next(
            (f" {name} was left out ({why})." for name, why in (skipped or {}).items()), ""
        )
        raise CurateError(
            "Training takes at least 2 subjects with 2 usable photos each, and there "
            f"{'is 1' if repeated else 'are none'}. Add photos; 40 subjects or more are better."
            + example
        )
