import numpy as np
import pytest
from scipy.special import expit

import curate
from attributes.sampling import draw, interest
from curate.classifiers.draws import draw_together
from curate.classifiers.labels import read_labels
from curate.corpus.splits import place_faces
from tests.support.database import sql


def test_weights_undo_the_draws_though_the_model_changes_and_faces_arrive():
    random = np.random.default_rng(0)
    truth = random.random(600) < 0.08
    models = [expit(4 * truth - 4 + random.normal(size=600)) for _ in range(3)]
    totals, found = [], []
    for _ in range(400):
        chances, drawn = np.zeros(600), np.zeros(600, bool)
        for model, size in zip(models, (300, 300, 600), strict=True):
            own = chances[:size], drawn[:size], interest(model[:size]), ~drawn[:size]
            chances[:size], drawn[:size] = draw(*own, 20, random)
        assert drawn.sum() == 60
        totals.append([(1 / chances[drawn & side]).sum() for side in (truth, ~truth)])
        found.append(truth[drawn].mean())
    assert np.mean(totals, axis=0) == pytest.approx([truth.sum(), (~truth).sum()], rel=0.04)
    assert np.mean(found) > 1.5 * truth.mean()


def draw_test_faces(workspace, attribute, count, placements, busy=()):
    return draw_together(workspace, count, placements, {attribute: busy})


def record_of(workspace, image):
    return sql(workspace, f"SELECT record_id FROM images WHERE id = {image}")[0][0]


def test_drawn_faces_wait_until_they_are_answered_and_then_stand_for_the_others(trained):
    placements, name = place_faces(trained), "thick_eyebrows"
    first = draw_test_faces(trained, name, 8, placements)
    assert len(first) == 8
    assert all(placements[image].held_out for image in first)
    assert draw_test_faces(trained, name, 8, placements) == first
    more = draw_test_faces(trained, name, 4, placements, busy=first)
    assert len({*first, *more}) == 12
    undrawn = next(i for i, p in placements.items() if p.held_out and i not in first + more)
    for image in *first, *more, undrawn:
        curate.label(trained, record_of(trained, image), name, image % 2 == 0)
    test = read_labels(trained)[name].test
    assert sorted(test.images[test.drawn]) == sorted(first + more)
    held_out = sum(placed.held_out for placed in placements.values())
    assert test.weights[test.drawn].sum() == pytest.approx(held_out, rel=0.4)


def test_a_table_leaves_nothing_to_draw_and_a_sensitive_attribute_is_drawn_blind(trained):
    placements = place_faces(trained)
    assert draw_test_faces(trained, "eyeglasses", 5, placements) == []
    sql(trained, "DELETE FROM labels WHERE attribute = 'white'")
    assert len(draw_test_faces(trained, "white", 5, placements)) == 5
    assert len(sql(trained, "SELECT DISTINCT chance FROM draws")) == 1
