"""The path of dlib's landmark model."""

from functools import partial

from data_manifests import model_files

locate_model = partial(model_files.locate_model, "dlib_landmarks")
