"""Simulated annotators, who use a real Label Studio through its own HTTP routes."""

import re
import secrets

import httpx

import curate
from curate.review.link import upload_name
from labelstudio.forms import place_of
from labelstudio.projects import KEY
from tests.support.database import sql


class Annotator:
    """A new account, made with the invite link."""

    def __init__(self, serving, email=None):
        self.email = email or f"a{secrets.token_hex(4)}@example.org"
        self.password = secrets.token_hex(8)
        self.http = httpx.Client(base_url=serving.url, trust_env=False, timeout=60)
        self.http.get(serving.invite)
        form = {"email": self.email, "password": self.password, "csrfmiddlewaretoken": self._csrf()}
        assert self.http.post(
            serving.invite, data=form | {"how_find_us": "Search engine"}
        ).is_redirect

    def call(self, method, path, **options):
        response = self.http.request(method, path, headers={"X-CSRFToken": self._csrf()}, **options)
        return (
            response.raise_for_status().json() if response.content else response.raise_for_status()
        )

    def tasks(self, batch):
        params = {"project": project_of(batch), "fields": "all", "page_size": 1000}
        return self.call("GET", "/api/tasks/", params=params)["tasks"]

    def submit(self, task, result, **more):
        body = {"result": result, "lead_time": 48.0} | more
        return self.call("POST", f"/api/tasks/{task['id']}/annotations/", json=body)

    def edit(self, annotation, result, **more):
        body = {"result": result} | more
        return self.call("PATCH", f"/api/annotations/{annotation['id']}/", json=body)

    def next_task(self, batch):
        """What "Label All Tasks" would show, or None."""
        response = self.http.get(f"/api/projects/{project_of(batch)}/next/")
        return None if response.status_code == 404 else response.raise_for_status().json()

    def answer(self, workspace, batch, truth):
        """Answer every task, where `truth` maps a record's source to an answer."""
        for task in self.tasks(batch):
            answers = {place: truth(source) for place, source in shown_in(workspace, task).items()}
            self.submit(task, grid(answers) if "tiles" in task["data"] else one_face(answers[0]))

    def _csrf(self):
        return self.http.cookies["csrftoken"]


def project_of(batch):
    return int(re.search(r"/projects/(\d+)", batch.url)[1])


def uploads_of(serving, batch):
    """The names of the files that the server holds for a project, without their random prefix."""
    folder = serving.server.folder / f"media/upload/{project_of(batch)}"
    return [path.name.partition("-")[2] for path in folder.iterdir()]


def name_of(workspace, source):
    """What every upload of this source's face has in its name."""
    query = "SELECT sha256 FROM images JOIN sources ON image_id = images.id WHERE source = ?"
    return upload_name(sql(workspace, query, (source,))[0][0])


def labels(workspace, attribute="old"):
    """The label of each kept face, by its source."""
    return {r.source: r.labels.get(attribute) for r in curate.list_records(workspace, "kept")}


def key_of(task):
    return task["meta"][KEY]


def shown_in(workspace, task):
    """The source at each position, going by the picture that the task really shows."""
    rows = sql(
        workspace, "SELECT sha256, source FROM images JOIN sources ON sources.id = record_id"
    )
    sources = {upload_name(sha256): source for sha256, source in rows}
    data = task["data"]
    if "image" in data:
        return {0: sources[re.search(r"face-\w+\.jpg", data["image"])[0]]}
    faces = {face["value"]: re.search(r"face-\w+\.jpg", face["html"]) for face in data["faces"]}
    positions = (int(t["value"][4:]) for t in data["tiles"] if t["value"].startswith("yes-"))
    return {position: sources[faces[f"look-{place_of(position)}"][0]] for position in positions}


def choices(name, to_name, values):
    return {"from_name": name, "to_name": to_name, "type": "choices", "value": {"choices": values}}


def grid(answers):
    marks = [f"{answer}-{place}" for place, answer in answers.items() if answer != "no"]
    seen = choices("seen", "help", ["I looked at every face"])
    return [choices("marks", "help", marks)] if marks else [seen]


def one_face(answer):
    return [choices("answer", "face", [answer])]
