"""Sending faces for review, so that no interruption sends one twice."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np

from curate.corpus.decisions import follow_settings
from curate.corpus.screen import screen_earlier_faces
from curate.corpus.splits import place_faces
from curate.corpus.targets import Targets
from curate.review.choosing import Chosen, choose_disputes, choose_listed, choose_useful
from curate.review.disputes import disputes_of, not_to_ask
from curate.review.drawings import drawings
from curate.review.face_list import read_faces
from curate.review.link import Link, open_link
from curate.review.pictures import jpeg_reader, picture_names
from curate.review.planning import plan_screens
from curate.workflows.pull import pull_marks
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from labelstudio.forms import Form, Question
from labelstudio.projects import Purpose, create_project, list_tasks, project_url
from labelstudio.push import Screen, push_screens

DEFAULT_LIMIT = 240
_OVERLAP = 0.2
_FORMS: tuple[Form, ...] = ("grid", "face")


@dataclass(frozen=True)
class Batch:
    """What one project was asked about one attribute.

    `tasks` is the number of screens. `drawn` faces are held out, and will test the model. A
    `second_opinion` goes only to people who have not answered about the face.
    """

    attribute: str
    form: str
    tasks: int
    faces: int
    drawn: int
    resumed: bool
    url: str
    second_opinion: bool = False


class Pushed(list[Batch]):
    """The batches that were sent, and what was not.

    Attributes
    ----------
    left_out
        For each attribute, how many of the listed `faces` were not sent, by the reason.
    to_settle
        For each attribute, the number of disputes that no annotator is left to ask about.
    unreached
        Servers that hold earlier screens, and could not be pulled from.
    held
        The records that wait for the researcher's look.
    """

    def __init__(self) -> None:
        self.left_out: dict[str, dict[str, int]] = {}
        self.to_settle: dict[str, int] = {}
        self.unreached: list[str] = []
        self.held = 0


def push(
    workspace: Workspace,
    attribute: str | Iterable[str] | None = None,
    *,
    faces: Targets | None = None,
    disputes: bool = False,
    limit: int | None = None,
    form: str = "grid",
    overlap: float | None = None,
) -> Pushed:
    """Pull, then send the most useful faces for review. An interrupted push is finished instead.

    Parameters
    ----------
    workspace : Workspace
    attribute : str or an iterable of them, optional
        Several are asked of the same faces. The default is every attribute, each with its own.
    faces : str, Path or an iterable of them, optional
        Send only these: record ids, files, folders or URLs, or one file that lists them.
    disputes : bool
        Send only the faces whose label is in dispute.
    limit : int, optional
        The most faces to send for each attribute. The default is 240, or all `faces` or `disputes`.
    form : {"grid", "face"}
        Up to twelve faces and three attributes a screen, or one of each, as disputes always have.
    overlap : float, optional
        The share of these screens that two annotators get. The default is a fifth if the server
        has more than one account, and otherwise none.

    Returns
    -------
    Pushed
        A list with a Batch for each attribute and project, and the address at which to label it.

    Examples
    --------
    >>> [batch.faces for batch in curate.push(workspace, "thick_eyebrows", limit=12)]
    [12]
    >>> [batch.tasks for batch in curate.push(workspace, ["old", "eyeglasses"], limit=12)]
    [1, 1]
    """
    catalogue = workspace.catalogue
    given = set(
        map(catalogue.resolve, [attribute] if isinstance(attribute, str) else attribute or ())
    )
    # In the catalogue's order, so that the same attributes always go to the same project.
    names = [name for name in catalogue if name in given or not given]
    chosen_form = next((known for known in _FORMS if known == form), None)
    if chosen_form is None:
        raise CurateError(f"There is no form {form!r}. Choose grid or face.")
    if (limit is not None and limit < 1) or not 0 <= (overlap or 0) <= 1:
        raise CurateError("The limit must be at least 1, and the overlap a fraction from 0 to 1.")
    workspace.require_corpus()
    reviews, pushed = workspace.db.reviews, Pushed()
    with open_link(workspace) as link:
        follow_settings(workspace)
        screen_earlier_faces(workspace)  # Before the pull, which takes held faces off screens.
        pushed.unreached = pull_marks(workspace, link)
        pushed.held = workspace.db.records.count("held")
        listed = None if faces is None else read_faces(workspace, faces)
        placements = place_faces(workspace)
        if overlap is None:
            overlap = _OVERLAP if len(link.connection.people()) > 1 else 0

        def choose(some: list[str], random: np.random.Generator) -> Chosen:
            if disputes:
                return choose_disputes(workspace, some, limit, listed)
            if listed:
                return choose_listed(workspace, some, limit, listed)
            return choose_useful(workspace, some, limit or DEFAULT_LIMIT, placements, random)

        # Screens stay planned until the whole command is through, so that a rerun knows its work.
        unfinished = _planned(workspace, names)
        new = [name for name in names if not any(name in _names(each) for each in unfinished)]
        for some in filter(None, [new] if given or listed else [[name] for name in new]):
            random = np.random.default_rng([reviews.count_tasks(some[0]), *"+".join(some).encode()])
            chosen = choose(some, random)
            plan_screens(workspace, link.server, chosen, chosen_form, overlap, random)
            pushed.left_out |= chosen.left_out
        planned = _planned(workspace, names)
        for purpose in planned:
            pushed += _send(workspace, link, purpose, resumed=purpose in unfinished)
        reviews.open_planned(link.server, [purpose.topic for purpose in planned])
    pushed.to_settle = {n: len(own) for n in names if (own := disputes_of(workspace, n).to_settle)}
    return pushed


def _planned(workspace: Workspace, names: list[str]) -> list[Purpose]:
    purposes = (Purpose(*row) for row in workspace.db.reviews.planned())
    return [purpose for purpose in purposes if {*_names(purpose)} & {*names}]


def _names(purpose: Purpose) -> list[str]:
    return purpose.topic.split("+")


def _send(workspace: Workspace, link: Link, purpose: Purpose, resumed: bool) -> list[Batch]:
    db, catalogue, names = workspace.db, workspace.catalogue, _names(purpose)
    tiles = db.reviews.planned_tiles(purpose.topic, purpose.form, purpose.second_opinion)
    asked = [tile for tile in tiles if not tile["example"]]
    if not asked:
        return []
    barred = {}
    if purpose.second_opinion:
        barred = not_to_ask(workspace, purpose.topic, [tile["kept_id"] for tile in asked])
    screens = []
    for key, (first, *others) in groupby(tiles, lambda tile: tile["screen_key"]):
        own = [first, *others]
        if not all(tile["example"] for tile in own):
            pictures = {t["position"]: picture_names(t["sha256"], purpose.form) for t in own}
            people = first["answers_wanted"], barred.get(first["kept_id"], ())
            screens.append(Screen(key, first["number"], pictures, *people))
    questions = [
        Question(n.replace("_", " "), catalogue.question(n), catalogue[n].definition, drawings(n))
        for n in map(catalogue.resolve, names)
    ]
    projects = [found for found in link.projects() if found.purpose.topic == purpose.topic]
    present = {t.key for found in projects if resumed for t in list_tasks(link.connection, found)}
    project = next((p for p in projects if p.purpose == purpose and p.current), None)
    project = project or create_project(link.connection, link.owner, purpose, questions)
    push_screens(
        link.connection,
        project,
        questions,
        screens,
        present,
        jpeg_reader(workspace, {tile["sha256"]: tile["image_id"] for tile in tiles}),
        partial(workspace.progress, f"Sending {', '.join(names)}"),
    )
    url, batches = project_url(link.connection, project), []
    for name in names:
        own = [tile for tile in asked if tile["attribute"] == name]
        drawn = db.scores.drawn(name).keys() & {tile["kept_id"] for tile in own}
        counts = len({tile["screen_key"] for tile in own}), len(own), len(drawn)
        batches.append(Batch(name, purpose.form, *counts, resumed, url, purpose.second_opinion))
    return batches
