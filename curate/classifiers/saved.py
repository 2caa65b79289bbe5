"""Loading the workspace's current attribute models. Matching does so too, so it must be quick."""

from attributes.models import AttributeModels
from curate.classifiers.results import EMBEDDINGS
from curate.workspace import Workspace, is_ours
from data_manifests.errors import CurateError
from periocular.storage import load_state


def load_attribute_models(workspace: Workspace) -> AttributeModels | None:
    """The models of the attributes that are in use, if there are any that can score a photo."""
    path = workspace.attributes_file
    if not is_ours(path) or (state := load_state(path))["recipe"] == EMBEDDINGS:
        return None
    models = AttributeModels.from_state(state).only(workspace.catalogue)
    return models if models.names else None


def refuse_embeddings(workspace: Workspace) -> None:
    """Explain why there are no models to apply to a photo, if the current run is the cause."""
    path = workspace.attributes_file
    if is_ours(path) and load_state(path)["recipe"] == EMBEDDINGS:
        raise CurateError(
            "The current attribute models were trained on your own embeddings, which curate cannot "
            "compute for a photo. So they cannot describe photos or be fused with a matcher. "
            "Choose another run with `curate models use`, or train without embeddings."
        )
