import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

import curate
from curate.review.link import open_link
from labelstudio.forms import LAYOUT, Question, label_config
from labelstudio.projects import KEY
from tests.support.annotators import (
    choices,
    grid,
    key_of,
    labels,
    name_of,
    one_face,
    project_of,
    shown_in,
    uploads_of,
)
from tests.support.database import dump, relabel, sql
from tests.support.proxy import path_proxy


def number(source):
    return int(Path(source).parent.name[1:])


def odd(source):
    return "yes" if number(source) % 2 else "no"


def even(source):
    return "no" if number(source) % 2 else "yes"


def test_repeated_pushes_send_each_face_once_and_repeated_pulls_change_nothing(corpus, annotator):
    batches = [curate.push(corpus, "old", limit=20) for _ in range(3)]
    assert [[batch.faces for batch in sent] for sent in batches] == [[20], [10], []]
    (batch,) = batches[0]
    shown = [
        source for task in annotator.tasks(batch) for source in shown_in(corpus, task).values()
    ]
    assert sorted(shown) == sorted(labels(corpus))
    assert not any(task["predictions"] for task in annotator.tasks(batch))

    annotator.answer(corpus, batch, odd)
    assert curate.pull(corpus).changed == 30
    assert labels(corpus) == {source: odd(source) == "yes" for source in shown}
    before = dump(corpus)
    assert curate.pull(corpus).changed == 0
    assert dump(corpus) == before
    assert curate.push(corpus, "old") == []
    status = curate.review_status(corpus)
    assert (status.queries[0].precision, status.attributes["old"].answered) == (0.5, 30)


KILLED_PUSH = """
import os, curate, labelstudio.push as push
push._TASKS_AN_IMPORT = push._FILES_A_REQUEST = 5
batches, left = push._batches, [int(os.environ["STEPS"])]
def dying(items, size):
    for batch in batches(items, size):
        yield batch
        left[0] -= 1
        if not left[0]:
            os.kill(os.getpid(), 9)
push._batches = dying
curate.push(curate.Workspace(), "old", limit=15, form="face")
"""


@pytest.mark.parametrize("steps", [1, 4, 6], ids=["uploading", "importing", "at the end"])
def test_a_killed_push_is_finished_without_a_duplicate(corpus, annotator, monkeypatch, steps):
    monkeypatch.setenv("STEPS", str(steps))
    assert subprocess.run([sys.executable, "-c", KILLED_PUSH]).returncode == -9
    (batch,) = curate.push(corpus, "old", limit=15, form="face")
    shown = [shown_in(corpus, task)[0] for task in annotator.tasks(batch)]
    assert batch.resumed
    assert len(shown) == len(set(shown)) == 15


def test_each_kind_of_submission_comes_out_right(corpus, annotator):
    (batch,) = curate.push(corpus, "old", limit=8, form="face")
    tasks = annotator.tasks(batch)
    skipped, drafted, edited, deleted, invalid, twice, unsure, replaced = tasks
    annotator.submit(skipped, one_face("no"), was_cancelled=True)
    annotator.call("POST", f"/api/tasks/{drafted['id']}/drafts", json={"result": one_face("no")})
    to_edit, to_delete = (annotator.submit(task, one_face("no")) for task in (edited, deleted))
    annotator.submit(invalid, one_face("banana"))
    annotator.submit(twice, one_face("yes"))
    annotator.submit(twice, one_face("no"))
    annotator.submit(unsure, one_face("unsure"))

    def values():
        return [labels(corpus)[shown_in(corpus, task)[0]] for task in tasks]

    pulled = curate.pull(corpus)
    assert (pulled.skipped, pulled.invalid) == (1, 1)
    assert values() == [True, True, False, False, True, False, None, True]

    annotator.call(
        "PATCH", f"/api/annotations/{to_edit['id']}/", json={"result": one_face("unsure")}
    )
    annotator.call("DELETE", f"/api/annotations/{to_delete['id']}/")
    assert curate.pull(corpus).withdrawn == 1
    annotator.call("DELETE", f"/api/tasks/{replaced['id']}/")
    (other,) = curate.push(corpus, "eyeglasses", limit=1, form="face")
    (successor,) = annotator.tasks(other)
    assert successor["id"] == replaced["id"]
    annotator.submit(successor, one_face("no"))
    curate.pull(corpus)
    assert values() == [True, True, None, True, True, False, None, True]
    assert labels(corpus, "eyeglasses")[shown_in(corpus, successor)[0]] is False
    # The deleted task's face, and the one with the invalid answer, can be asked about again.
    assert curate.push(corpus, "old")[0].faces == 30 - 8 + 2


def test_a_blank_grid_is_no_answer(corpus, annotator):
    (batch,) = curate.push(corpus, "old", limit=5)
    annotator.submit(annotator.tasks(batch)[0], [])
    annotator.submit(annotator.tasks(batch)[0], [choices("marks", "help", ["look-0"])])
    assert curate.pull(corpus).invalid == 2
    assert all(labels(corpus).values())


