"""Serving the page on this machine."""

import logging
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

from waitress import wasyncore
from waitress.server import create_server

from curate.browser.lessons import Lessons
from curate.browser.listing import Listing
from curate.browser.routes import create_app
from curate.corpus.decisions import follow_settings
from curate.workspace import Workspace
from data_manifests.errors import CurateError

# A browser opens six connections, and a slow picture must not hold up a decision.
_THREADS = 8


@dataclass(frozen=True)
class Browsing:
    """`url` holds the token, so whoever has it can see and change the corpus."""

    url: str
    port: int
    _thread: threading.Thread = field(repr=False)

    def wait(self) -> None:
        """Serve until the process is interrupted."""
        while self._thread.is_alive():
            self._thread.join(0.5)  # On Windows, Ctrl-C does not end a wait that has no limit.


@contextmanager
def browse(
    workspace: Workspace, port: int | None = None, *, teach: str | None = None
) -> Iterator[Browsing]:
    """Serve a web page over the corpus, to this machine only, until the block ends.

    Other commands can use the workspace meanwhile, and the page follows what they change.

    Parameters
    ----------
    workspace : Workspace
    port : int, optional
        The default is any that is free.
    teach : str, optional
        An attribute, for the address to open in the teaching view.

    Returns
    -------
    Browsing
        Its `url` holds a token that is new in each run.

    Examples
    --------
    >>> with curate.browse(workspace) as browsing:
    ...     print(browsing.url)
    ...     browsing.wait()
    """
    workspace.require_workspace()
    follow_settings(workspace)
    token, listing, lessons = secrets.token_urlsafe(24), Listing(workspace), Lessons(workspace)
    name = teach and workspace.catalogue.resolve(teach)
    # A grid asks for more pictures at once than there are threads, and waitress would warn of each.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with _listening(port or 0) as listener, closing(listing.rankings), closing(lessons):
        if name:
            lessons.start(name)
        listing.catch_up()
        listing.rankings.offered()  # It loads the models, which would hold up the first page.
        app = create_app(workspace, listing, lessons, token)
        channels: dict[int, Any] = {}
        server: Any = create_server(app, channels, sockets=[listener], threads=_THREADS)
        thread = threading.Thread(target=server.run, name="browse", daemon=True)
        thread.start()
        try:
            number = listener.getsockname()[1]
            view = f"#view=teach&label={name}" if name else ""
            yield Browsing(f"http://127.0.0.1:{number}/?token={token}{view}", number, thread)
        finally:
            server.task_dispatcher.shutdown()
            server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
            thread.join()


def _listening(port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise CurateError(f"A port is a number from 1 to 65535, not {port}.")
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise CurateError(
            f"Port {port} cannot be used: {error.strerror}. Choose another, or name none."
        ) from error
