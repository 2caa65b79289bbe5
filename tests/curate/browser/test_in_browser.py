"""Each job done in a real browser, with its result read from the command line."""

import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

import curate
from curate.browser import rankings, routes
from curate.classifiers import ranking
from tests.support.browsers import PATIENCE, browser_page
from tests.support.database import plant, relabel, sql
from tests.support.faces import jpeg, save
from tests.support.marks import ANNOTATOR
from tests.support.providers import Hit, offer
from tests.support.visitors import visiting

MARKUP = '<img src=x onerror="alert(1)"><b>'


@pytest.fixture
def visitor(varied, cli, tmp_path):
    with visiting(varied, cli, tmp_path / "browse.png") as opened:
        yield opened


@pytest.fixture
def page(visitor):
    return visitor.page


def test_select_by_click_shift_and_drag_then_label_and_undo(visitor, page):
    names = visitor.open().names()
    visitor.choose("Label", "thick_eyebrows")
    visitor.tiles.nth(0).click()
    visitor.tiles.nth(2).click(modifiers=["Shift"])
    visitor.tiles.nth(5).click()
    visitor.tiles.nth(1).click()
    visitor.click("Yes Y")
    visitor.hears("Thick eyebrows is yes on 3 faces")
    assert visitor.corrected("thick_eyebrows", "yes") == sorted(names[i] for i in (0, 2, 5))
    expect(visitor.tiles.nth(5).locator(".badge")).to_have_text("yes")

    visitor.tiles.nth(1).hover()
    page.mouse.down()
    visitor.tiles.nth(10).hover()
    page.mouse.up()
    visitor.press("n")
    visitor.hears("is no on 4 faces")
    assert visitor.corrected("thick_eyebrows", "no") == sorted(names[i] for i in (1, 2, 9, 10))
    expect(visitor.tiles.nth(9)).to_contain_text("no: thick eyebrows")

    visitor.click("Undo Z")
    visitor.hears("Undone")
    assert visitor.corrected("thick_eyebrows", "no") == []
    expect(visitor.tiles.nth(2).locator(".badge")).to_have_text("yes")


def test_a_screen_is_done_by_keyboard_alone(visitor):
    names = visitor.open("label=old").names()
    visitor.press("ArrowRight", "y", "n", "e", "Shift+ArrowRight", "ArrowLeft", "ArrowLeft")
    visitor.press("ArrowDown", "Space", "y")
    visitor.hears("on 3 faces")
    assert visitor.corrected("old", "yes") == sorted(names[i] for i in (0, 3, 4, 10))
    assert visitor.corrected("old", "no") == [names[1]]
    assert visitor.listed("--reason", "excluded") == [names[2]]
    # Z takes back this page's four steps, and then leaves the `add` alone.
    visitor.press(*"zzzzz")
    visitor.hears("Nothing of this page's to undo")
    standing = [step["command"] for step in visitor.cli.json("history") if not step["undone"]]
    assert standing == ["add"]


def test_filters_and_sorting_live_in_the_address(visitor, page):
    visitor.open().choose("Attribute", "eyeglasses")
    page.get_by_role("radio", name="Disputed").check()
    assert visitor.names() == ["person-06.jpg"]
    page.get_by_role("radio", name="No 3").check()
    visitor.choose("Origin", "table")
    visitor.choose("Split", "test")
    assert visitor.names() == ["person-05.jpg"]
    page.reload()
    assert visitor.names() == ["person-05.jpg"]
    page.go_back()
    expect(visitor.tiles).to_have_count(3)
    page.get_by_label("Search").fill("nobody")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.locator("#notice").get_by_role("button").click()
    expect(visitor.tiles).to_have_count(12)
    visitor.choose("Query", "bushy brows")
    visitor.choose("Sort", "quality")
    worst_first = visitor.names()
    assert sorted(worst_first) == ["person-10.jpg", "person-11.jpg"]
    visitor.choose("Sort", "-quality")
    assert visitor.names() == worst_first[::-1]


