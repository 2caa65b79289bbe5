"""Which models need training again."""

from curate.workspace import Workspace, is_ours
from periocular.finders import FORMAT_1_FINDER

RETRAIN = {
    "attributes": "curate train-attributes",
    "matcher": "curate train-matcher DIR",
    "gallery": "curate enroll DIR",
}


def stale_models(workspace: Workspace) -> list[str]:
    return workspace.db.notes.get("stale") or []


def set_stale(workspace: Workspace, model: str, stale: bool) -> None:
    with workspace.db.transaction():
        others = set(stale_models(workspace)) - {model}
        workspace.db.notes.set("stale", sorted(others | {model} if stale else others))


def models_of_other_finders(workspace: Workspace) -> list[str]:
    """The models that were not made with the workspace's present finder.

    A gallery with no trained matcher counts as a model, since its templates are a finder's too.
    """
    from periocular.storage import load_state  # It loads NumPy, which `status` can do without.

    files = {
        "attributes": workspace.attributes_file,
        "matcher": workspace.matcher_file,
        "gallery": workspace.gallery_file,
    }
    return [
        name
        for name, path in files.items()
        if is_ours(path) and load_state(path).get("finder", FORMAT_1_FINDER) != workspace.finder
    ]
