"""Which Label Studio a workspace talks to, and how its tasks there are found."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from curate.common.names import digest
from curate.review.unpulled import OWN
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from labelstudio.client import Connection, connect
from labelstudio.projects import Project, find_projects
from labelstudio.server import Server, is_installed


@dataclass(frozen=True)
class Link:
    connection: Connection
    server: str
    owner: str

    def projects(self) -> list[Project]:
        return find_projects(self.connection, self.owner)


@dataclass(frozen=True)
class Serving:
    """How to reach a running server. `server.wait()` blocks while it runs."""

    url: str
    email: str
    password: str
    invite: str
    server: Server


@contextmanager
def serve(workspace: Workspace, port: int | None = None) -> Iterator[Serving]:
    """Run the workspace's own Label Studio on loopback, for the block. First use installs it.

    Parameters
    ----------
    workspace : Workspace
    port : int, optional
        The default is 8080, or any that is free.

    Returns
    -------
    context manager of Serving
        The address, the owner's login and the link with which annotators sign up.

    Examples
    --------
    >>> with curate.serve(workspace) as serving:
    ...     curate.push(workspace, "thick_eyebrows")
    ...     print(serving.invite)
    ...     serving.server.wait()
    """
    workspace.make_root()
    server = Server(workspace.label_studio)
    stage = "Starting Label Studio" if is_installed() else "Installing Label Studio (750 MB, once)"
    workspace.progress(stage, 0, None)
    with server.running(port) as url:
        with connect(url, server.login.token) as connection:
            invite = connection.invite_link()
        workspace.progress(stage, 1, 1)
        yield Serving(url, server.login.email, server.login.password, invite, server)


@contextmanager
def open_link(workspace: Workspace, *, own: bool = False) -> Iterator[Link]:
    """Connect to the server that the environment names, else to our own."""
    server = Server(workspace.label_studio)
    url = "" if own else os.environ.get("LABEL_STUDIO_URL", "").strip().rstrip("/")
    running = server.url()
    if running and url.replace("//localhost:", "//127.0.0.1:") in ("", running):
        name, url, token = OWN, running, server.login.token
    elif url:
        name, token = url, os.environ.get("LABEL_STUDIO_API_KEY", "")
        if not token.strip():
            raise CurateError("LABEL_STUDIO_URL is set, so set LABEL_STUDIO_API_KEY to your token.")
    else:
        raise CurateError(
            "Label Studio is not running. Start it with `curate review serve` in another "
            "terminal, or name your own server in LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY."
        )
    with workspace.reviewing(), connect(url, token) as connection:
        if not workspace.db.notes.get("owner"):
            workspace.db.notes.set("owner", secrets.token_hex(6))
        yield Link(connection, name, workspace.db.notes.get("owner"))


@contextmanager
def reach(workspace: Workspace, server: str, link: Link | None = None) -> Iterator[Link]:
    """A link to this server. The workspace's own is started for the block if need be."""
    if link and link.server == server:
        yield link
        return
    if server not in (OWN, os.environ.get("LABEL_STUDIO_URL", "").strip().rstrip("/")):
        raise CurateError(f"There is no token for {server}.")
    with ExitStack() as stack:
        own = Server(workspace.label_studio)
        if server == OWN and own.is_ours() and not own.url():
            workspace.progress("Starting Label Studio", 0, None)
            stack.enter_context(own.running())
        yield stack.enter_context(open_link(workspace, own=server == OWN))


def upload_name(sha256: str) -> str:
    """How the name of every upload of a face ends. It tells nothing of where the face came from."""
    return f"face-{digest(f'tile {sha256}').hex()[:20]}.jpg"
