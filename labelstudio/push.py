"""Sending screens of faces to a project."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from urllib.parse import urlsplit

from labelstudio.client import ONCE, Connection
from labelstudio.forms import Pictures, Question, task_data
from labelstudio.projects import (
    KEY,
    NOT_FOR,
    Project,
    arrange_task_list,
    ask_of,
    list_tasks,
    uploads,
)

_FILES_A_REQUEST = 100
# Small, so that the server is through with an import soon after its sender is killed.
_TASKS_AN_IMPORT = 100


@dataclass(frozen=True)
class Screen:
    """One task. People know it by its `number`. `pictures` gives file names by position.

    The queue hands it to so many `people`, and to none of the addresses in `not_for`.
    """

    key: str
    number: int
    pictures: Mapping[int, Pictures]
    people: int = 1
    not_for: Collection[str] = ()


def push_screens(
    connection: Connection,
    project: Project,
    questions: Sequence[Question],
    screens: Sequence[Screen],
    present: Collection[str],
    read_jpeg: Callable[[str], bytes],
    progress: Callable[[int, int], None],
) -> None:
    """Make a task of each screen, but for the keys that an interrupted push left `present`.

    `read_jpeg` is called in another thread.
    """
    new = [screen for screen in screens if screen.key not in present]
    urls = _upload_pictures(connection, project, new, read_jpeg, progress)
    accounts = connection.people() if any(screen.not_for for screen in new) else {}
    for some in _batches(new, _TASKS_AN_IMPORT):
        tasks = [_task(project, questions, screen, urls, accounts) for screen in some]
        connection.sdk.projects.import_tasks(id=project.id, request=tasks, request_options=ONCE)
    # An import asks for one answer, and takes a task with a skip for answered.
    if wanted := {s.key: s.people for s in screens if s.people > 1 or s.not_for}:
        for task in list_tasks(connection, project):
            if task.key in wanted:
                ask_of(connection, task, wanted[task.key])
    arrange_task_list(connection, project)


def _upload_pictures(
    connection: Connection,
    project: Project,
    screens: Sequence[Screen],
    read_jpeg: Callable[[str], bytes],
    progress: Callable[[int, int], None],
) -> dict[str, str]:
    """Upload those that the project lacks. Returns the URL of each, by its name."""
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
    return {name: prefix + path for name, path in paths.items()}


def upload(connection: Connection, project: Project, jpegs: Mapping[str, bytes]) -> list[int]:
    # Each file needs a field name of its own, or only the last is kept.
    return connection.request(
        "POST",
        f"/api/projects/{project.id}/import",
        params={"commit_to_project": "false"},
        files={name: (name, data, "image/jpeg") for name, data in jpegs.items()},
    ).json()["file_upload_ids"]


def _task(
    project: Project,
    questions: Sequence[Question],
    screen: Screen,
    urls: Mapping[str, str],
    accounts: Mapping[int, str],
) -> dict:
    shown = {n: Pictures(urls[p.eyes], urls[p.face]) for n, p in screen.pictures.items()}
    barred = [user for user, email in accounts.items() if email in screen.not_for]
    # Label Studio Community cannot assign a task, but never hands one back to whoever skipped it.
    skip = {"result": [], "was_cancelled": True, "ground_truth": False}
    return {
        "data": task_data(project.purpose.form, screen.number, questions, shown),
        "meta": {KEY: screen.key, NOT_FOR: barred},
        "annotations": [skip | {"completed_by": user} for user in barred],
    }


def _paths(entries: list[dict]) -> dict[str, str]:
    """By our own name, before which the server puts a random prefix."""
    return {e["file"].rpartition("/")[2].partition("-")[2]: f"/data/{e['file']}" for e in entries}


def _batches(items: Sequence, size: int) -> Iterator[Sequence]:
    return (items[start : start + size] for start in range(0, len(items), size))
