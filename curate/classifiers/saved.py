"""The workspace's attribute models on disk."""

from typing import Any

from attributes.models import AttributeModels
from curate.corpus.staleness import set_stale
from curate.workspace import Workspace, is_ours
from periocular.storage import load_state, save_state


def save_attribute_models(
    workspace: Workspace,
    models: AttributeModels,
    summary: dict[str, Any],
    predictions: list[tuple],
    tally: dict[str, list[int]],
) -> None:
    """`tally` is the `label_tally` of the labels that they were trained on."""
    db = workspace.db
    with db.transaction():
        db.features.replace_predictions(predictions)
        db.notes.set("attribute_training", summary)
        db.notes.set("trained_on", tally)
        set_stale(workspace, "attributes", False)
        save_state(workspace.attributes_file, models.state() | {"finder": models.recipe.finder})


def load_attribute_models(workspace: Workspace) -> AttributeModels | None:
    """The trained models of the attributes that are in use, if there are any."""
    path = workspace.attributes_file
    if not is_ours(path):
        return None
    models = AttributeModels.from_state(load_state(path)).only(workspace.catalogue)
    return models if models.names else None
