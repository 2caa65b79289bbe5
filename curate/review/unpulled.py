"""What annotators have done on the workspace's own server since the last pull.

The server records it in a file, so this needs neither the server nor its slow-loading client.
"""

from typing import Any

from curate.workspace import Workspace
from labelstudio.server import Server

# The name of the workspace's own server, whose port may change.
OWN = "own"


def unpulled_saves(workspace: Workspace) -> list[dict[str, Any]]:
    return Server(workspace.label_studio).saves()[workspace.db.notes.get("pulled_saves") or 0 :]


def servers_to_pull(workspace: Workspace) -> list[str]:
    """Those that may hold something new. Of an external server, only a pull can tell."""
    servers = workspace.db.reviews.servers()
    return [server for server in servers if server != OWN or unpulled_saves(workspace)]
