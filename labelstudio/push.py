"""Sending screens of faces to a project."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from labelstudio.client import ONCE, Connection
from labelstudio.forms import picture_data
from labelstudio.projects import KEY, Project, uploads

_FILES_A_REQUEST = 100
# Small, so that the server is through with an import soon after its sender is killed.
_TASKS_AN_IMPORT = 100


@dataclass(frozen=True)
class Screen:
    """One task. `pictures` gives the file name at each position."""

    key: str
    question: str
    definition: str
    pictures: Mapping[int, str]


def push_screens(
    connection: Connection,
    project: Project,
    screens: Sequence[Screen],
    read_jpeg: Callable[[str], bytes],
    progress: Callable[[int, int], None],
) -> None:
    """Upload the pictures that the project lacks, then make a task of each screen.

    The server takes the same task twice, so pass only screens whose keys it does not have.
    """
    urls = _urls(uploads(connection, project))
    names = dict.fromkeys(name for screen in screens for name in screen.pictures.values())
    missing = [name for name in names if name not in urls]
    for number, batch in enumerate(_batches(missing, _FILES_A_REQUEST)):
        progress(number * _FILES_A_REQUEST, len(missing))
        ids = upload(connection, project, {name: read_jpeg(name) for name in batch})
        urls |= _urls(uploads(connection, project, ids))
    progress(len(missing), len(missing))
    if names:
        # A task with broken pictures can still be submitted, so see that they are served.
        connection.request("GET", urls[next(iter(names))])
    for some in _batches(screens, _TASKS_AN_IMPORT):
        tasks = [
            {
                "data": {"question": screen.question, "definition": screen.definition}
                | picture_data(
                    project.form, {n: urls[name] for n, name in screen.pictures.items()}
                ),
                "meta": {KEY: screen.key},
            }
            for screen in some
        ]
        connection.sdk.projects.import_tasks(id=project.id, request=tasks, request_options=ONCE)


def upload(connection: Connection, project: Project, jpegs: Mapping[str, bytes]) -> list[int]:
    # Each file needs a field name of its own, or only the last is kept.
    return connection.request(
        "POST",
        f"/api/projects/{project.id}/import",
        params={"commit_to_project": "false"},
        files={name: (name, data, "image/jpeg") for name, data in jpegs.items()},
    ).json()["file_upload_ids"]


def _urls(entries: list[dict]) -> dict[str, str]:
    """By our own name, before which the server puts a random prefix."""
    return {e["file"].rpartition("/")[2].partition("-")[2]: f"/data/{e['file']}" for e in entries}


def _batches(items: Sequence, size: int) -> Iterator[Sequence]:
    return (items[start : start + size] for start in range(0, len(items), size))