@pytest.mark.parametrize("whole_project", [True, False])
def test_answers_outlive_a_deletion_that_comes_before_the_pull(
    corpus, annotator, colleague, whole_project
):
    (batch,) = curate.push(corpus, "old", limit=4, form="face")
    answered, marked, withdrawn, _ = tasks = annotator.tasks(batch)
    sources = [shown_in(corpus, task)[0] for task in tasks]
    annotator.submit(answered, one_face("no"))
    annotator.submit(marked, one_face("remove"))
    mistake = annotator.submit(withdrawn, one_face("no"))
    annotator.call("DELETE", f"/api/annotations/{mistake['id']}/")
    paths = (
        [f"projects/{project_of(batch)}"] if whole_project else [f"tasks/{t['id']}" for t in tasks]
    )
    for path in paths:
        colleague.call("DELETE", f"/api/{path}/")
    pulled = curate.pull(corpus)
    assert (pulled.changed, [removal.source for removal in pulled.removals]) == (1, [sources[1]])
    assert [labels(corpus).get(source) for source in sources] == [False, None, True, True]
    assert curate.pull(corpus).changed == 0
    assert curate.push(corpus, "old")[0].faces == 30 - 2


def test_a_deleted_project_or_a_lost_server_erases_no_answer(corpus, annotator, cli):
    (batch,) = curate.push(corpus, "old", limit=4)
    annotator.answer(corpus, batch, odd)
    curate.pull(corpus)
    before = labels(corpus)
    annotator.call("DELETE", f"/api/projects/{project_of(batch)}/")
    curate.pull(corpus)
    corpus.label_studio.unlink()
    assert "curate review serve" in cli.error("review", "pull")
    assert labels(corpus) == before


def test_consensus_disputes_and_exclusion(corpus, annotator, colleague, newcomer, cli):
    careful, also_careful, contrary = annotator, colleague, newcomer
    (batch,) = curate.push(corpus, "old")
    careful.answer(corpus, batch, odd)
    contrary.answer(corpus, batch, even)
    curate.pull(corpus)
    assert set(labels(corpus).values()) == {None}
    (dispute,) = curate.push(corpus, "old", limit=4)
    assert (dispute.form, dispute.faces) == ("face", 4)

    also_careful.answer(corpus, batch, odd)
    curate.pull(corpus)
    truth = {source: odd(source) == "yes" for source in labels(corpus)}
    assert labels(corpus) == truth
    status = curate.review_status(corpus)
    assert [name for name, a in status.annotators.items() if a.stands_out] == [contrary.email]
    assert "disagrees with the rest" in cli("review", "status").stdout

    cli("review", "exclude", contrary.email.upper())
    assert curate.review_status(corpus).attributes["old"].alpha == 1
    for other in careful, also_careful:
        curate.exclude(corpus, other.email)
    assert all(labels(corpus).values())
    curate.exclude(corpus, careful.email, excluded=False)
    assert labels(corpus) == truth


def test_a_server_of_the_users_own_takes_a_personal_token(
    corpus, annotator, label_studio, monkeypatch
):
    corpus.label_studio.unlink()
    monkeypatch.setenv("LABEL_STUDIO_URL", f"{label_studio.url}/")
    monkeypatch.setenv(
        "LABEL_STUDIO_API_KEY", annotator.call("POST", "/api/token/")["token"] + "\n"
    )
    (batch,) = curate.push(corpus, "old", limit=2, form="face")
    first, second = annotator.tasks(batch)
    sources = [shown_in(corpus, task)[0] for task in (first, second)]
    (left,) = curate.forget(corpus, sources[:1]).left_behind
    assert label_studio.url in left
    assert left.endswith(first["data"]["image"][-29:])
    assert [key_of(task) for task in annotator.tasks(batch)] == [key_of(second)]
    monkeypatch.delenv("LABEL_STUDIO_URL")
    assert key_of(second) in curate.forget(corpus, sources[1:]).left_behind[0]


