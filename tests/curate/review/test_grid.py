"""The forms, in real browsers."""

import time
from itertools import combinations

import pytest

import curate
from tests.support.annotators import choices, grid, labels, shown_in
from tests.support.browsers import PATIENCE, await_screen, laptop, saving, start_labelling

EYES = ".tiles label:has([name^=yes]) img"
PARTS = ".task, .drawing, .confirm, .tiles b, .tiles button:not([popover])"
FOCUS = """[
    document.activeElement.alt ?? document.activeElement.querySelector('img')?.alt,
    getComputedStyle(document.activeElement).outlineStyle,
]"""


def boxes(page, selector):
    found = f'[...document.querySelectorAll("{selector}")]'
    return page.evaluate(f"{found}.map(element => element.getBoundingClientRect().toJSON())")


def submit(page, annotator, batch):
    """The form goes before the answer is sent, so only the server can say when it has arrived."""
    page.keyboard.press("Control+Enter")
    deadline = time.monotonic() + PATIENCE
    while not any(task["annotations"] for task in annotator.tasks(batch)):
        assert time.monotonic() < deadline
        page.evaluate("0")  # Playwright lets requests through only while it is being called.
        time.sleep(0.3)


def overlaps(parts):
    return [
        (a, b)
        for a, b in combinations(parts, 2)
        if min(a["right"], b["right"]) - max(a["left"], b["left"]) > 1
        and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 1
    ]


def mark_on(page, position):
    tile = f"document.querySelector('.lsf-choice:has([name=yes-{position}])')"
    return page.evaluate(f"getComputedStyle({tile}, '::after').content").strip('"')


def assert_zooms(page):
    """More zoom makes the faces larger, and covers nothing."""
    for zoom, least in (0.67, 220), (1.5, 220), (2, 440), (3, 420):
        width = round(1366 / zoom)
        page.set_viewport_size({"width": width, "height": round(640 / zoom)})
        page.wait_for_function(f"innerWidth == {width}")
        eyes = boxes(page, EYES)
        assert min(box["width"] for box in eyes) * zoom > least
        assert max(box["right"] for box in boxes(page, PARTS)) <= width
        assert not overlaps(eyes + boxes(page, PARTS))


def assert_fits(page, zoom):
    width, height = page.evaluate("[innerWidth, innerHeight]")
    assert (width * zoom, height * zoom) == pytest.approx((1366, 640), abs=2)
    eyes = boxes(page, EYES)
    parts = eyes + boxes(page, f"{PARTS}, .lsf-bottombar")
    assert len(eyes) == 12
    assert min(box["width"] for box in eyes) * zoom > 220
    assert max(box["right"] for box in boxes(page, ".tiles button")) > 0.97 * width
    assert max(box["bottom"] for box in parts) <= height + 1
    assert not overlaps(parts)


@pytest.mark.parametrize(("browser", "zoom"), [("chromium", 1), ("firefox", 1.25)])
def test_a_grid_fits_a_laptop_and_needs_no_mouse(
    corpus, annotator, label_studio, tmp_path, browser, zoom
):
    (batch,) = curate.push(corpus, "thick_eyebrows", limit=12, overlap=0)
    shown = shown_in(corpus, annotator.tasks(batch)[0])
    with laptop(browser, label_studio, annotator, zoom) as page:
        start_labelling(page, batch)
        for key in "Tab", "Tab", "w", "Shift+a", "v", "r", "Alt+r":
            page.keyboard.press(key)
        page.screenshot(path=tmp_path / "grid.png")
        assert page.evaluate(FOCUS) == ["Face 2, whole", "solid"]
        assert [mark_on(page, n) for n in (0, 1, 3, 4)] == ["none", "yes", "REMOVE", "can't tell"]
        assert_fits(page, zoom)

        page.keyboard.press("Space")
        page.screenshot(path=tmp_path / "whole.png")
        assert boxes(page, "[alt='Face 2, enlarged']")[0]["height"] * zoom > 450
        page.keyboard.press("Escape")
        assert boxes(page, "[alt='Face 2, enlarged']")[0]["height"] == 0
        page.keyboard.press("Tab")
        assert page.evaluate(FOCUS) == ["Face 3, whole", "solid"]
        if browser == "chromium":
            assert_zooms(page)
        submit(page, annotator, batch)
    assert [removal.source for removal in curate.pull(corpus).removals] == [shown.pop(3)]
    answers = labels(corpus, "thick_eyebrows")
    expected = dict.fromkeys(shown, False) | {1: True, 4: None, 11: True}
    assert {place: answers[source] for place, source in shown.items()} == expected


