"""Reading what the annotators answered."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from labelstudio.client import Connection
from labelstudio.forms import Answer, read_result
from labelstudio.projects import Project, list_tasks


@dataclass(frozen=True)
class Submission:
    answers: dict[int, Answer]
    seconds: float | None
    time: str


@dataclass
class Harvest:
    """For each task's key, each annotator's latest valid submission. Drafts are never read."""

    tasks: dict[str, dict[str, Submission]] = field(default_factory=dict)
    # The tasks that the queue takes for answered, even where the answer is of no use.
    closed: set[str] = field(default_factory=set)
    skipped: int = 0
    invalid: int = 0


def pull_submissions(
    connection: Connection, projects: list[Project], people: Mapping[int, str]
) -> Harvest:
    harvest = Harvest()
    for project in projects:
        for task in list_tasks(connection, project):
            latest = harvest.tasks.setdefault(task.key, {})
            for annotation in sorted(task.annotations, key=lambda entry: entry["id"]):
                if annotation.get("was_cancelled"):  # A skip may carry ticks all the same.
                    harvest.skipped += 1
                    continue
                harvest.closed.add(task.key)
                if (answers := read_result(project.form, annotation.get("result"))) is None:
                    harvest.invalid += 1
                else:
                    author = annotation["completed_by"]
                    name = people.get(author) or f"user {author}"
                    new = Submission(answers, annotation.get("lead_time"), annotation["updated_at"])
                    if name not in latest or new.time >= latest[name].time:
                        latest[name] = new
    return harvest
