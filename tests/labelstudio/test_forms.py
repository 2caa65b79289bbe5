import pytest
from hypothesis import given
from hypothesis import strategies as st
from label_studio_sdk.label_interface import LabelInterface

from labelstudio.forms import (
    Pictures,
    Question,
    faces_a_screen,
    label_config,
    read_result,
    task_data,
    without_faces,
)
from tests.support.annotators import choices, grid

QUESTION = Question("<old>", "Who is old?", "Over 50.", {"yes": "<svg/>"})
FORMS = [("grid", 1), ("grid", 3), ("face", 1)]
anything = st.recursive(
    st.none() | st.integers() | st.sampled_from(["yes", "answer", "seen", "yes-99"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["from_name", "value", "choices"]), inner)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize(("form", "questions"), FORMS)
def test_the_sdk_finds_the_controls_that_results_are_read_from(form, questions):
    controls = LabelInterface(label_config(form, "marker", [QUESTION] * questions)).controls
    assert {tag.name for tag in controls} >= ({"marks", "seen"} if form == "grid" else {"answer"})


@given(st.lists(st.sampled_from(["yes", "no", "unsure", "remove"]), min_size=24, max_size=24))
def test_a_grids_answers_are_read_back(answers):
    read = read_result("grid", grid(dict(enumerate(answers))))
    assert [read[position] for position in range(24)] == answers


def test_a_yes_answers_one_question_and_a_remove_all_of_them():
    read = read_result("grid", grid({1000: "yes", 2001: "yes", 1: "remove"}))
    assert [read[position] for position in (0, 1000, 2000)] == ["no", "yes", "no"]
    assert [read[position] for position in (1, 1001, 2001)] == ["remove"] * 3


@pytest.mark.parametrize("questions", [1, 2, 3])
def test_every_button_has_a_key_of_its_own_and_shows_its_name_as_text(questions):
    faces = faces_a_screen("grid", questions)
    urls = {1000 * q + n: Pictures("e", "f") for q in range(questions) for n in range(faces)}
    tiles = task_data("grid", 1, [QUESTION] * questions, urls)["tiles"]
    keys = [key for tile in tiles for key in tile["hotkey"].split(",")]
    assert len({*keys, "m"}) == 3 * len(urls) + 1
    assert "<old>" not in str(tiles)


def test_the_more_cautious_of_two_marks_on_a_tile_wins():
    assert (
        read_result("grid", [choices("marks", "help", ["unsure-2", "yes-2"]), *grid({})])[2]
        == "unsure"
    )


@given(anything)
def test_what_no_grid_could_give_is_no_answer(result):
    assert read_result("grid", result) is None


@pytest.mark.parametrize(("form", "questions"), FORMS)
def test_the_style_has_no_character_that_label_studio_would_escape(form, questions):
    config = label_config(form, "marker", [QUESTION] * questions)
    assert not set("<>&") & set(config.partition("<Style>")[2].partition("</Style>")[0])


def test_each_face_that_is_taken_out_leaves_one_note_and_notes_alone_are_no_task():
    urls = dict.fromkeys((0, 1000, 1001, 2, 100, 1100), Pictures("eyes.jpg", "face.jpg"))
    data = task_data("grid", 1, [QUESTION] * 2, urls)
    for positions, marked in ([0, 1000, 1001, 100], [1001]), ([0, 1000, 1001], []):
        data = without_faces(data, positions, marked)
    assert [tile["value"] for tile in data["tiles"]] == ["remove-2", "unsure-2", "yes-2"]
    faces = [face["value"] for face in data["faces"]]
    assert faces == ["look-2", "example-1100", "look-0", "look-1"]
    assert without_faces(data, [2], []) is None