def test_three_questions_fit_one_screen_and_each_has_its_keys(
    corpus, annotator, colleague, label_studio, tmp_path
):
    names = ["thick_eyebrows", "narrow_eyes", "bags_under_eyes"]
    batch, *_ = curate.push(corpus, names, limit=18, overlap=0)
    shown = shown_in(corpus, annotator.tasks(batch)[1])
    assert colleague.next_task(batch)["data"]["screen"] == "Screen 1"
    with laptop("chromium", label_studio, annotator, 1.25) as page:
        start_labelling(page, batch, 2)  # The colleague has the first.
        for key in "1", "3", "t", "Shift+y":
            page.keyboard.press(key)
        # Whoever doubts an age first has a closer look, which leaves the focus on the face.
        page.locator("button[popovertarget=whole-7]").click()
        page.keyboard.press("Escape")
        page.locator("label:has([name=remove-7])").click()
        page.locator("label:has([name=yes-2008])").click()
        page.screenshot(path=tmp_path / "three.png")
        buttons = boxes(page, ".tiles label:has([name^=yes], [name^=unsure]) b")
        assert len(buttons) == 2 * 27
        assert not overlaps(
            buttons + boxes(page, ".question, .tiles img, .confirm, .lsf-bottombar")
        )
        with saving(page):
            page.keyboard.press("Control+Enter")
    assert [removal.source for removal in curate.pull(corpus).removals] == [shown[7]]
    answers = [labels(corpus, name) for name in names]
    given = {p: answers[p // 1000][source] for p, source in shown.items() if p % 1000 != 7}
    marks = {0: True, 2000: True, 1004: True, 2004: None, 2008: True}
    assert (len(given), given) == (24, dict.fromkeys(given, False) | marks)


def test_a_submitted_grid_is_corrected_and_survives_a_skip(
    corpus, annotator, label_studio, configure, tmp_path
):
    definition = "A fold <b>hides</b> the lid. <img src=x onerror=alert(1)> $tiles"
    configure(f'[attributes.hooded_eyes]\ndefinition = "{definition}"')
    curate.label(corpus, list(labels(corpus))[:2], "hooded_eyes", True)
    (batch,) = curate.push(corpus, "hooded_eyes", limit=24, overlap=0)
    shown = shown_in(corpus, annotator.tasks(batch)[0])
    with laptop("chromium", label_studio, annotator) as page:
        start_labelling(page, batch)
        assert page.get_by_text(definition).is_visible()
        assert page.get_by_alt_text("An example of a yes").count() == 2
        page.keyboard.press("Control+Enter")
        assert page.get_by_test_id("bottombar-submit-button").is_disabled()
        page.get_by_alt_text("Face 1", exact=True).click()
        with saving(page):
            page.get_by_test_id("bottombar-submit-button").click()
        await_screen(page, 2)
        assert page.get_by_role("dialog").count() == 0
        pulled = curate.pull(corpus)
        assert (pulled.changed, pulled.invalid) == (12, 0)

        page.get_by_test_id("prev-task").click()
        await_screen(page, 1)
        page.locator("label:has([name=unsure-5])").click()
        with saving(page):
            page.get_by_test_id("bottombar-update-button").click()
        page.locator("[data-testid=bottombar-update-button]:disabled").wait_for()
        await_screen(page, 1)
        page.screenshot(path=tmp_path / "corrected.png")
        assert not page.get_by_test_id("bottombar-skip-button").is_visible()
        with saving(page):
            page.keyboard.press("Control+Space")
    pulled, answers = curate.pull(corpus), labels(corpus, "hooded_eyes")
    assert (pulled.changed, pulled.withdrawn, pulled.skipped) == (1, 0, 1)
    assert [answers[shown[place]] for place in (0, 1, 5)] == [True, False, None]


def test_a_screen_is_found_in_the_list_and_edited_by_another(
    corpus, annotator, colleague, label_studio, tmp_path
):
    (batch,) = curate.push(corpus, "eyeglasses", limit=24, overlap=0)
    task = annotator.tasks(batch)[1]
    annotator.submit(task, grid({0: "yes", 2: "remove"}))
    curate.pull(corpus)
    with laptop("chromium", label_studio, colleague, 1.25) as page:
        page.goto(batch.url)
        row = page.get_by_text("Screen 2", exact=True)
        row.wait_for()
        assert "hotkey" not in page.inner_text("body")
        row.click()
        await_screen(page, 2)
        page.get_by_alt_text("Face 2", exact=True).click()
        page.screenshot(path=tmp_path / "edited.png")
        assert not overlaps(boxes(page, f"{EYES}, {PARTS}, .lsf-bottombar"))
        with saving(page):
            page.get_by_test_id("bottombar-update-button").click()
    pulled, people = curate.pull(corpus), curate.review_status(corpus).annotators
    assert (pulled.changed, pulled.removals[0].marked_by) == (1, [annotator.email])
    assert (people[annotator.email].answers, people[colleague.email].answers) == (11, 1)


def test_a_face_that_was_marked_in_another_project_leaves_a_note(
    corpus, annotator, label_studio, tmp_path
):
    (batch,) = curate.push(corpus, "thick_eyebrows", limit=12, overlap=0)
    shown = shown_in(corpus, annotator.tasks(batch)[0])
    (other,) = curate.push(corpus, "eyeglasses", faces=shown.pop(5), form="face")
    (task,) = annotator.tasks(other)
    annotator.submit(task, [choices("answer", "face", ["remove"])])
    curate.pull(corpus)
    with laptop("chromium", label_studio, annotator) as page:
        start_labelling(page, batch)
        page.screenshot(path=tmp_path / "note.png")
        assert page.get_by_text("This face was taken off the screen").is_visible()
        assert not overlaps(boxes(page, f"{EYES}, {PARTS}, .tiles i"))
        page.keyboard.press("m")
        submit(page, annotator, batch)
    assert curate.pull(corpus).changed == 11
    assert {labels(corpus, "thick_eyebrows")[source] for source in shown.values()} == {False}


def test_the_one_face_form_says_what_remove_does(corpus, annotator, label_studio, tmp_path):
    (batch,) = curate.push(corpus, "bags_under_eyes", limit=1, form="face")
    with laptop("firefox", label_studio, annotator, 1.25) as page:
        start_labelling(page, batch)
        page.keyboard.press("9")
        page.screenshot(path=tmp_path / "face.png")
        assert "until the researcher erases or restores it" in page.evaluate(
            "document.body.innerText"
        )
        parts = boxes(page, ".curate .picture, .curate .side, .lsf-bottombar")
        assert not overlaps(parts)
        submit(page, annotator, batch)
    assert curate.pull(corpus).removed == 1
