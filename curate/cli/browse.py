"""The command that serves the local web page."""

import getpass
import socket
from contextlib import suppress
from typing import Annotated

from typer import Option

import curate
from curate.cli.session import Session, command, group
from curate.cli.text import say

app = group()


@command(app, distributed=True)
def browse(
    session: Session,
    port: Annotated[int | None, Option(metavar="N", help="Default: any that is free.")] = None,
    teach: Annotated[
        str | None, Option(metavar="ATTRIBUTE", help="Open the view for teaching this attribute.")
    ] = None,
) -> None:
    """Look through the corpus, correct it and teach attributes, in a local web page."""
    with (
        curate.browse(session.workspace, port, teach=teach) as browsing,
        suppress(KeyboardInterrupt),
    ):
        login = f"{getpass.getuser()}@{socket.gethostname()}"
        tunnel = f"ssh -N -L {browsing.port}:127.0.0.1:{browsing.port} {login}"
        session.show({"url": browsing.url, "port": browsing.port, "tunnel": tunnel}, _address)
        browsing.wait()


def _address(served: dict) -> None:
    say(f"Open {served['url']}")
    say("Whoever has this address can see and change the corpus. Ctrl-C stops the page.")
    say(f"From another machine, first run: {served['tunnel']}")
