"""The teaching view, by keyboard alone in a real browser, and through its routes."""

import time

import pytest
from playwright.sync_api import expect

import curate
from tests.curate.browser.test_server import client
from tests.support.database import sql
from tests.support.faces import jpeg
from tests.support.providers import Hit, offer
from tests.support.visitors import visiting


def glasses(workspace):
    return {r.id: r.labels["eyeglasses"] for r in curate.list_records(workspace, "kept")}


def labels(workspace, name):
    records = curate.list_records(workspace)
    return {r.id: r.labels[name] for r in records if r.labels[name] is not None}


class Teacher:
    def __init__(self, visitor, truth):
        self.page, self.press, self.truth = visitor.page, visitor.press, truth

    def screen(self):
        """Each face's record id and the word under it, once there has been time to look."""
        self.page.wait_for_selector(".question")
        self.page.wait_for_load_state("networkidle")
        self.page.wait_for_timeout(600)
        return self.page.locator(".question").evaluate_all(
            "all => all.map(face => [face.id.split('-')[1], face.dataset.answer])"
        )

    def answer(self):
        shown = self.screen()
        tests = [id_ for id_, word in shown if not word]
        self.press(*("y" if self.truth[id_] else "n" for id_ in tests))
        for place, (id_, word) in enumerate(shown[len(tests) :]):
            if (word == "yes") != self.truth[id_]:
                self.press(str(place % 6 + 1))
            if place % 6 == 5:
                self.press("ArrowDown")
        return self.confirm(shown)

    def confirm(self, shown):
        # Enter does nothing until every picture has come.
        self.page.locator("#board img").evaluate_all("all => Promise.all(all.map(i => i.decode()))")
        with self.page.expect_response("**/screen*"):
            self.press("Enter")
        expect(self.page.locator(f"#question-{shown[-1][0]}")).to_have_count(0)
        return shown


def test_an_attribute_of_ones_own_goes_from_nothing_to_a_measured_model(trained, cli, tmp_path):
    truth = glasses(trained)
    with visiting(trained, cli, tmp_path / "teach.png") as visitor:
        page, teacher = visitor.open().page, Teacher(visitor, truth)
        visitor.press("]")
        expect(page.locator("#board")).to_be_focused()
        visitor.press("o")
        expect(page.get_by_label("Name", exact=True)).to_be_focused()
        for text, key in ("Frames", "Tab"), ('A "rim" <b>around</b> the eyes.', "Enter"):
            page.keyboard.type(text)
            visitor.press(key)
        expect(page.locator("#lesson")).to_contain_text('A "rim" <b>around</b> the eyes.')
        expect(page.locator("#advice")).to_contain_text("Give it examples")
        assert {word for _, word in teacher.screen()} == {"no"}
        assert labels(trained, "frames") == {}

        first = teacher.answer()
        assert labels(trained, "frames") == {id_: truth[id_] for id_, _ in first}
        assert [word for _, word in teacher.screen()].count("") == 6
        visitor.press("Enter")
        visitor.hears("Answer the 6 test faces first")

        visitor.press("z")
        visitor.hears("Undone: frames is yes on")
        assert labels(trained, "frames") == {}
        assert teacher.screen() == [[id_, "yes" if truth[id_] else "no"] for id_, _ in first]
        teacher.confirm(first)
        for _ in range(2):
            teacher.answer()

        visitor.press("m")
        expect(page.locator(".question:not(.test)")).to_have_count(0)
        teacher.answer()
        expect(page.locator("#figures")).to_contain_text("95% interval")
        visitor.press("t")
        visitor.hears("kept as run 2")
        own = curate.status(trained).readiness["frames"]
        assert own.balanced_accuracy > 0.7
        expect(page.locator("#kept")).to_contain_text(f"Kept model: {own.stage}")
    assert labels(trained, "frames").items() <= truth.items()
    assert sum(step.command == "label" and not step.undone for step in curate.history(trained)) == 4


def test_crawled_faces_count_as_seen_once_their_screen_is_confirmed(workspace, host, cli, tmp_path):
    offer(host, [Hit(host.put(f"/{n}.jpg", jpeg(n)), f"Crawled {n}") for n in range(1, 9)])
    curate.crawl(workspace, curate.plan_crawl(workspace, "glasses", providers=["openverse"]))
    with visiting(workspace, cli, tmp_path / "crawled.png") as visitor:
        visitor.page.goto(f"{visitor.url}#view=teach&label=eyeglasses")
        teacher = Teacher(visitor, {})
        shown = teacher.screen()
        expect(visitor.page.locator("#loupe")).to_contain_text("Crawled")
        visitor.press("e")
        visitor.hears("Excluded")
        assert workspace.db.releases.seen() - {None} == set()
        visitor.press("ArrowRight", "u")
        teacher.confirm(shown)
    answered = {r.id: r for r in curate.list_records(workspace, origin="correction")}
    assert set(answered) == {id_ for id_, _ in shown[1:]}
    assert answered[shown[1][0]].labels.get("eyeglasses") is None
    assert len(workspace.db.releases.seen() - {None}) == len(shown) - 1


@pytest.fixture
def http(trained):
    with curate.browse(trained) as browsing, client(browsing.url) as opened:
        yield opened


