"""Sending faces for review, so that no interruption sends one twice."""

from dataclasses import dataclass
from functools import partial

from curate.corpus.decisions import follow_settings
from curate.corpus.splits import place_faces
from curate.review.link import Link, open_link, upload_name
from curate.review.planning import plan_tasks
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from labelstudio.forms import Form
from labelstudio.projects import Project, create_project, labelling_url, list_tasks, share_work
from labelstudio.push import Screen, push_screens

DEFAULT_LIMIT = 240
_OVERLAP = 0.2
_FORMS: tuple[Form, ...] = ("grid", "face")


@dataclass(frozen=True)
class Batch:
    """What went to one project. `drawn` faces are the random share, which will test the models."""

    attribute: str
    form: str
    tasks: int
    faces: int
    drawn: int
    resumed: bool
    url: str


def push(
    workspace: Workspace,
    attribute: str | None = None,
    *,
    limit: int = DEFAULT_LIMIT,
    form: str = "grid",
    overlap: float | None = None,
) -> list[Batch]:
    """Send the `limit` most useful faces for an attribute or, with none, for each.

    A push that was interrupted is finished instead. `overlap` is the share of tasks that two
    annotators get: by default a fifth, once the server has more than one account.
    """
    names = [workspace.catalogue.resolve(attribute)] if attribute else list(workspace.catalogue)
    chosen_form = next((known for known in _FORMS if known == form), None)
    if chosen_form is None:
        raise CurateError(f"There is no form {form!r}. Choose grid or face.")
    if limit < 1 or not 0 <= (overlap or 0) <= 1:
        raise CurateError("The limit must be at least 1, and the overlap a fraction from 0 to 1.")
    workspace.require_corpus()
    with open_link(workspace) as link:
        db = workspace.db
        follow_settings(workspace)
        placements, projects = place_faces(workspace), link.projects()
        if overlap is None:
            overlap = _OVERLAP if len(link.connection.people()) > 1 else 0
        # Tasks stay 'planned' until the whole command is through, so that a rerun knows its work.
        unfinished = db.reviews.planned_attributes()
        batches = []
        for name in names:
            own = [project for project in projects if project.topic == name]
            present = {task.key for project in own for task in list_tasks(link.connection, project)}
            db.reviews.note_deletions(link.server, present, [name])
            if name not in unfinished:
                plan_tasks(workspace, link.server, name, limit, chosen_form, placements)
            for kind in _FORMS:
                if sent := _send(workspace, link, name, kind, own, present):
                    project, counts = sent
                    share_work(link.connection, project, overlap if kind == chosen_form else 0)
                    url = labelling_url(link.connection, project)
                    batches.append(Batch(name, kind, *counts, name in unfinished, url))
        db.reviews.open_planned(link.server, names)
    return batches


def _send(
    workspace: Workspace,
    link: Link,
    name: str,
    form: Form,
    projects: list[Project],
    present: set[str],
) -> tuple[Project, tuple[int, int, int]] | None:
    """The project, and the numbers of tasks, faces and drawn faces; None if nothing is planned."""
    tiles = workspace.db.reviews.planned_tiles(name, form)
    if not tiles:
        return None
    pictures: dict[str, dict[int, str]] = {}
    for tile in tiles:
        pictures.setdefault(tile["key"], {})[tile["position"]] = upload_name(tile["sha256"])
    images = {upload_name(tile["sha256"]): tile["image_id"] for tile in tiles}

    def read_jpeg(file: str) -> bytes:
        return workspace.db.images.thumbnail(images[file]) or b""

    project = next((project for project in projects if project.form == form), None)
    project = project or create_project(link.connection, link.owner, name, form)
    words = workspace.catalogue.question(name), workspace.catalogue[name].definition
    screens = [Screen(key, *words, shown) for key, shown in pictures.items() if key not in present]
    push_screens(
        link.connection, project, screens, read_jpeg, partial(workspace.progress, f"Sending {name}")
    )
    return project, (len(pictures), len(tiles), sum(tile["drawn"] for tile in tiles))
