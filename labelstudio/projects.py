"""Our projects on a server, and the tasks in them.

Projects are known by a marker in their form and tasks by a key in their metadata, since titles
can be edited and Label Studio gives a deleted task's id to the next.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from labelstudio.client import ONCE, Connection
from labelstudio.forms import GRID_SIZE, LAYOUT, PREVIEWS, Form, label_config, without_faces

KEY = "curate_key"
_LONGEST_TITLE = 50
# The server applies this list to each task, and again to each of its annotations.
_FIELDS = (
    "id,meta,annotations,result,was_cancelled,completed_by,updated_by,lead_time,created_at,"
    "updated_at"
)
# The columns of Label Studio's own that the task list shows.
_LISTED = ("completed_at", "annotators")


@dataclass(frozen=True)
class Project:
    """One that is not `current` has an older version's form. It is still read, but not added to."""

    id: int
    title: str
    topic: str
    form: Form
    current: bool = True


@dataclass(frozen=True)
class RemoteTask:
    id: int
    key: str
    annotations: list[dict[str, Any]]


def find_projects(connection: Connection, owner: str) -> list[Project]:
    """The projects that were made for this owner, oldest first."""
    marker = re.compile(rf"curate-{owner}-(\w+)-(grid|face)")
    projects = []
    for project in connection.sdk.projects.list(include="id,title,label_config", page_size=100):
        if found := marker.search(project.label_config or ""):
            form: Form = "grid" if found[2] == "grid" else "face"
            current = LAYOUT in project.label_config
            projects.append(Project(project.id, project.title, found[1], form, current))
    return sorted(projects, key=lambda project: project.id)


def create_project(
    connection: Connection,
    owner: str,
    topic: str,
    form: Form,
    drawings: Mapping[str, str] | None = None,
) -> Project:
    suffix = f" (grids of {GRID_SIZE})" if form == "grid" else " (single faces)"
    title = topic.replace("_", " ").capitalize()[: _LONGEST_TITLE - len(suffix)] + suffix
    created = connection.sdk.projects.create(
        title=title,
        label_config=label_config(form, f"curate-{owner}-{topic}-{form}", drawings),
        show_collab_predictions=False,
        skip_queue="REQUEUE_FOR_ME",
        request_options=ONCE,
    )
    return Project(created.id, title, topic, form)


def arrange_task_list(connection: Connection, project: Project) -> None:
    """List each task by its number and faces, unless someone has arranged the list already."""
    params = {"project": project.id}
    if connection.request("GET", "/api/dm/views/", params=params).json():
        return
    pictures = list(PREVIEWS.values()) if project.form == "grid" else ["image"]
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


def share_work(connection: Connection, project: Project, overlap: float) -> None:
    """The queue hands each task to one annotator, and this share of them to two."""
    percent = round(100 * overlap)
    settings = {
        "maximum_annotations": 2 if percent else 1,
        "overlap_cohort_percentage": percent or 100,
    }
    connection.request("PATCH", f"/api/projects/{project.id}/", json=settings)


def labelling_url(connection: Connection, project: Project) -> str:
    return f"{connection.url}/projects/{project.id}/data?labeling=1"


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
                RemoteTask(task.id, task.meta[KEY], task.annotations or [])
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
    elif "tiles" in data:
        connection.request("PATCH", path, json={"data": data})
    else:  # Its only face is gone, so the queue must not hand it to a second annotator.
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
