"""Sending screens of faces to a project."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from urllib.parse import urlsplit

from labelstudio.client import ONCE, Connection
from labelstudio.forms import Pictures, picture_data
from labelstudio.projects import KEY, Project, arrange_task_list, uploads

_FILES_A_REQUEST = 100
# Small, so that the server is through with an import soon after its sender is killed.
_TASKS_AN_IMPORT = 100


@dataclass(frozen=True)
class Screen:
    """One task. People know it by its `number`. `pictures` gives file names by position."""

    key: str
    number: int
    question: str
    definition: str
    pictures: Mapping[int, Pictures]


def push_screens(
    connection: Connection,
    project: Project,
    screens: Sequence[Screen],
    read_jpeg: Callable[[str], bytes],
    progress: Callable[[int, int], None],
) -> None:
    """Upload the pictures that the project lacks, then make a task of each screen.

    The server takes the same task twice, so pass only screens whose keys it does not have.
    `read_jpeg` is called in another thread.
    """
    paths = _paths(uploads(connection, project))
    names = dict.fromkeys(
        name
        for screen in screens
        for pair in screen.pictures.values()
        for name in vars(pair).values()
    )
    missing = [name for name in names if name not in paths]
    files = (
        {name: read_jpeg(name) for name in some} for some in _batches(missing, _FILES_A_REQUEST)
    )
    with ThreadPoolExecutor(1) as reader:
        # The next pictures are made while the server takes these.
        coming: Future[dict[str, bytes]] = reader.submit(next, files, {})
        for done in range(0, len(missing), _FILES_A_REQUEST):
            progress(done, len(missing))
            jpegs, coming = coming.result(), reader.submit(next, files, {})
            ids = upload(connection, project, jpegs)
            paths |= _paths(uploads(connection, project, ids))
    progress(len(missing), len(missing))
    if names:
        # A task with broken pictures can still be submitted, so see that they are served.
        connection.request("GET", paths[next(iter(names))])
    # No host, since annotators may come through a tunnel; but the server may lie under a path.
    prefix = urlsplit(connection.url).path
    urls = {name: prefix + path for name, path in paths.items()}
    for some in _batches(screens, _TASKS_AN_IMPORT):
        tasks = [_task(project, screen, urls) for screen in some]
        connection.sdk.projects.import_tasks(id=project.id, request=tasks, request_options=ONCE)
    arrange_task_list(connection, project)


def upload(connection: Connection, project: Project, jpegs: Mapping[str, bytes]) -> list[int]:
    # Each file needs a field name of its own, or only the last is kept.
    return connection.request(
        "POST",
        f"/api/projects/{project.id}/import",
        params={"commit_to_project": "false"},
        files={name: (name, data, "image/jpeg") for name, data in jpegs.items()},
    ).json()["file_upload_ids"]


def _task(project: Project, screen: Screen, urls: Mapping[str, str]) -> dict:
    shown = {n: Pictures(urls[p.eyes], urls[p.face]) for n, p in screen.pictures.items()}
    words = {
        "screen": f"Screen {screen.number}",
        "question": screen.question,
        "definition": screen.definition,
    }
    return {"data": words | picture_data(project.form, shown), "meta": {KEY: screen.key}}


def _paths(entries: list[dict]) -> dict[str, str]:
    """By our own name, before which the server puts a random prefix."""
    return {e["file"].rpartition("/")[2].partition("-")[2]: f"/data/{e['file']}" for e in entries}


def _batches(items: Sequence, size: int) -> Iterator[Sequence]:
    return (items[start : start + size] for start in range(0, len(items), size))
