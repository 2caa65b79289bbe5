"""Which models have learnt from something that was forgotten since."""

from curate.workspace import Workspace

RETRAIN = {"attributes": "curate train-attributes", "matcher": "curate train-matcher DIR"}


def stale_models(workspace: Workspace) -> list[str]:
    return workspace.note("stale") or []


def set_stale(workspace: Workspace, model: str, stale: bool) -> None:
    others = set(stale_models(workspace)) - {model}
    workspace.set_note("stale", sorted(others | {model} if stale else others))
