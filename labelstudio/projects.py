"""Our projects on a server, and the tasks in them.

Projects are known by a marker in their form and tasks by a key in their metadata, since titles
can be edited and Label Studio gives a deleted task's id to the next.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from labelstudio.client import ONCE, Connection
from labelstudio.forms import Form, label_config, without_tiles

KEY = "curate_key"
_LONGEST_TITLE = 50
# The server applies this list to each task, and again to each of its annotations.
_FIELDS = "id,meta,annotations,result,was_cancelled,completed_by,lead_time,updated_at"


@dataclass(frozen=True)
class Project:
    id: int
    title: str
    topic: str
    form: Form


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
            projects.append(Project(project.id, project.title, found[1], form))
    return sorted(projects, key=lambda project: project.id)


def create_project(connection: Connection, owner: str, topic: str, form: Form) -> Project:
    suffix = " (grid)" if form == "grid" else " (one face)"
    title = topic.replace("_", " ").capitalize()[: _LONGEST_TITLE - len(suffix)] + suffix
    created = connection.sdk.projects.create(
        title=title,
        label_config=label_config(form, f"curate-{owner}-{topic}-{form}"),
        show_collab_predictions=False,
        skip_queue="REQUEUE_FOR_ME",
        request_options=ONCE,
    )
    return Project(created.id, title, topic, form)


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


def withdraw(connection: Connection, task: RemoteTask, positions: set[int]) -> None:
    """Take faces out of a task. The answers on its other faces stay."""
    path = f"/api/tasks/{task.id}/"
    if data := without_tiles(connection.request("GET", path).json()["data"], positions):
        connection.request("PATCH", path, json={"data": data})
    else:
        connection.request("DELETE", path)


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