def screen(http, name, kind="learn"):
    while http.get(f"/api/lessons/{name}").json()["running"]:
        time.sleep(0.05)
    return http.post(f"/api/lessons/{name}/screen", json={"kind": kind}).raise_for_status().json()


def test_a_slip_is_raised_until_it_is_confirmed(trained, http):
    bare = [id_ for id_, has in glasses(trained).items() if not has]
    scores = dict(
        sql(
            trained,
            "SELECT record_id, score FROM predictions JOIN images ON id = image_id "
            "WHERE attribute = 'eyeglasses'",
        )
    )
    slip = min(bare, key=scores.get)

    def raised():
        faces = screen(http, "eyeglasses", "check")["faces"]
        errors = http.get(
            "/api/ids", params={**http.params, "view": "errors", "attribute": "eyeglasses"}
        )
        audited = [suspect.id for suspect in curate.audit(trained).suspects]
        return [slip in ids for ids in ([face["id"] for face in faces], errors.json(), audited)]

    assert raised() == [False] * 3
    curate.label(trained, slip, "eyeglasses", True)
    assert raised() == [True] * 3
    curate.train_attributes(trained)
    assert raised() == [True] * 3
    confirmed = http.post("/api/lessons/eyeglasses/answers", json={"answers": {slip: True}})
    curate.train_attributes(trained)
    assert raised() == [False] * 3
    curate.undo(trained, confirmed.json()["step"])
    assert raised() == [True] * 3


def test_a_face_that_leaves_the_corpus_leaves_the_lesson(trained, http):
    gone, erased, stays = (face["id"] for face in screen(http, "thick_eyebrows")["faces"][:3])
    curate.exclude_faces(trained, [gone])
    curate.forget(trained, [erased])
    answers = dict.fromkeys((gone, erased, stays), True)
    reply = http.post("/api/lessons/thick_eyebrows/answers", json={"answers": answers}).json()
    assert (reply["ids"], set(reply["skipped"])) == ([stays], {gone, erased})
    asked = set()
    while faces := screen(http, "thick_eyebrows")["faces"]:
        answers = {face["id"]: place % 2 == 0 for place, face in enumerate(faces)}
        assert not asked & set(answers)
        asked |= set(answers)
        http.post("/api/lessons/thick_eyebrows/answers", json={"answers": answers})
    assert asked == set(glasses(trained)) - {stays}


def test_no_face_of_the_validation_split_is_taught_or_tested(trained, http):
    odd = "SELECT image_id FROM sources WHERE subject % 2"
    sql(trained, f"UPDATE images SET split = 'val' WHERE split = 'train' AND id IN ({odd})")
    val = {id_ for (id_,) in sql(trained, "SELECT record_id FROM images WHERE split = 'val'")}
    shown = {face["id"] for face in screen(http, "thick_eyebrows")["faces"]}
    assert len(shown) > 10 < len(val)
    assert not shown & val


def test_status_expects_the_gain_that_the_view_does(trained, http, monkeypatch):
    monkeypatch.setattr("curate.classifiers.fitting.FEWEST_TO_LEVEL", 20)
    answers = dict(list(glasses(trained).items())[::2])
    http.post("/api/lessons/narrow_eyes/answers", json={"answers": answers})
    gains = []
    monkeypatch.setattr("curate.classifiers.lesson.verdict", lambda *given: gains.append(given[2]))
    screen(http, "narrow_eyes")
    kept = curate.train_attributes(trained).attributes["narrow_eyes"].expected_gain
    assert 0 < kept == pytest.approx(gains[0], rel=0.5)


def test_a_sensitive_attribute_is_never_guessed(trained, http, cli):
    for path in "", "/screen":
        assert "sensitive" in http.post(f"/api/lessons/white{path}", json={}).text
    assert "white" not in http.get("/api/corpus").json()["teachable"]
    assert "sensitive" in cli.error("browse", "--teach", "white")


@pytest.mark.parametrize(
    ("name", "definition", "cause"),
    [
        ("Glasses", "Any.", "eyeglasses already"),
        ("age", "Any.", "another name"),
        ("眉毛", "Any.", "another name"),
        ("", "Any.", "another name"),
        ("teenager", "Any.", "adults"),
        ("hooded", " \n", "what counts as a yes"),
    ],
)
def test_a_definition_that_will_not_do_changes_nothing(trained, http, name, definition, cause):
    before = trained.settings_file.read_bytes()
    assert cause in http.post("/api/attributes", json={"name": name, "definition": definition}).text
    assert trained.settings_file.read_bytes() == before


def test_a_definition_stays_text(trained, http):
    text = 'Sourcils épais 🙂 \\ """ [quality]'
    http.post(
        "/api/attributes", json={"name": "Own", "definition": f"{text}\n\x7f", "region": "brows"}
    )
    assert (trained.catalogue["own"].definition, trained.catalogue["own"].region) == (text, "brows")


def test_no_more_screens_are_promised_once_every_face_has_an_answer(trained, cli, tmp_path):
    with visiting(trained, cli, tmp_path / "taught.png") as visitor:
        page = visitor.open().page
        visitor.press("]")
        page.select_option("#taught", "eyeglasses")
        expect(page.locator("#board")).to_contain_text("Every face has an answer")
        expect(page.locator("#advice")).to_contain_text("No face is left to learn from")
        expect(page.locator("#advice")).not_to_contain_text("More screens")
        expect(page.locator("#advice")).not_to_contain_text(": M")
