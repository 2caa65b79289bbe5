"""Taking faces off the review servers."""

import os
from collections import defaultdict
from collections.abc import Collection
from contextlib import ExitStack, suppress

from curate.db import Row
from curate.review.link import OWN, Link, open_link, upload_name
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from labelstudio.projects import KEY, delete_upload_records, list_tasks, withdraw
from labelstudio.server import Server


def withdraw_faces(workspace: Workspace, image_ids: Collection[int]) -> list[str]:
    """Take faces off every screen, and delete their files.

    Returns a sentence for each thing that is left on a server, for the user to delete.
    """
    tiles = workspace.db.reviews.tiles_showing(image_ids)
    left = _withdraw(workspace, tiles, None)
    for server, name in sorted({(tile["server"], upload_name(tile["sha256"])) for tile in tiles}):
        if server == OWN:
            Server(workspace.label_studio).delete_uploads(name)
        else:
            left.append(f"{server}: on its disk, each file media/upload/*/*-{name}")
    return left


def withdraw_marked(workspace: Workspace, image_ids: Collection[int], link: Link) -> list[str]:
    """Take faces that are marked for removal off the screens that still wait for an answer.

    The screen on which a face was marked keeps it, so that the annotator can take the mark back.
    """
    tiles = workspace.db.reviews.tiles_showing(image_ids)
    waiting = [t for t in tiles if t["state"] in ("planned", "open") and not t["withdrawn"]]
    return _withdraw(workspace, waiting, link, keep_files=True)


def _withdraw(
    workspace: Workspace, tiles: list[Row], link: Link | None, keep_files: bool = False
) -> list[str]:
    by_server, left = defaultdict(list), []
    for tile in tiles:
        by_server[tile["server"]].append(tile)
    for server, own in by_server.items():
        if not _try_to_withdraw(workspace, server, own, link, keep_files):
            where = "This workspace's Label Studio" if server == OWN else server
            left += [
                f"{where}: face {t['position'] + 1} of the task whose {KEY} is {t['key']}"
                for t in own
            ]
    workspace.db.reviews.set_withdrawn((tile["key"], tile["position"]) for tile in tiles)
    return left


def _try_to_withdraw(
    workspace: Workspace, server: str, tiles: list[Row], link: Link | None, keep_files: bool
) -> bool:
    """A server that is out of reach must not keep a face in the corpus."""
    with suppress(CurateError), ExitStack() as stack:
        if link is None or link.server != server:
            own = Server(workspace.label_studio)
            if server == OWN and own.folder.exists() and not own.url():
                workspace.progress("Starting Label Studio", 0, None)
                stack.enter_context(own.running())
            elif server not in (OWN, os.environ.get("LABEL_STUDIO_URL", "").strip().rstrip("/")):
                return False
            link = stack.enter_context(open_link(workspace, own=server == OWN))
        positions = defaultdict(set)
        for tile in tiles:
            positions[tile["key"]].add(tile["position"])
        names, topics = (
            tuple(upload_name(t["sha256"]) for t in tiles),
            {t["attribute"] for t in tiles},
        )
        for project in link.projects():
            if project.topic in topics:
                for task in list_tasks(link.connection, project):
                    if task.key in positions:
                        withdraw(link.connection, task, positions[task.key])
                if not keep_files:
                    delete_upload_records(link.connection, project, names)
        return True
    return False
