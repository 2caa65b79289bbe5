"""The crops and attribute features of any photos, as NumPy arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from attributes.features import DEFAULT_RECIPE, Recipe, recipe_named
from curate.common.bars import Purpose
from curate.extraction import Box, Reading, read_faces
from curate.photos import Capture, Photo, PhotoInputs, list_photos
from curate.workspace import Workspace
from periocular.crops import Band, Framing
from periocular.face import Location
from periocular.image import Picture
from periocular.named_crops import named_crops


@dataclass(frozen=True, eq=False)
class FaceCrops:
    """One face's crops, as RGB arrays of bytes. All are None if there is a `reason`.

    Attributes
    ----------
    source, box, reason
        As in `describe`'s results.
    face : array of shape (256, 256, 3)
        The face, turned and scaled so that its eyes lie at fixed places.
    band : array of shape (96, 192, 3)
        Both eyes and brows, which is what the attribute models see.
    left_eye, right_eye : array of shape (227, 241, 3)
        The person's own left and right eye, as the photo shows them.
    landmarks : array of shape (points, 2)
        The finder's landmarks, as x and y in the upright photo's pixels.
    """

    source: str
    box: Box | None
    reason: str | None
    face: np.ndarray | None = None
    band: np.ndarray | None = None
    left_eye: np.ndarray | None = None
    right_eye: np.ndarray | None = None
    landmarks: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class FaceFeatures:
    """One face's `features` as a float32 vector, or None and the `reason` why a photo gave none."""

    source: str
    box: Box | None
    reason: str | None
    features: np.ndarray | None


def crop(
    workspace: Workspace, photos: PhotoInputs, *, eye_positions: str | Path | None = None
) -> list[FaceCrops]:
    """Find each face in photos, and cut out its aligned face, eye band and eyes.

    Nothing is stored, and the corpus's quality limits do not apply.

    Parameters
    ----------
    workspace : Workspace
        It chooses the face finder, and need not exist yet.
    photos : path, bytes, PIL image or array, or an iterable of them
        A folder stands for the photos in it. An array is RGB or grey, and may be a batch of
        shape (photos, height, width, 3).
    eye_positions : str or Path, optional
        A table of pupil positions, in place of the search for faces.

    Returns
    -------
    list of FaceCrops
        One for each face, with a photo's main face first, and one for each photo without a face.

    Examples
    --------
    >>> (face,) = curate.crop(workspace, "portrait.jpg")
    >>> face.band.shape
    (96, 192, 3)
    """
    listed = list_photos(workspace, photos, Capture(eye_positions=eye_positions))
    readings = read_faces(
        workspace, listed, (), Framing(), workspace.finder, cut=_crops, purpose=Purpose.DESCRIBE
    )
    return [
        FaceCrops(photo.name, face.box, face.reason, **(face.cut or {}))
        for photo, faces in zip(listed, readings, strict=True)
        for face in faces
    ]


def extract_features(
    workspace: Workspace,
    photos: PhotoInputs,
    *,
    features: str = DEFAULT_RECIPE,
    eye_positions: str | Path | None = None,
) -> list[FaceFeatures]:
    """Compute, for each face in photos, the vector that attribute models are trained on.

    Parameters
    ----------
    workspace, photos, eye_positions
        As for `crop`.
    features : {"rich", "paper"}
        What is computed from the eye region. The length also depends on the face finder.

    Returns
    -------
    list of FaceFeatures
        One for each face, with a photo's main face first, and one for each photo without a face.

    Examples
    --------
    >>> faces = curate.extract_features(workspace, "photos")
    >>> matrix = np.array([face.features for face in faces if not face.reason])
    """
    recipe = recipe_named(features, workspace.finder)
    listed = list_photos(workspace, photos, Capture(eye_positions=eye_positions))
    readings = read_features(workspace, listed, recipe)
    return [
        FaceFeatures(photo.name, face.box, face.reason, face.cut)
        for photo, faces in zip(listed, readings, strict=True)
        for face in faces
    ]


def read_features(
    workspace: Workspace, photos: Sequence[Photo], recipe: Recipe
) -> Iterator[list[Reading]]:
    """Each photo's faces, with their features as `cut`."""
    vector = partial(_features, recipe)
    return read_faces(
        workspace, photos, (), Framing(), recipe.finder, cut=vector, purpose=Purpose.DESCRIBE
    )


def _crops(picture: Picture, location: Location) -> dict[str, np.ndarray]:
    landmarks = location.landmarks[:, :2].astype(np.float32)
    return named_crops(picture, location) | {"landmarks": landmarks}


def _features(recipe: Recipe, picture: Picture, location: Location) -> np.ndarray:
    return recipe(Band.of(picture, location)).astype(np.float32)
