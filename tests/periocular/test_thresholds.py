import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from periocular.calibration import Tail, best_of_other_subjects
from periocular.gallery import Entry, Gallery
from periocular.matchers.untrained import Untrained
from periocular.thresholds import Thresholds

MATCHER = Untrained()
MATCHER.restore({})  # One minus the distance, with no corrections.


def people(count, spread, seed):
    return np.random.default_rng(seed).normal(0, spread, (count, 24)).astype(np.float32)


def thresholds_for(templates):
    training = people(200, 0.1, 0)
    scores = best_of_other_subjects(MATCHER.compare(training, training), np.arange(200))
    entries = [Entry(str(n), str(n), "", 2, template) for n, template in enumerate(templates)]
    gallery = Gallery("").adding(entries) if entries else Gallery("")
    return Thresholds(MATCHER, {4: Tail.of(scores, 19_900, ceiling=0.95)}, gallery)


@pytest.mark.parametrize("spread", [0.1, 0.07, 0.04, 0.001])
@pytest.mark.parametrize("enrolled", [8, 40, 400])
def test_few_strangers_are_named_even_where_people_look_more_alike(spread, enrolled):
    templates = people(enrolled, spread, 1)
    best = MATCHER.compare(people(2000, spread, 2), templates).max(axis=1)
    threshold = thresholds_for(templates).for_search(2, 0.01)
    assert (best > threshold).mean() <= 0.02
    assert threshold < 1


@pytest.mark.parametrize("scores", [stats.weibull_min(1 / 0.6, 2, 3), stats.norm(0.4, 0.1)])
@pytest.mark.parametrize("templates", [1, 30, 1000])
def test_the_share_of_strangers_named_holds_as_the_gallery_grows(scores, templates):
    tail = Tail.of(scores.rvs(100_000, random_state=0), pairs=5000)
    assert 0.002 < 1 - scores.cdf(tail.search_threshold(0.01, templates)) ** templates < 0.013


@pytest.mark.parametrize("enrolled_photos", [6, 18])
def test_a_subjects_photos_are_not_counted_twice(enrolled_photos):
    best_of_six = stats.norm.rvs(size=(100_000, 6), random_state=0).max(axis=1)
    tail = Tail.of(best_of_six, pairs=5000, photos=6)
    threshold = tail.search_threshold(0.01, tail.chances(np.full(20, enrolled_photos)))
    assert 1 - stats.norm.cdf(threshold) ** (20 * enrolled_photos) == pytest.approx(0.01, rel=0.3)


def test_a_gallery_never_lowers_a_threshold():
    alone, varied = thresholds_for([]), thresholds_for(people(40, 0.3, 1))
    assert varied.for_pair(4, 0.001) == alone.for_pair(4, 0.001)


def test_one_person_enrolled_under_two_names_hardly_moves_the_threshold():
    templates = people(30, 0.1, 1)
    clean = thresholds_for(templates).for_search(2, 0.01)
    templates[1] = templates[0] + 0.01
    assert thresholds_for(templates).for_search(2, 0.01) == pytest.approx(clean, abs=0.05)


@given(st.floats(1e-9, 0.5), st.integers(6, 10**6), st.integers(1, 500))
def test_the_chance_at_a_threshold_is_the_rate_that_was_asked_for(rate, pairs, enrolled):
    tail = Tail(0.3, 0.02, pairs, np.inf, 1, 0.6)
    assert tail.rate(tail.threshold(rate)) == pytest.approx(rate, rel=1e-4)
    assert tail.search_rate(tail.search_threshold(rate, enrolled), enrolled) == pytest.approx(
        rate, rel=1e-4
    )