def test_rescue_a_rejected_face_and_undo_it_from_the_history(visitor, page):
    visitor.open().choose("Reason", "too small")
    visitor.tile("too-small").click()
    visitor.click("Keep K")
    visitor.hears("Kept 1 face")
    assert "too-small.jpg" in visitor.listed("--status", "kept")
    visitor.click("History")
    page.get_by_role("row", name="kept 1 face").get_by_role("button").click()
    expect(page.get_by_role("row", name="kept 1 face")).to_contain_text("undone")
    assert visitor.listed("--reason", "too small") == ["too-small.jpg"]


def test_part_a_duplicate_and_correct_a_likely_error(visitor, page):
    visitor.open().click("Duplicates")
    assert visitor.names() == ["person-01.jpg", "copy-of-01.jpg"]
    kept, copy = (visitor.tiles.nth(place).bounding_box() for place in (0, 1))
    assert kept["y"] == copy["y"]
    visitor.tile("copy-of-01").click()
    visitor.press("k")
    visitor.hears("Kept 1 face")
    assert visitor.listed("--status", "duplicate") == []

    visitor.click("Likely errors")
    assert visitor.names() == ["person-04.jpg"]
    assert "white" not in page.get_by_label("Attribute", exact=True).inner_text()
    visitor.press("ArrowRight", "y")
    visitor.hears("Eyeglasses is yes")
    assert visitor.corrected("eyeglasses", "yes") == ["person-04.jpg"]
    visitor.click("Refresh")
    expect(visitor.tiles).to_have_count(0)


def test_restore_one_marked_face_and_erase_another_after_a_question(visitor, page):
    visitor.open("status=rejected")
    expect(visitor.tile("marked-one")).to_contain_text("Shown under")
    assert visitor.tile("marked-one").locator("img").count() == 0
    visitor.click("Marked for removal")
    expect(visitor.tiles).to_have_count(2)
    visitor.tile("marked-one").click()
    visitor.click("Restore")
    visitor.hears("Restored 1 face")
    assert "marked-one.jpg" in visitor.listed("--status", "kept")
    visitor.tile("marked-two").click()
    visitor.click("Erase…")
    expect(page.locator("#question")).to_contain_text("marked-two.jpg")
    visitor.press("Enter")
    expect(page.locator("#question")).to_be_hidden()
    assert "marked-two.jpg" in visitor.listed()
    visitor.click("Erase…")
    visitor.click("Erase for good")
    expect(visitor.tile("marked-two")).to_have_count(0)
    assert "marked-two.jpg" not in visitor.listed()


def test_the_detail_view_tells_all_and_shows_markup_as_text(visitor, varied, page, tmp_path):
    curate.add(varied, save(tmp_path / f"{MARKUP}.jpg", jpeg(20)))
    curate.restore_marked(varied)
    facts = dict.fromkeys(("title", "creator", "query"), MARKUP)
    plant(varied, "*marked-one.jpg", **facts, landing_page="javascript:alert(1)")
    assert {MARKUP, f"{MARKUP}.jpg"} <= set(visitor.open().names())
    visitor.tiles.filter(has=page.get_by_text(MARKUP, exact=True)).dblclick()
    detail = page.locator("#detail")
    for text in MARKUP, f"yes: {ANNOTATOR}", "sharpness", "CC-BY-4.0":
        expect(detail).to_contain_text(text)
    links = detail.locator("a").evaluate_all("links => links.map(link => link.protocol)")
    assert (links, page.locator("b").count()) == (["https:"], 0)
    expect(detail.locator("#stage img")).to_have_js_property("naturalWidth", 184)
    expect(detail.locator("polyline")).to_have_count(5)
    visitor.click("eyeglasses: no")
    expect(detail).to_contain_text("no: you")
    assert visitor.corrected("eyeglasses", "no") == ["marked-one.jpg"]
    visitor.press("ArrowRight")
    expect(detail.locator("h2")).not_to_have_text(MARKUP)
    visitor.press("Escape")
    expect(detail).to_be_hidden()

    visitor.tile("person-06").dblclick()
    page.reload()
    for text in "disputed", "no: the table labels.csv", "yes: the table second.csv":
        expect(detail).to_contain_text(text)


