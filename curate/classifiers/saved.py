"""Loading the workspace's current attribute models. Matching does so too, so it must be quick."""

import numpy as np

from attributes.models import AttributeModels
from curate.classifiers.results import EMBEDDINGS
from curate.classifiers.training_photos import TrainingPhotos
from curate.db.migrations.model_files import load_model_file
from curate.workspace import Workspace, is_ours
from data_manifests.errors import CurateError
from periocular.storage import State


def _current(workspace: Workspace) -> State | None:
    path = workspace.attributes_file
    return load_model_file(path) if is_ours(path) else None


def load_attribute_models(workspace: Workspace) -> AttributeModels | None:
    """The models of the attributes that are in use, if there are any that can score a photo."""
    if not (state := _current(workspace)) or state["recipe"] == EMBEDDINGS:
        return None
    models = AttributeModels.from_state(state).only(workspace.catalogue)
    return models if models.names else None


def photos_of_current_model(workspace: Workspace) -> TrainingPhotos:
    """What the current attribute models learnt from, in this workspace or in another."""
    state, nothing = _current(workspace), np.zeros(0, np.uint8)
    return TrainingPhotos(**state["run"]["photos"]) if state else TrainingPhotos(nothing, nothing)


def refuse_embeddings(workspace: Workspace) -> None:
    """Explain why there are no models to apply to a photo, if the current run is the cause."""
    if (state := _current(workspace)) and state["recipe"] == EMBEDDINGS:
        raise CurateError(
            "The current attribute models were trained on your own embeddings, which curate cannot "
            "compute for a photo. So they cannot describe photos or be fused with a matcher. "
            "Choose another run with `curate models use`, or train without embeddings."
        )
