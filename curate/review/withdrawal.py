"""Taking faces off the review servers."""

from collections import defaultdict
from collections.abc import Collection

from curate.db import Row
from curate.review.link import OWN, Link, reach, upload_name
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from labelstudio.client import explained
from labelstudio.forms import place_of
from labelstudio.projects import KEY, delete_upload_records, list_tasks, withdraw
from labelstudio.server import Server


def withdraw_faces(workspace: Workspace, image_ids: Collection[int]) -> list[str]:
    """Take faces off every screen for good, and delete their files.

    Returns a sentence for each thing that is left on a server, for the user to delete.
    """
    tiles = workspace.db.reviews.tiles_showing(image_ids)
    if not tiles:
        return []
    workspace.db.reviews.set_withdrawn(image_ids)
    left = _clear(workspace, tiles, None, keep_marks=False)
    files = {(tile["server"], upload_name(tile["sha256"])) for tile in tiles}
    return left + [
        f"{server}: on its disk, each file media/upload/*/*-{name}"
        for server, name in sorted(files)
        if server != OWN
    ]


def hide_faces(workspace: Workspace, image_ids: Collection[int], link: Link) -> list[str]:
    """Take faces that are marked for removal off every screen, and any that an earlier try left.

    Where a face was marked, its "remove" stays while the mark does, so that it can be taken back.
    Returns a sentence for each screen that still shows one.
    """
    workspace.db.reviews.set_withdrawn(image_ids)
    return _clear(workspace, workspace.db.reviews.tiles_to_clear(), link, keep_marks=True)


def _clear(
    workspace: Workspace, tiles: list[Row], link: Link | None, keep_marks: bool
) -> list[str]:
    """The tiles must be recorded as withdrawn first, or a missing face could be read as a "no"."""
    by_server = defaultdict(list)
    left: list[str] = []
    for tile in tiles:
        by_server[tile["server"]].append(tile)
    for server, own in by_server.items():
        # A face that is back in use may be on a new screen, under the same name.
        gone = (tile for tile in own if not (keep_marks and tile["kept_id"]))
        names = tuple({upload_name(tile["sha256"]) for tile in gone})
        for name in names if server == OWN else ():
            Server(workspace.label_studio).delete_uploads(name)
        try:
            with reach(workspace, server, link) as reached, explained(reached.connection.url):
                _clear_tasks(reached, own, names, keep_marks)
        except CurateError:  # A server that is out of reach must not keep a face in the corpus.
            where = "This workspace's Label Studio" if server == OWN else server
            left += dict.fromkeys(f"{where}: {_place_of(tile)}" for tile in own)
        else:
            workspace.db.reviews.set_cleared(
                (tile["key"], tile["position"], keep_marks and tile["marked"]) for tile in own
            )
    return left


def _place_of(tile: Row) -> str:
    which = "an example" if tile["example"] else f"face {place_of(tile['position']) + 1}"
    return f"{which} of the {tile['topic']} task whose {KEY} is {tile['screen_key']}"


def _clear_tasks(link: Link, tiles: list[Row], names: tuple[str, ...], keep_marks: bool) -> None:
    positions, marked = defaultdict(set), defaultdict(set)
    for tile in tiles:
        positions[tile["screen_key"]].add(tile["position"])
        if keep_marks and tile["marked"]:
            marked[tile["screen_key"]].add(tile["position"])
    topics = {tile["topic"] for tile in tiles}
    for project in link.projects():
        if project.purpose.topic in topics:
            for task in list_tasks(link.connection, project):
                if task.key in positions:
                    withdraw(link.connection, task, positions[task.key], marked[task.key])
            delete_upload_records(link.connection, project, names)