def test_a_slow_ranking_shows_progress_and_then_the_order_of_rank(visitor, varied, monkeypatch):
    real, allowed = ranking.scores_of, threading.Semaphore(1)
    monkeypatch.setattr(rankings, "_BATCH", 8)
    monkeypatch.setattr(
        ranking, "scores_of", lambda *a: allowed.acquire(timeout=PATIENCE) and real(*a)
    )
    visitor.open("show=eyes").choose("Sort", "rank:thick_eyebrows")
    expect(visitor.page.locator("#notice")).to_contain_text("8 of 12")
    expect(visitor.page.get_by_role("button", name="Show the best so far")).to_be_visible()
    allowed.release()
    shown = visitor.names()
    assert shown == [Path(face.source).name for face in curate.rank(varied, "thick_eyebrows")]


def test_select_all_reaches_faces_that_are_not_loaded_and_they_stay_unseen(
    visitor, varied, page, monkeypatch
):
    monkeypatch.setattr(routes, "PAGE", 2)
    page.set_viewport_size({"width": 600, "height": 700})
    assert len(visitor.open("label=old&size=330").names()) < 12
    visitor.press("Control+a")
    expect(page.locator("#selected")).to_have_text("12 selected")
    visitor.press("y")
    visitor.hears("on 12 faces")
    assert len(visitor.corrected("old", "yes")) == 12
    assert varied.db.releases.seen() - {None} == set()
    visitor.press("ArrowRight", "n")
    visitor.hears("on 1 face")
    assert len(varied.db.releases.seen() - {None}) == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 600
    for place in range(12):
        visitor.tiles.nth(place).scroll_into_view_if_needed()
    assert sorted(visitor.names()) == visitor.listed("--status", "kept")


def test_it_works_while_a_crawl_runs(visitor, varied, host):
    offer(host, [Hit(host.put(f"/{n}.jpg", jpeg(n)), f"Crawled {n}") for n in (21, 22)])
    reached, resume = threading.Event(), threading.Event()

    def pause(*_):
        reached.set()
        resume.wait(PATIENCE)

    other = curate.Workspace(varied.root, progress=pause)
    plan = curate.plan_crawl(other, "glasses", providers=["openverse"], limit=2)
    (crawl := threading.Thread(target=curate.crawl, args=(other, plan))).start()
    try:
        assert reached.wait(PATIENCE)
        visitor.open().tile("person-07").click()
        visitor.press("e")
        visitor.hears("Excluded 1 face")
        assert crawl.is_alive()
    finally:
        resume.set()
        crawl.join()
        other.close()
    expect(visitor.page.locator("#total")).to_have_text("13 pictures")
    visitor.press("r")
    expect(visitor.tile("Crawled")).to_have_count(2)
    assert visitor.listed("--reason", "excluded") == ["person-07.jpg"]


def test_an_empty_corpus_says_what_to_do_and_fills_by_itself(visitor, varied, page, tmp_path):
    curate.remove(varied, [record.id for record in curate.list_records(varied)])
    visitor.open()
    expect(page.locator("#notice")).to_contain_text("curate add FOLDER")
    curate.add(varied, save(tmp_path / "first-of-all.jpg", jpeg(30)))
    expect(visitor.tile("first-of-all")).to_be_visible()
    for view, text in ("Duplicates", "No duplicates"), ("Likely errors", "train-attributes"):
        visitor.click(view)
        expect(page.locator("#notice")).to_contain_text(text)
    attribute = page.get_by_label("Attribute", exact=True)
    expect(attribute).to_have_text("No models yet")
    expect(attribute).to_be_disabled()
    page.screenshot(path=tmp_path / "no-models.png")
    visitor.click("Duplicates")
    expect(attribute).to_be_enabled()


def test_firefox_labels_too_starting_with_the_attribute_that_keywords_speak_of(varied, cli):
    sql(varied, "UPDATE statements SET origin = 'keyword' WHERE attribute = 'eyeglasses' AND value")
    relabel(varied)
    with curate.browse(varied) as browsing, browser_page("firefox", browsing.url) as page:
        page.goto(f"{browsing.url}#text=person-12")
        page.wait_for_function("document.querySelector('#sheet .tile img')?.naturalWidth")
        page.keyboard.press("Enter")
        page.wait_for_function("document.querySelector('#stage img')?.naturalWidth")
        page.keyboard.press("y")
        page.wait_for_function("document.querySelector('#sheet .badge.yes')")
    (record,) = cli.json("list", "--origin", "correction")
    assert (Path(record["source"]).name, record["labels"]["eyeglasses"]) == ("person-12.jpg", True)
