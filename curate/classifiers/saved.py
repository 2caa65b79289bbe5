"""The workspace's attribute models on disk."""

from typing import Any

from attributes.models import AttributeModels
from curate.corpus.records import label_counts
from curate.corpus.staleness import set_stale
from curate.corpus.status import label_tally
from curate.workspace import Workspace
from periocular.storage import load_state, save_state


def save_attribute_models(
    workspace: Workspace, models: AttributeModels, summary: dict[str, Any]
) -> None:
    workspace.set_note("attribute_training", summary)
    workspace.set_note("trained_on", label_tally(label_counts(workspace)))
    set_stale(workspace, "attributes", False)
    save_state(workspace.attributes_file, models.state())
    workspace.db.commit()


def load_attribute_models(workspace: Workspace) -> AttributeModels | None:
    """The trained models of the attributes that are in use, if there are any."""
    path = workspace.attributes_file
    if not path.exists():
        return None
    models = AttributeModels.from_state(load_state(path)).only(workspace.catalogue)
    return models if models.names else None


def training_images(workspace: Workspace) -> list[int]:
    """The images that the current attribute models learnt from."""
    query = "SELECT DISTINCT image_id FROM predictions WHERE NOT held_out"
    return [row[0] for row in workspace.db.execute(query)]
