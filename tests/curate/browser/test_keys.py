"""That no key changes a label which the user did not mean, in a real browser."""

import pytest
from playwright.sync_api import expect

import curate
from tests.support.visitors import visiting


@pytest.fixture
def visitor(varied, cli, tmp_path):
    with visiting(varied, cli, tmp_path / "keys.png") as opened:
        yield opened


def test_select_all_leaves_out_what_a_decision_has_taken_from_the_list(visitor):
    names = visitor.open("attribute=old&value=unknown").names()
    visitor.press("ArrowRight", *"yyan")
    visitor.hears("is no on 10 faces")
    assert visitor.corrected("old", "yes") == sorted(names[:2])

    visitor.click("Duplicates")
    expect(visitor.tiles).to_have_count(2)
    visitor.press("ArrowRight", "ArrowRight", "k", "a", "ArrowLeft")
    visitor.hears("Kept 1 face")
    expect(visitor.page.locator("#total")).to_have_text("0 groups")
    visitor.press("a", "h")
    expect(visitor.page.locator("#steps")).to_contain_text(names[0])
    expect(visitor.page.locator("#selected")).to_have_text("None selected")


def test_undo_takes_the_cursor_back_and_past_the_last_tile_a_key_does_nothing(visitor):
    names = visitor.open("label=old&query=bushy brows").names()
    visitor.press("ArrowRight", *"yznyn")
    visitor.hears("Select some faces first")
    visitor.press("h")
    expect(visitor.page.locator("#steps tr")).to_have_count(4)
    assert [visitor.corrected("old", value) for value in ("no", "yes")] == [[n] for n in names]


def test_the_labelled_attribute_changes_only_aloud_and_tabs_keep_their_filters(visitor):
    page = visitor.open("query=bushy brows").page
    working = page.get_by_label("Label", exact=True)
    visitor.choose("Sort", "rank:thick_eyebrows")
    visitor.hears("Y and N now label “thick eyebrows”")
    visitor.names()
    visitor.press("Escape", "ArrowRight", "l", "ArrowDown", "y")
    visitor.hears("Thin eyebrows is yes on 1 face")
    visitor.choose("Sort", "rank:narrow_eyes")
    expect(page.get_by_role("button", name="Label narrow eyes instead")).to_be_visible()
    visitor.click("Likely errors")
    visitor.hears("Y and N now label “eyeglasses”")
    page.locator("#views").get_by_role("button", name="Faces").click()
    expect(working).to_have_value("thin_eyebrows")
    assert len(visitor.names()) == 2
    page.get_by_role("radio", name="Kept").focus()
    visitor.press("Escape")
    expect(page.locator("#scroller")).to_be_focused()


@pytest.mark.parametrize("choice", [["ArrowDown"], ["t", "ArrowUp", "ArrowDown"]])
def test_a_letter_after_an_arrow_in_a_list_is_a_command_however_soon_it_comes(visitor, choice):
    visitor.page.add_init_script("performance.now = () => 0")
    visitor.open("query=bushy brows&label=thick_eyebrows").names()
    visitor.press("ArrowRight", "l", *choice, "y")
    visitor.hears("Thin eyebrows is yes on 1 face")


def test_a_copy_is_found_by_its_own_name(visitor):
    assert visitor.open("view=duplicates&text=copy-of").names()[1:] == ["copy-of-01.jpg"]


def test_marked_faces_are_restored_and_erased_by_keyboard(visitor):
    visitor.open().press("[")
    expect(visitor.tiles).to_have_count(2)
    restored, erased = visitor.names()
    visitor.press("ArrowRight", "k")
    visitor.hears("Restored 1 face")
    visitor.press("Delete")
    expect(visitor.page.locator("#question")).to_contain_text(erased)
    visitor.press("Tab", "Enter")
    visitor.hears("Erased 1 picture")
    assert restored in visitor.listed("--status", "kept")
    assert erased not in visitor.listed()


def test_a_list_says_that_it_was_ranked_before_the_last_training(trained, cli, tmp_path):
    with visiting(trained, cli, tmp_path / "ranked.png") as visitor:
        hint = visitor.open("sort=rank:eyeglasses").page.locator("#hint")
        expect(hint).to_contain_text("by its model")
        curate.train_attributes(trained, reducer="lda")
        expect(hint).to_contain_text("by an earlier model")
        visitor.click("Refresh")
        expect(hint).to_contain_text("by its model")


def test_a_label_on_a_copy_goes_with_it_when_it_is_parted(visitor):
    visitor.open("view=duplicates&label=old")
    visitor.press("ArrowRight", "ArrowRight", "y")
    visitor.hears("Old is yes")
    assert visitor.corrected("old", "yes") == ["person-01.jpg"]
    visitor.press("ArrowRight", "k")
    visitor.hears("Kept 1 face")
    assert visitor.corrected("old", "yes") == ["copy-of-01.jpg"]
