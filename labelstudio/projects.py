"""Our projects on a server, and the tasks in them.

Projects are known by a marker in their form and tasks by a key in their metadata, since titles
can be edited and Label Studio gives a deleted task's id to the next.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from labelstudio.client import ONCE, Connection
from labelstudio.forms import (
    LAYOUT,
    PREVIEWS,
    Form,
    Question,
    label_config,
    shows_a_face,
    without_faces,
)

KEY = "curate_key"
# In a task's metadata: the ids of the people whom the queue must not give it.
NOT_FOR = "curate_not_for"
_SHORTEST_TITLE, _LONGEST_TITLE = 3, 50
# The server applies this list to each task, and again to each of its annotations.
_FIELDS = (
    "id,meta,overlap,annotations,result,was_cancelled,completed_by,updated_by,lead_time,"
    "created_at,updated_at"
)
# The columns of Label Studio's own that the task list shows.
_LISTED = ("completed_at", "annotators")


@dataclass(frozen=True)
class Purpose:
    """What a project is for. Its `topic` is made of letters, digits, "_" and "+"."""

    topic: str
    form: Form
    second_opinion: bool = False


@dataclass(frozen=True)
class Project:
    """One that is not `current` has an older version's form. It is still read, but not added to."""

    id: int
    purpose: Purpose
    current: bool = True


@dataclass(frozen=True)
class RemoteTask:
    """`overlap` is how many people are to answer it."""

    id: int
    key: str
    annotations: list[dict[str, Any]]
    overlap: int
    not_for: list[int]


def find_projects(connection: Connection, owner: str) -> list[Project]:
    """The projects that were made for this owner, oldest first."""
    marker = re.compile(rf"curate-{owner}-([\w+]+)-(grid|face)(-again)?")
    projects = []
    for project in connection.sdk.projects.list(include="id,label_config", page_size=100):
        if found := marker.search(project.label_config or ""):
            purpose = Purpose(found[1], "grid" if found[2] == "grid" else "face", bool(found[3]))
            projects.append(Project(project.id, purpose, LAYOUT in project.label_config))
    return sorted(projects, key=lambda project: project.id)


def create_project(
    connection: Connection, owner: str, purpose: Purpose, questions: Sequence[Question]
) -> Project:
    kind = " (second opinions)" if purpose.second_opinion else " (one by one)"
    suffix = kind if purpose.form == "face" else ""
    names = ", ".join(question.name for question in questions).capitalize()
    marker = f"curate-{owner}-{purpose.topic}-{purpose.form}" + "-again" * purpose.second_opinion
    created = connection.sdk.projects.create(
        title=(names[: _LONGEST_TITLE - len(suffix)] + suffix).ljust(_SHORTEST_TITLE, "."),
        label_config=label_config(purpose.form, marker, questions),
        show_collab_predictions=False,
        # A blank screen cannot be submitted. A `required` choice would do that too, but with a
        # warning that no key closes, and that stays over the next screen.
        enable_empty_annotation=False,
        # Whoever is not to get a second opinion's task has a skip on it from the start.
        skip_queue="REQUEUE_FOR_OTHERS" if purpose.second_opinion else "REQUEUE_FOR_ME",
        request_options=ONCE,
    )
    return Project(created.id, purpose)


def arrange_task_list(connection: Connection, project: Project) -> None:
    """List each task by its number and faces, unless someone has arranged the list already."""
    params = {"project": project.id}
    if connection.request("GET", "/api/dm/views/", params=params).json():
        return
    pictures = list(PREVIEWS.values()) if project.purpose.form == "grid" else ["image"]
    hidden: dict[str, list[str]] = {"explore": [], "labeling": []}
    for column in connection.request("GET", "/api/dm/columns/", params=params).json()["columns"]:
        name = column["id"]
        path = ".".join(filter(None, (column.get("parent"), name)))
        if name not in ("data", "screen"):
            hidden["labeling"].append(f"tasks:{path}")
            if name not in (*pictures, *_LISTED):
                hidden["explore"].append(f"tasks:{path}")
    view = {
        "title": "Screens",
        "type": "list",
        "target": "tasks",
        "hiddenColumns": hidden,
        "columnsDisplayType": {f"tasks:data.{name}": "Image" for name in pictures},
    }
    connection.request("POST", "/api/dm/views/", json=params | {"data": view})


def ask_of(connection: Connection, task: RemoteTask, people: int) -> None:
    """Have the queue hand a task to this many people.

    The project's own setting would do it too, but shares out all its earlier tasks anew.
    """
    answered = {each["completed_by"] for each in task.annotations if not each["was_cancelled"]}
    change = {"overlap": people, "is_labeled": len(answered) >= people}
    connection.request("PATCH", f"/api/tasks/{task.id}/", json=change)


def project_url(connection: Connection, project: Project) -> str:
    """The page with "Label All Tasks". A link past that button gives everyone the same screen."""
    return f"{connection.url}/projects/{project.id}/data"


def list_tasks(connection: Connection, project: Project) -> list[RemoteTask]:
    """Every task of ours. A deletion while we page hides another, so we read until none did."""
    while True:
        before = _task_count(connection, project)
        tasks = {
            task.id: task
            for task in connection.sdk.tasks.list(
                project=project.id, page_size=1000, include=_FIELDS
            )
        }
        if before == len(tasks) or before == _task_count(connection, project):
            return [
                RemoteTask(
                    task.id,
                    task.meta[KEY],
                    task.annotations or [],
                    task.overlap or 1,
                    task.meta.get(NOT_FOR) or [],
                )
                for task in tasks.values()
                if isinstance(task.meta, dict) and isinstance(task.meta.get(KEY), str)
            ]


def withdraw(
    connection: Connection, task: RemoteTask, positions: Collection[int], marked: Collection[int]
) -> None:
    """Take faces out of a task. The answers on its other faces stay.

    At the `marked` positions someone pressed "remove", and can still take that back.
    """
    path = f"/api/tasks/{task.id}/"
    data = without_faces(connection.request("GET", path).json()["data"], positions, marked)
    if data is None:
        connection.request("DELETE", path)
    elif shows_a_face(data):
        connection.request("PATCH", path, json={"data": data})
    else:  # Its last face is gone, so the queue must not hand it to a second annotator.
        connection.request("PATCH", path, json={"data": data, "overlap": 1, "is_labeled": True})


def uploads(
    connection: Connection, project: Project, ids: Iterable[int] | None = None
) -> list[Any]:
    params = {"all": "true"} if ids is None else {"ids": str(list(ids))}
    return connection.request(
        "GET", f"/api/projects/{project.id}/file-uploads", params=params
    ).json()


def delete_upload_records(connection: Connection, project: Project, names: tuple[str, ...]) -> None:
    if ids := [
        entry["id"] for entry in uploads(connection, project) if entry["file"].endswith(names)
    ]:
        path = f"/api/projects/{project.id}/file-uploads"
        connection.request("DELETE", path, json={"file_upload_ids": ids})


def _task_count(connection: Connection, project: Project) -> int:
    params = {"project": project.id, "page_size": 1, "include": "id"}
    return connection.request("GET", "/api/tasks/", params=params).json()["total"]
