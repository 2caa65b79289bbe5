"""What the attribute models make of photos."""

from dataclasses import dataclass, field
from pathlib import Path

from attributes.matcher import AttributeMatcher
from attributes.models import AttributeModels
from curate.classifiers.saved import load_attribute_models, refuse_embeddings
from curate.common.bars import Purpose
from curate.extraction import Box, read_faces
from curate.photos import Capture, PhotoInputs, list_photos
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.crops import Framing


@dataclass(frozen=True)
class Description:
    """One face's attributes, or the `reason` why a photo gave none.

    Attributes
    ----------
    source
        The path or, for a photo in memory, its place among those given, such as "image 0".
    present
        For each attribute, whether the face has it: whether its score is above 0. This is the
        decision whose accuracy and precision are reported. It is empty if there is a `reason`.
    scores, probabilities
        For each attribute. A probability is the share of faces in general with such a score that
        have the attribute. It is no second cut-off: a rare one is present well below a half.
    box
        The face's left, top, right and bottom in the upright photo's pixels.
    """

    source: str
    scores: dict[str, float]
    probabilities: dict[str, float]
    reason: str | None
    box: Box | None = None
    present: dict[str, bool] = field(default_factory=dict)


def describe(
    workspace: Workspace, paths: PhotoInputs, *, eye_positions: str | Path | None = None
) -> list[Description]:
    """Score the attributes of each face in photos. A person's predicted ethnicity is never given.

    Parameters
    ----------
    workspace : Workspace
    paths : path, bytes, PIL image or array, or an iterable of them
        A folder stands for the photos in it. An array is RGB or grey, and may be a batch of
        shape (photos, height, width, 3).
    eye_positions : str or Path, optional
        A table of pupil positions, in place of the search for faces.

    Returns
    -------
    list of Description
        One for each face, with a photo's main face first, and one for each photo without a face.

    Examples
    --------
    >>> for face in curate.describe(workspace, "group.jpg"):
    ...     print(face.box, face.present["eyeglasses"])
    """
    models = _shown_models(workspace)
    photos = list_photos(workspace, paths, Capture(eye_positions=eye_positions))
    matcher, descriptions = AttributeMatcher(models), []
    readings = read_faces(
        workspace,
        photos,
        matcher.descriptors,
        Framing(),
        models.recipe.finder,
        purpose=Purpose.DESCRIBE,
    )
    for photo, faces in zip(photos, readings, strict=True):
        for face in faces:
            scores, chances = {}, {}
            if face.features:
                values = matcher.encode(face.features)[0]
                scores = dict(zip(models.names, values.tolist(), strict=True))
                chances = dict(zip(scores, models.probabilities(values).tolist(), strict=True))
            present = {name: score > 0 for name, score in scores.items()}
            descriptions.append(
                Description(photo.name, scores, chances, face.reason, face.box, present)
            )
    return descriptions


def _shown_models(workspace: Workspace) -> AttributeModels:
    trained = load_attribute_models(workspace)
    if trained is None:
        refuse_embeddings(workspace)
        raise CurateError("There are no attribute models yet. Run `curate train-attributes`.")
    models = trained.only([n for n in trained.names if not workspace.catalogue[n].sensitive])
    if not models.names:
        raise CurateError(
            "Only sensitive attributes have models, and those are never shown. Train another."
        )
    return models
