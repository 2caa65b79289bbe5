"""The attribute features as a step of a scikit-learn pipeline."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from attributes.features import DEFAULT_RECIPE, Recipe, recipe_named
from curate.classifiers.arrays import read_features
from curate.common.names import expanded
from curate.discovery import find_photos
from curate.photos import Capture, PhotoInput, PhotoInputs, each_input, list_photos
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.finders import DEFAULT_FINDER, FINDERS


class EyeFeatures(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer from photos to the features of each one's main face.

    It learns nothing, so in a cross-validation you may transform all the photos once, beforehand.

    Parameters
    ----------
    features : {"rich", "paper"}
        What is computed from the eye region.
    finder : {"mediapipe", "dlib"}
    missing : {"error", "nan"}
        What a photo with no face gives: an error that names it, or a row of NaN for an imputer.
    workspace : str or Path, optional
        Photos that it has forgotten count as missing. The default is that of `Workspace`, and it
        need not exist.

    Examples
    --------
    >>> model = make_pipeline(curate.EyeFeatures(), AttributeClassifier())
    >>> model.fit(paths, labels).predict(["new.jpg"])
    """

    def __init__(
        self,
        features: str = DEFAULT_RECIPE,
        finder: str = DEFAULT_FINDER,
        missing: str = "error",
        workspace: str | Path | None = None,
    ) -> None:
        self.features = features
        self.finder = finder
        self.missing = missing
        self.workspace = workspace

    def fit(self, X: PhotoInputs, y: object = None) -> Self:  # noqa: N803 - scikit-learn's name
        """Check the parameters."""
        self._recipe()
        return self

    def transform(self, X: PhotoInputs) -> np.ndarray:  # noqa: N803
        """A float32 row for each photo: a path, a file's bytes, a PIL image or an array."""
        recipe, workspace = self._recipe(), Workspace(self.workspace)
        try:
            photos = list_photos(workspace, _one_each(workspace, X), Capture())
            matrix = np.full((len(photos), recipe.width), np.nan, np.float32)
            failures = []
            for row, (face, *_) in enumerate(read_features(workspace, photos, recipe)):
                if face.reason:
                    failures.append(f"{photos[row].name} ({face.reason})")
                else:
                    matrix[row] = face.cut
        finally:
            workspace.close()
        if failures and self.missing == "error":
            raise CurateError(
                f"{len(failures):,} of {len(photos):,} photos gave no features, such as "
                f'{failures[0]}. Leave them out, or give missing="nan" and add an imputer.'
            )
        return matrix

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array([f"{self.features}{n}" for n in range(self._recipe().width)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.string, tags.input_tags.two_d_array = False, True, False
        return tags

    def _recipe(self) -> Recipe:
        for name, choices in ("finder", FINDERS), ("missing", ("error", "nan")):
            if (given := getattr(self, name)) not in choices:
                raise CurateError(f"`{name}` is {' or '.join(choices)}, not {given!r}.")
        return recipe_named(self.features, self.finder)


def _one_each(workspace: Workspace, photos: PhotoInputs) -> Iterator[PhotoInput]:
    """The rows must pair with the caller's labels, so no entry may stand for several photos."""
    for entry in each_input(photos):
        path = expanded(Path(entry)) if isinstance(entry, str | os.PathLike) else None
        if path and find_photos(workspace, path) != [path]:
            raise CurateError(
                f"{path} is a folder or an archive. List the photos, in the order of your labels."
            )
        yield entry
