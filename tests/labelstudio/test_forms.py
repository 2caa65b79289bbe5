import pytest
from hypothesis import given
from hypothesis import strategies as st
from label_studio_sdk.label_interface import LabelInterface

from labelstudio.forms import Pictures, label_config, picture_data, read_result, without_faces
from tests.support.annotators import choices, grid

anything = st.recursive(
    st.none() | st.integers() | st.sampled_from(["yes", "answer", "seen", "yes-99"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["from_name", "value", "choices"]), inner)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize(("form", "controls"), [("grid", {"marks", "seen"}), ("face", {"answer"})])
def test_the_sdk_finds_the_controls_that_results_are_read_from(form, controls):
    assert {tag.name for tag in LabelInterface(label_config(form, "marker")).controls} == controls


@given(st.lists(st.sampled_from(["yes", "no", "unsure", "remove"]), min_size=24, max_size=24))
def test_a_grids_answers_are_read_back(answers):
    assert read_result("grid", grid(dict(enumerate(answers)))) == dict(enumerate(answers))


def test_the_more_cautious_of_two_marks_on_a_tile_wins():
    assert (
        read_result("grid", [choices("marks", "help", ["unsure-2", "yes-2"]), *grid({})])[2]
        == "unsure"
    )


@given(anything)
def test_what_no_grid_could_give_is_no_answer(result):
    assert read_result("grid", result) is None


@pytest.mark.parametrize("form", ["grid", "face"])
def test_the_style_has_no_character_that_label_studio_would_escape(form):
    config = label_config(form, "marker", {"yes": "<svg/>"})
    assert not set("<>&") & set(config.partition("<Style>")[2].partition("</Style>")[0])


def test_each_face_that_is_taken_out_leaves_one_note_and_notes_alone_are_no_task():
    data = picture_data("grid", dict.fromkeys((0, 1, 2, 100), Pictures("eyes.jpg", "face.jpg")))
    for positions, marked in ([0, 1, 100], [1]), ([0, 1], []):
        data = without_faces(data, positions, marked)
    values = [tile["value"] for tile in data["tiles"]]
    assert values == ["remove-2", "unsure-2", "yes-2", "look-2", "look-0", "look-1"]
    assert without_faces(data, [2], []) is None
