"""Reading what the annotators answered."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from labelstudio.client import Connection
from labelstudio.forms import Answer, Form, is_finished, read_result
from labelstudio.projects import Project, list_tasks

# An annotation as the server describes it, at the time of one save.
Save = Mapping[str, Any]
# The two times of a new annotation are taken microseconds apart.
_SAME_SAVE = timedelta(milliseconds=20)


@dataclass(frozen=True)
class Submission:
    """One press of Submit or Update. `time` is in UTC, and sorts as text."""

    author: str
    answers: dict[int, Answer]
    seconds: float | None
    time: str


@dataclass(frozen=True)
class Annotation:
    """A screen as one person first answered it, and as anyone edited it since, oldest first.

    `skips` hold only the faces that were marked for removal on a screen that was then skipped.
    It `is_skipped` until its creator cancels the skip, which brings the marks back on the screen.
    """

    id: int
    creator: str
    submissions: list[Submission]
    skips: list[Submission] = field(default_factory=list)
    is_skipped: bool = False


class Progress(NamedTuple):
    """How many people are to answer a task, and how many have, of those whom it was meant for."""

    wanted: int
    given: int


@dataclass
class Harvest:
    """The annotations of each task, by its key. Drafts are never read."""

    tasks: dict[str, list[Annotation]] = field(default_factory=dict)
    # The tasks that have been answered, even where the answer is of no use.
    closed: set[str] = field(default_factory=set)
    # The tasks that are no longer on the server, and were read from its record of saves.
    deleted: set[str] = field(default_factory=set)
    progress: dict[str, Progress] = field(default_factory=dict)
    # Every account but the one that we use, which is the researcher's.
    team: list[str] = field(default_factory=list)
    skipped: int = 0
    invalid: int = 0


def pull_annotations(
    connection: Connection,
    projects: list[Project],
    sent: Mapping[str, Form],
    earlier: Iterable[Save] = (),
) -> Harvest:
    """Read every task. `sent` gives the form of each task that was ever made, by its key.

    `earlier` are the saves that our own server recorded; others keep none. From them come the
    answers of tasks that have since been deleted, which any annotator is able to do.
    """
    people = connection.people()
    team = {user for user, email in people.items() if email != connection.account}
    harvest = Harvest(team=[people[user] for user in team])
    recorded: dict[str, dict[int, list[Save]]] = defaultdict(lambda: defaultdict(list))
    withdrawn = set()
    for save in earlier:
        if save.get("deleted"):
            withdrawn.add(save["id"])
        else:
            recorded[save["key"]][save["id"]].append(save)

    def read(key: str, form: Form, standing: Mapping[int, list[Save]]) -> list[Annotation]:
        # Taking a skip back deletes its annotation, which must not withdraw earlier answers.
        skipped = {id_: saves for id_, saves in recorded[key].items() if saves[-1]["was_cancelled"]}
        return [
            _annotation(form, saves, people, stands=id_ in standing)
            for id_, saves in {**skipped, **standing}.items()
        ]

    for project in projects:
        form = project.purpose.form
        for task in list_tasks(connection, project):
            known = recorded[task.key]
            standing = {now["id"]: [*known.get(now["id"], ()), now] for now in task.annotations}
            answers = [now for now in task.annotations if not now["was_cancelled"]]
            skippers = [now["completed_by"] for now in task.annotations if now["was_cancelled"]]
            skips = sum(user not in task.not_for for user in skippers)
            harvest.skipped += skips
            harvest.invalid += sum(read_result(form, now["result"]) is None for now in answers)
            given = len({now["completed_by"] for now in answers} - {*task.not_for})
            # A second opinion that everyone has skipped is as good as a "can't tell".
            if project.purpose.second_opinion and skips and team <= {*skippers}:
                given = 1
            if answers or given:
                harvest.closed.add(task.key)
            harvest.progress[task.key] = Progress(task.overlap, given)
            harvest.tasks.setdefault(task.key, []).extend(read(task.key, form, standing))
    for key in (recorded.keys() & sent.keys()) - harvest.tasks.keys():
        standing = {id_: saves for id_, saves in recorded[key].items() if id_ not in withdrawn}
        if _is_answered(found := read(key, sent[key], standing)):
            harvest.tasks[key] = found
            harvest.deleted.add(key)
    harvest.closed |= {key for key, found in harvest.tasks.items() if _is_answered(found)}
    return harvest


def _is_answered(annotations: list[Annotation]) -> bool:
    return any(annotation.submissions for annotation in annotations)


def _annotation(
    form: Form, saves: list[Save], people: Mapping[int, str], stands: bool
) -> Annotation:
    def name(user: int) -> str:
        return people.get(user) or f"user {user}"

    def submission(save: Save, user: int, time: str) -> list[Submission]:
        answers = read_result(form, save["result"])
        return [Submission(name(user), answers, save["lead_time"], _stamp(time))] if answers else []

    first, submissions = saves[0], []
    creator, created = first["completed_by"], first["created_at"]
    # A skip that is later than the annotation itself was pressed on a submitted screen, or else on
    # a skipped one. So its ticks count only if they say that the screen was finished.
    is_later = _time(first["updated_at"]) - _time(created) > _SAME_SAVE
    if first["was_cancelled"] and is_later and is_finished(form, first["result"]):
        submissions += submission(first, creator, created)
    for save in saves:
        if not save["was_cancelled"]:
            submissions += submission(save, save["updated_by"] or creator, save["updated_at"])
    submissions.sort(key=lambda entry: entry.time)
    submitted = {place for s in submissions for place, a in s.answers.items() if a == "remove"}
    skips = []
    for save in (save for save in saves if save["was_cancelled"]):
        ticked = (read_result(form, save["result"]) or {}).items()
        if places := {place for place, answer in ticked if answer == "remove"} - submitted:
            marks: dict[int, Answer] = dict.fromkeys(places, "remove")
            author = name(save["updated_by"] or creator)
            skips.append(Submission(author, marks, None, _stamp(save["updated_at"])))
    is_skipped = stands and saves[-1]["was_cancelled"]
    return Annotation(first["id"], name(creator), submissions, skips, is_skipped)


def _stamp(text: str) -> str:
    return f"{_time(text):%Y-%m-%dT%H:%M:%S.%fZ}"


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC)
