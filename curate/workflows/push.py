"""Sending faces for review, so that no interruption sends one twice."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from curate.corpus.decisions import follow_settings
from curate.corpus.splits import place_faces
from curate.review.drawings import drawings
from curate.review.link import Link, open_link
from curate.review.pictures import jpeg_reader, picture_names
from curate.review.planning import plan_tasks
from curate.review.unpulled import has_unpulled_marks
from curate.workflows.pull import pull_marks
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from labelstudio.forms import EXAMPLE_POSITIONS, Form, Pictures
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
    """Send the most useful faces for review. A push that was interrupted is finished instead.

    Parameters
    ----------
    workspace : Workspace
    attribute : str, optional
        The default is every attribute.
    limit : int
        The most faces to send for each attribute.
    form : {"grid", "face"}
        Twelve faces a screen, or one. Disputes always go one a screen.
    overlap : float, optional
        The share of screens that two annotators get. The default is a fifth if the server has
        more than one account, and otherwise none.

    Returns
    -------
    list of Batch
        One for each project that got faces, with the address at which to label them.

    Examples
    --------
    >>> [batch.faces for batch in curate.push(workspace, "thick_eyebrows", limit=48)]
    [48]
    """
    names = [workspace.catalogue.resolve(attribute)] if attribute else list(workspace.catalogue)
    chosen_form = next((known for known in _FORMS if known == form), None)
    if chosen_form is None:
        raise CurateError(f"There is no form {form!r}. Choose grid or face.")
    if limit < 1 or not 0 <= (overlap or 0) <= 1:
        raise CurateError("The limit must be at least 1, and the overlap a fraction from 0 to 1.")
    workspace.require_corpus()
    if has_unpulled_marks(workspace):
        pull_marks(workspace)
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
                _add_examples(workspace, name)
            for kind in _FORMS:
                if sent := _send(workspace, link, name, kind, own, present):
                    project, counts = sent
                    share_work(link.connection, project, overlap if kind == chosen_form else 0)
                    url = labelling_url(link.connection, project)
                    batches.append(Batch(name, kind, *counts, name in unfinished, url))
        db.reviews.open_planned(link.server, names)
    return batches


def _add_examples(workspace: Workspace, name: str) -> None:
    """Show the user's own examples of a yes. Nobody is made to stand for an ethnicity."""
    if not workspace.catalogue[name].sensitive:
        examples = workspace.db.reviews.confirmed_examples(name, len(EXAMPLE_POSITIONS))
        workspace.db.reviews.add_examples(name, zip(EXAMPLE_POSITIONS, examples, strict=False))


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
    asked = [tile for tile in tiles if not tile["example"]]
    if not asked:
        return None
    numbers = {tile["key"]: tile["number"] for tile in asked}
    pictures: dict[str, dict[int, Pictures]] = defaultdict(dict)
    for tile in tiles:
        pictures[tile["key"]][tile["position"]] = picture_names(tile["sha256"], form)

    project = next((found for found in projects if found.form == form and found.current), None)
    project = project or create_project(link.connection, link.owner, name, form, drawings(name))
    words = workspace.catalogue.question(name), workspace.catalogue[name].definition
    push_screens(
        link.connection,
        project,
        [Screen(key, n, *words, pictures[key]) for key, n in numbers.items() if key not in present],
        jpeg_reader(workspace, {tile["sha256"]: tile["image_id"] for tile in tiles}),
        partial(workspace.progress, f"Sending {name}"),
    )
    return project, (len(numbers), len(asked), sum(tile["drawn"] for tile in asked))
