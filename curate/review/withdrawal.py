"""Taking erased faces off the review servers."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Collection
from contextlib import ExitStack, suppress

from curate.review.link import OWN, Link, open_link, upload_name
from curate.workspace import AMONG, Workspace, among
from data_manifests.errors import CurateError
from labelstudio.projects import KEY, delete_upload_records, list_tasks, withdraw
from labelstudio.server import Server


def withdraw_faces(
    workspace: Workspace, image_ids: Collection[int], link: Link | None
) -> list[str]:
    """Returns a sentence for each thing that is left on a server, for the user to delete."""
    by_server = defaultdict(list)
    for tile in workspace.db.execute(
        f"""
        SELECT server, key, position, attribute, sha256
        FROM tiles JOIN tasks ON key = task_key JOIN images ON id = image_id WHERE id {AMONG}
        """,
        (among(image_ids),),
    ):
        by_server[tile["server"]].append(tile)
    left = []
    for server, tiles in by_server.items():
        names = sorted({upload_name(tile["sha256"]) for tile in tiles})
        if not _try_to_withdraw(workspace, server, tiles, link):
            where = "This workspace's Label Studio" if server == OWN else server
            left += [
                f"{where}: face {t['position'] + 1} of the task whose {KEY} is {t['key']}"
                for t in tiles
            ]
        for name in names:
            if server == OWN:
                Server(workspace.label_studio).delete_uploads(name)
            else:
                left.append(f"{server}: on its disk, each file media/upload/*/*-{name}")
    return left


def _try_to_withdraw(
    workspace: Workspace, server: str, tiles: list[sqlite3.Row], link: Link | None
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
                delete_upload_records(link.connection, project, names)
        return True
    return False
