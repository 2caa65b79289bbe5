"""What the attribute models make of photos."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from attributes.matcher import AttributeMatcher
from attributes.models import AttributeModels
from curate.classifiers.predictions import shown_models
from curate.classifiers.score_table import arrow_table, checked_target, write_scores
from curate.common.bars import Purpose
from curate.extraction import Box, read_faces
from curate.photos import Capture, PhotoInputs, list_photos
from curate.workspace import Workspace
from periocular.crops import Framing

if TYPE_CHECKING:
    import pandas as pd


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
    face
        Its number in the photo. The main face is 0.
    """

    source: str
    scores: dict[str, float]
    probabilities: dict[str, float]
    reason: str | None
    box: Box | None = None
    present: dict[str, bool] = field(default_factory=dict)
    face: int = 0


def describe(
    workspace: Workspace,
    paths: PhotoInputs,
    *,
    eye_positions: str | Path | None = None,
    model: str | Path | None = None,
    output: str | Path | None = None,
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
    model : str or Path, optional
        A file from `export_model`, in place of the current models. The workspace need not exist.
    output : str or Path, optional
        A `.csv` or `.parquet` file to write, with the columns that `predict` gives.

    Returns
    -------
    list of Description
        One for each face, with a photo's main face first, and one for each photo without a face.

    Examples
    --------
    >>> for face in curate.describe(workspace, "group.jpg"):
    ...     print(face.box, face.present["eyeglasses"])
    """
    target = None if output is None else checked_target(output)
    models = shown_models(workspace, model)
    descriptions = _described(workspace, paths, eye_positions, models)
    if target:
        write_scores(target, descriptions, models.names)
    return descriptions


def predict(
    model: str | Path, photos: PhotoInputs, *, eye_positions: str | Path | None = None
) -> "pd.DataFrame":
    """Apply an exported model to photos, with no workspace.

    If the default workspace exists, the photos that it has forgotten get no scores.

    Parameters
    ----------
    model : str or Path
        A file from `export_model`.
    photos, eye_positions
        As for `describe`.

    Returns
    -------
    pandas.DataFrame
        A row for each face, and for each photo without one: `source`, `face`, `left`, `top`,
        `right`, `bottom` and `reason`, then `NAME_score`, `NAME_probability` and `NAME_predicted`
        for each attribute that is not sensitive.

    Examples
    --------
    >>> curate.predict("brows.npz", "photos").nlargest(5, "thick_eyebrows_score")
    """
    import pandas as pd
    import pyarrow as pa

    with closing(Workspace()) as workspace:
        models = shown_models(workspace, model)
        table = arrow_table(_described(workspace, photos, eye_positions, models), models.names)
    return table.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get)


def _described(
    workspace: Workspace,
    paths: PhotoInputs,
    eye_positions: str | Path | None,
    models: AttributeModels,
) -> list[Description]:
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
        for number, face in enumerate(faces):
            scores, chances = {}, {}
            if face.features:
                values = matcher.encode(face.features)[0]
                scores = dict(zip(models.names, values.tolist(), strict=True))
                chances = dict(zip(scores, models.probabilities(values).tolist(), strict=True))
            present = {name: score > 0 for name, score in scores.items()}
            descriptions.append(
                Description(photo.name, scores, chances, face.reason, face.box, present, number)
            )
    return descriptions