@pytest.mark.parametrize(
    "token",
    ["0123456789abcdef" * 2, "eyJhbGciOiJIUzI1NiJ9.eyJleHAiOjQxMDI0NDQ4MDB9.c2ln", "two\nlines"],
)
def test_no_error_shows_a_token_or_a_cookie(corpus, label_studio, cli, monkeypatch, token):
    corpus.label_studio.unlink()
    monkeypatch.setenv("LABEL_STUDIO_URL", label_studio.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    message = cli.error("review", "push", "old")
    assert "LABEL_STUDIO_API_KEY" in message
    assert not any(secret in message for secret in (token, "sessionid", "csrftoken"))


def test_sign_up_is_closed_without_the_invite(label_studio):
    with httpx.Client(base_url=label_studio.url, trust_env=False) as http:
        http.get("/user/signup/")
        form = {
            "email": "x@example.org",
            "password": "long enough 123",
            "csrfmiddlewaretoken": http.cookies["csrftoken"],
        }
        assert http.post("/user/signup/", data=form).status_code == 403


def test_with_a_model_the_least_certain_faces_go_first_and_a_share_is_drawn(trained, own_server):
    sql(trained, "DELETE FROM statements WHERE topic = 'label'")
    relabel(trained)
    curate.push(trained, "eyeglasses", limit=20)
    drawn = trained.db.scores.drawn("eyeglasses")
    tiles = sql(trained, "SELECT id, split FROM tiles JOIN images ON id = image_id")
    kinds = sorted((id_ in drawn, split) for id_, split in tiles)
    assert kinds == [(False, "train")] * 17 + [(True, "test")] * 3
    records = {r.id: r.source for r in curate.list_records(trained, "kept")}
    rows = sql(trained, "SELECT id, record_id FROM images WHERE split = 'train' AND kept_id = id")
    scores = curate.describe(trained, [records[record] for _, record in rows])
    doubt = sorted(range(len(rows)), key=lambda i: abs(scores[i].probabilities["eyeglasses"] - 0.5))
    assert {id_ for id_, _ in tiles if id_ not in drawn} <= {rows[i][0] for i in doubt[:34]}


def test_pictures_load_from_a_server_that_lies_under_a_path(
    corpus, annotator, label_studio, monkeypatch
):
    corpus.label_studio.unlink()
    with path_proxy(label_studio.url, "/studio") as origin:
        monkeypatch.setenv("LABEL_STUDIO_URL", f"{origin}/studio/")
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", label_studio.server.login.token)
        (faces,) = curate.push(corpus, "old", limit=1, form="face")
        (grids,) = curate.push(corpus, "old", limit=2)
        data = [task["data"] for batch in (faces, grids) for task in annotator.tasks(batch)]
        paths = set(re.findall(r"""["']([^"']+\.jpg)""", str(data)))
        assert len(paths) == 5
        assert {annotator.http.get(origin + path).content[:2] for path in paths} == {b"\xff\xd8"}
        assert grids.url.startswith(f"{origin}/studio/projects/")
        annotator.answer(corpus, grids, odd)
        assert curate.pull(corpus).changed == 2


def test_the_users_own_examples_are_shown_never_asked_about_and_erased(
    corpus, annotator, label_studio
):
    first, second = list(labels(corpus))[:2]
    curate.label(corpus, [first, second], "male", True)
    curate.label(corpus, first, "white", True)
    (batch,) = curate.push(corpus, "male", limit=14)
    name, tasks = name_of(corpus, first), annotator.tasks(batch)
    assert (batch.faces, curate.review_status(corpus).attributes["male"].waiting) == (14, 14)
    assert [name in str(task["data"]) for task in tasks] == [True, True]
    assert "example" not in str(annotator.tasks(curate.push(corpus, "white", limit=2)[0]))
    annotator.answer(corpus, batch, even)
    assert curate.pull(corpus).answers == 14

    assert curate.forget(corpus, [first]).left_behind == []
    assert name not in str([annotator.tasks(batch), uploads_of(label_studio, batch)])
    assert name_of(corpus, second) in str(annotator.tasks(batch))


def test_a_grid_of_24_that_version_0_1_sent_is_pulled_and_left_alone(corpus, annotator):
    images = sql(
        corpus, "SELECT images.id, source FROM images JOIN sources ON sources.id = record_id"
    )
    marks = [f"{mark}-{n}" for n in range(24) for mark in ("yes", "unsure", "remove")]
    with open_link(corpus) as link:
        tiles = dict(enumerate(image for image, _ in images[:24]))
        corpus.db.reviews.add_screen("k", "own", "grid", {"old": tiles})
        corpus.db.reviews.open_planned("own", ["old"])
        question = Question("old", "", "", {})
        config = label_config("grid", f"curate-{link.owner}-old-grid", [question])
        config = config.replace(LAYOUT, "")
        project = link.connection.sdk.projects.create(title="Old (grid)", label_config=config)
        data = {"tiles": [{"value": mark, "html": mark} for mark in marks]}
        task = {
            "id": link.connection.sdk.tasks.create(
                project=project.id, data=data, meta={KEY: "k"}
            ).id
        }
    annotation = annotator.submit(task, grid({23: "yes", 12: "unsure"}))
    assert curate.pull(corpus).changed == 24
    # The migration knows no annotation's id.
    sql(corpus, "UPDATE edits SET annotation = 0")
    annotator.edit(annotation, grid({23: "yes", 12: "unsure", 20: "yes", 13: "remove"}))
    pulled = curate.pull(corpus)
    assert (pulled.changed, [removal.source for removal in pulled.removals]) == (1, [images[13][1]])
    assert [labels(corpus)[images[n][1]] for n in (12, 19, 20, 23)] == [None, False, True, True]
    (batch,) = curate.push(corpus, "old")
    assert (batch.faces, project_of(batch) == project.id) == (6, False)
