"""What annotators have done on the workspace's own server since the last pull.

The server records it in a file, so this needs neither the server nor its slow-loading client.
"""

import json
from typing import Any

from curate.workspace import Workspace
from labelstudio.server import Server


def unpulled_saves(workspace: Workspace) -> list[dict[str, Any]]:
    return Server(workspace.label_studio).saves()[workspace.db.notes.get("pulled_saves") or 0 :]


def has_unpulled_marks(workspace: Workspace) -> bool:
    """Whether anyone has pressed "remove". In every form, that choice's name starts so."""
    return any('"remove' in json.dumps(save.get("result")) for save in unpulled_saves(workspace))
