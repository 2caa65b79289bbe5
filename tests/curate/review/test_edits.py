"""Skips and edits of screens that were already submitted."""

from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

import curate
from curate.review.edits import follow_edits
from labelstudio.pull import Annotation, Submission
from tests.support.annotators import grid, labels, shown_in
from tests.support.database import dump, sql


def one_grid(corpus, annotator):
    (task,) = annotator.tasks(curate.push(corpus, "old", limit=4)[0])
    shown = shown_in(corpus, task)
    return task, lambda: [labels(corpus)[source] for source in shown.values()]


def answers_of(corpus, annotator):
    query = "SELECT position, value FROM answers WHERE annotator = ?"
    return dict(sql(corpus, query, (annotator.email,)))


@pytest.mark.parametrize(("foreign", "pulled"), [(False, False), (True, False), (True, True)])
def test_a_skip_withdraws_no_answer(
    corpus, annotator, colleague, use_foreign_server, foreign, pulled
):
    if foreign:
        use_foreign_server()
    task, values = one_grid(corpus, annotator)
    result = grid({0: "yes"}) + (grid({}) if foreign and not pulled else [])
    annotation = annotator.submit(task, result)
    if pulled:
        curate.pull(corpus)
    colleague.edit(annotation, result, was_cancelled=True)
    assert curate.pull(corpus).withdrawn == 0
    assert values() == [True, False, False, False]
    assert list(curate.review_status(corpus).annotators) == [annotator.email]
    assert curate.review_status(corpus).attributes["old"].waiting == 0


@pytest.mark.parametrize("foreign", [False, True])
def test_a_skip_submits_no_tick_and_can_be_taken_back(
    corpus, annotator, use_foreign_server, foreign
):
    if foreign:
        use_foreign_server()
    task, values = one_grid(corpus, annotator)
    skip = annotator.submit(task, grid({1: "yes"}), was_cancelled=True)
    annotator.edit(skip, grid({1: "yes"}), was_cancelled=True)
    assert curate.pull(corpus).answers == 0
    if foreign:  # It records no earlier saves, so there is none to go back to.
        return
    annotation = annotator.submit(task, grid({0: "yes"}))
    annotator.edit(annotation, grid({2: "yes"}), was_cancelled=True)
    annotator.call("POST", f"/api/annotations/{annotation['id']}/convert-to-draft")
    curate.pull(corpus)
    assert values() == [True, False, False, False]


@pytest.mark.parametrize(("foreign", "pulled"), [(False, False), (False, True), (True, True)])
def test_an_edit_is_credited_to_its_maker_and_the_first_answers_stay(
    corpus, annotator, colleague, use_foreign_server, foreign, pulled
):
    if foreign:
        use_foreign_server()
    task, values = one_grid(corpus, annotator)
    annotation = annotator.submit(task, grid({0: "yes"}))
    if pulled:
        curate.pull(corpus)
    colleague.edit(annotation, grid({0: "yes", 1: "yes"}))
    assert curate.pull(corpus).changed == (1 if pulled else 5)
    assert answers_of(corpus, annotator) == {0: 1, 1: 0, 2: 0, 3: 0}
    assert answers_of(corpus, colleague) == {1: 1}
    assert values() == [True, None, False, False]

    annotator.edit(annotation, grid({0: "yes", 1: "yes", 3: "yes"}))
    assert curate.pull(corpus).changed == 1
    assert answers_of(corpus, annotator) == {0: 1, 1: 0, 2: 0, 3: 1}
    before = dump(corpus)
    assert (curate.pull(corpus).changed, dump(corpus)) == (0, before)


def test_an_edit_that_hides_the_first_answers_is_not_credited_to_their_maker(
    corpus, annotator, colleague, use_foreign_server
):
    use_foreign_server()
    task, _ = one_grid(corpus, annotator)
    colleague.edit(annotator.submit(task, grid({0: "yes"})), grid({1: "yes"}))
    curate.pull(corpus)
    assert list(curate.review_status(corpus).annotators) == [colleague.email]


screens = st.lists(st.sampled_from(["yes", "no", "unsure", "remove"]), min_size=3, max_size=3)


@given(st.lists(st.tuples(st.sampled_from("ab"), screens), min_size=1, max_size=6))
def test_how_often_one_pulls_makes_no_difference(saves):
    clock, shown = count(), dict.fromkeys(range(3), False)
    submissions = [Submission(who, dict(enumerate(a)), 3.0, str(next(clock))) for who, a in saves]
    stepwise = []
    for submission in submissions:
        stepwise = follow_edits(stepwise, [Annotation(1, "a", [submission])], shown)
    assert stepwise == follow_edits([], [Annotation(1, "a", submissions)], shown)
    assert {edit.position: edit.answer for edit in stepwise} == submissions[-1].answers
