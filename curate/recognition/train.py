"""Training the workspace's matcher."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from attributes.models import AttributeModels
from curate.classifiers.saved import load_attribute_models
from curate.corpus.blocklist import trace
from curate.corpus.staleness import set_stale, stale_models
from curate.extraction import Capture, only_face, read_faces, stack
from curate.recognition.consent import consenting_portraits
from curate.recognition.methods import DEFAULT_METHOD, METHODS, method_named, uses_attributes
from curate.recognition.model import Model
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.calibration import calibrate
from periocular.crops import Framing
from periocular.gallery import Gallery
from periocular.matchers.base import Features


@dataclass(frozen=True)
class MatcherTraining:
    """`calibrated` is whether it can name matches. `outdated` subjects must be enrolled again.

    `recognised` is the share of held-out pairs of one subject that `verify` would pass.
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


def train_matcher(
    workspace: Workspace,
    folder: str | Path,
    *,
    method: str = DEFAULT_METHOD,
    attributes: bool = True,
    brows: bool = True,
    capture: Capture | None = None,
) -> MatcherTraining:
    """Train on `folder/SUBJECT/photo`, and calibrate on subjects held out in turn.

    The matcher takes a copy of the attribute models, so training those again does not change it.
    """
    method, capture = method_named(method), capture or Capture()
    framing = Framing(capture.side, brows)
    models = attributes_for(workspace, framing) if attributes and uses_attributes(method) else None
    radii = list(workspace.settings.matcher.radii)
    matcher = METHODS[method](radii, models)
    portraits, skipped = consenting_portraits(workspace, folder, capture)
    photos = [portrait.photo for portrait in portraits]
    require_training_set(np.array([portrait.subject for portrait in portraits]))

    def usable() -> Iterator[Features | None]:
        readings = read_faces(workspace, photos, matcher.descriptors, framing, workspace.finder)
        for photo, reading in zip(photos, map(only_face, readings), strict=True):
            if reading.reason:
                skipped[photo.name] = reading.reason
            yield reading.features

    workspace.require_replaceable(workspace.matcher_file)
    with workspace.writing():
        features, rows = stack(usable(), len(photos))
        used = [portraits[row] for row in rows]
        subjects = np.array([portrait.subject for portrait in used])
        require_training_set(subjects)
        workspace.progress("Training", 0, 2)
        matcher.fit(features, subjects)
        workspace.progress("Training", 1, 2)
        calibration = calibrate(matcher, features, subjects)
        workspace.progress("Training", 2, 2)
        model = Model(method, workspace.finder, radii, brows, matcher, models, calibration.tails)
        learnt_from: dict[str, list] = {
            "traces": sorted({trace(str(text)) for p in used for text in (p.subject, p.sha256)}),
            "images": workspace.db.features.training_images() if models else [],
        }
        model.save(workspace, learnt_from)
        set_stale(workspace, "matcher", False)
    outdated = Gallery.load(workspace.gallery_file, model.id).outdated
    names = models.names if models else []
    return MatcherTraining(
        method,
        model.id,
        len(set(subjects)),
        len(used),
        names,
        bool(model.tails),
        calibration.recognised,
        skipped,
        outdated,
    )


def attributes_for(workspace: Workspace, framing: Framing) -> AttributeModels | None:
    """The attribute models, if there are any and they would see what they need."""
    models = load_attribute_models(workspace) if framing == Framing() else None
    if models and "attributes" in stale_models(workspace):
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


def require_training_set(subjects: np.ndarray) -> None:
    repeated = int((np.unique(subjects, return_counts=True)[1] > 1).sum())
    if repeated < 2:
        raise CurateError(
            "Training takes at least 2 subjects with 2 usable photos each, and there "
            f"{'is 1' if repeated else 'are none'}. Add photos; 40 subjects or more are better."
        )
