import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, precision_score

from attributes.accuracy import measure_rates
from attributes.classifier import standardise
from attributes.learner import Learner, Space, first_faces
from attributes.noise import likely_wrong
from attributes.sampling import draw, interest
from attributes.training import calibrate_in_general


def faces(count, slope=3.0, offset=-4.0):
    random = np.random.default_rng(count)
    points = np.c_[random.normal(size=(count, 12)), np.ones(count)].astype(np.float32)
    return points, random.random(count) < expit(slope * points[:, 0] + offset)


def fitted(points, values, rows):
    return Learner(points[rows], values[rows], np.ones(len(values[rows])), points[:1000])


def test_the_space_is_that_of_scikit_learns_pca():
    features = np.random.default_rng(0).normal(size=(30, 80))
    ours = Space.of(features).place(features)[:, :-1]
    theirs = PCA(29).fit_transform(standardise(features)[0])
    assert 80 * ours @ ours.T == pytest.approx(theirs @ theirs.T, abs=0.01)


def test_the_fit_and_its_left_out_scores_are_scikit_learns():
    points, values = faces(300, 1.5, -1)
    scaled = points * np.sqrt(np.r_[[7] * 12, 20])

    def reference(rows):
        model = LogisticRegression(fit_intercept=False, tol=1e-8).fit(scaled[rows], values[rows])
        return model.decision_function(scaled)

    learner = fitted(points, values, slice(None))
    assert learner.log_odds(points) == pytest.approx(reference(slice(None)), abs=0.01)
    left_out = [reference(np.arange(300) != row)[row] for row in range(12)]
    assert learner.unseen_log_odds()[:12] == pytest.approx(left_out, abs=0.02)


def test_chosen_faces_teach_more_than_random_ones_and_the_expected_gain_falls():
    points, values = faces(6000)
    asked, gains = np.r_[np.flatnonzero(values)[:6], np.flatnonzero(~values)[:18]], []
    for _ in range(8):
        learner = fitted(points, values, asked)
        rows = learner.choose(points, ~np.isin(np.arange(6000), asked), 24)
        assert (
            (learner.log_odds(points[rows]) > learner.threshold)
            == (learner.log_odds(points[rows]) > 0)
        ).all()
        asked = np.r_[asked, rows]
        gains.append(learner.expected_gain())
    chosen, blind = (fitted(points, values, rows) for rows in (asked, np.arange(len(asked))))
    ours, theirs = (
        np.corrcoef(own.log_odds(points), points[:, 0])[0, 1] for own in (chosen, blind)
    )
    assert ours > theirs
    assert gains[-1] < gains[1] / 2


@given(st.integers(0, 40), st.integers(1, 30))
def test_a_screen_is_filled_from_free_faces_without_repeats(free_count, count):
    points, values = faces(100, 2, 0)
    free, random = np.arange(100) < free_count, np.random.default_rng(0)
    for rows in (
        fitted(points, values, slice(60, None)).choose(points, free, count),
        first_faces(None, free, count, random)[0],
        first_faces(points[:, 0], free, count, random)[0],
    ):
        assert len(rows) == len(set(rows)) == min(count, free_count)
        assert free[rows].all()


def test_weighted_rates_are_scikit_learns_and_their_intervals_hold_the_truth():
    points, truth = faces(3000, 5, -7)
    log_odds, random, held = 5 * points[:, 0] - 7, np.random.default_rng(0), []
    scores, none = log_odds + 2.3, np.zeros(3000, bool)
    true = balanced_accuracy_score(truth, scores > 0), precision_score(truth, scores > 0)
    for _ in range(100):
        chances, drawn = draw(none * 0.0, none, interest(expit(log_odds)), ~none, 120, random)
        own = truth[drawn], scores[drawn] > 0
        rates = measure_rates(
            scores[drawn], own[0], np.arange(120), 0, weights := 1 / chances[drawn]
        )
        intervals = rates.interval, rates.precision_interval
        held.append(
            [low <= value <= high for value, (low, high) in zip(true, intervals, strict=True)]
        )
    assert rates.balanced_accuracy == pytest.approx(
        balanced_accuracy_score(*own, sample_weight=weights)
    )
    assert rates.precision == pytest.approx(precision_score(*own, sample_weight=weights))
    assert np.mean(held, axis=0).min() >= 0.9


def test_test_faces_calibrate_a_model_that_learnt_from_half_yeses():
    points, truth = faces(4000, 2, -3)
    rows = np.r_[np.flatnonzero(truth)[-300:], np.flatnonzero(~truth)[-300:], :400]
    origins, weights = (
        np.repeat(["keyword", "annotator"], (600, 400)),
        np.repeat([0, 9.0], (600, 400)),
    )
    slope, offset = calibrate_in_general(points[rows, 0], truth[rows], origins, weights)
    assert expit(slope * points[:, 0] + offset).mean() == pytest.approx(truth.mean(), abs=0.03)


def test_slips_are_found_among_hard_cases_and_honest_doubt_is_left_alone():
    random = np.random.default_rng(0)
    scores = np.r_[random.normal(0, 0.7, 300), random.choice([-6, 6], 100)]
    labels, no_keywords = random.random(400) < expit(scores), np.zeros(400, bool)
    assert not likely_wrong(scores, labels, no_keywords)[:300].any()
    labels[-4:] = scores[-4:] < 0
    assert likely_wrong(scores, labels, no_keywords)[-4:].all()
