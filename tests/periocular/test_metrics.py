import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import brentq
from sklearn.metrics import calinski_harabasz_score, roc_curve, top_k_accuracy_score

from periocular import metrics

scores = st.lists(st.integers(-20, 20), min_size=1, max_size=40).map(lambda v: np.array(v, float))


def roc(genuine, impostor):
    truth = np.r_[np.ones_like(genuine), np.zeros_like(impostor)]
    return roc_curve(truth, np.r_[genuine, impostor], drop_intermediate=False)[:2]


@given(scores, scores)
def test_eer_is_where_scikit_learns_roc_crosses_the_diagonal(genuine, impostor):
    false, true = roc(genuine, impostor)
    steps = np.arange(len(false))
    crossing = brentq(lambda t: np.interp(t, steps, false + true - 1), 0, steps[-1])
    assert metrics.equal_error_rate(genuine, impostor) == pytest.approx(
        np.interp(crossing, steps, false)
    )


@given(scores, scores, st.sampled_from([0, 0.01, 0.1, 0.25]))
def test_fnmr_is_the_best_point_of_scikit_learns_roc_within_the_limit(genuine, impostor, limit):
    false, true = roc(genuine, impostor)
    assert metrics.miss_rates_at(genuine, impostor, [limit]) == pytest.approx(
        [1 - true[false <= limit].max()]
    )


def test_cmc_is_top_k_accuracy():
    random = np.random.default_rng(0)
    truth, table = random.integers(12, size=200), random.normal(size=(200, 12))
    own = truth[:, None] == np.arange(12)
    ranks = metrics.ranks(table[own], np.where(own, np.nan, table))
    theirs = [top_k_accuracy_score(truth, table, k=k) for k in range(1, 9)]
    assert metrics.cumulative_match(ranks, 8) == pytest.approx(theirs)


def test_a_tie_or_a_missing_score_is_a_miss():
    assert list(metrics.ranks(np.array([1.0, np.nan]), np.array([[1.0], [0.0]]))) == [2, np.inf]


def test_open_set_rate_by_hand():
    mated, others = np.array([9, 5, 3.5, np.nan]), np.array([1.0, 6, 2, 4])
    assert [metrics.named_rightly(mated, others, rate) for rate in (0, 0.25, 0.5)] == [1, 1, 2]


def test_d_prime_of_known_normals():
    random = np.random.default_rng(0)
    assert metrics.d_prime(
        random.normal(6, 2, 50_000), random.normal(0, 2, 50_000)
    ) == pytest.approx(3, abs=0.03)


def test_scatter_ratio_is_calinski_harabasz_without_its_degrees_of_freedom():
    points, classes = np.random.default_rng(0).normal(size=(60, 7)), np.arange(60) % 5
    assert np.divide(*metrics.scatter(points, classes)) == pytest.approx(
        calinski_harabasz_score(points, classes) * 4 / 55
    )


def test_the_interval_counts_subjects_and_not_their_probes():
    hits = np.random.default_rng(0).random(50) < 0.7
    theirs = stats.binomtest(int(hits.sum()), 50).proportion_ci()
    ours = metrics.subject_interval(hits.repeat(10), np.arange(50).repeat(10))
    assert ours == pytest.approx(tuple(theirs))


def test_a_flawless_score_has_an_exact_interval():
    theirs = stats.binomtest(20, 20).proportion_ci()
    assert metrics.subject_interval(np.ones(60, bool), np.arange(60) % 20) == pytest.approx(
        tuple(theirs)
    )


@pytest.mark.parametrize("probes_each", [1, 4, 9])
def test_fewer_misses_never_lower_the_interval(probes_each):
    subjects = np.arange(50).repeat(probes_each)
    order = np.random.default_rng(0).permutation(len(subjects))
    lows = [metrics.subject_interval(order >= misses, subjects)[0] for misses in range(4)]
    assert lows == sorted(lows, reverse=True)


def test_the_paired_interval_is_the_t_tests_on_subjects_where_there_are_many_differences():
    random = np.random.default_rng(0)
    gains = np.clip(random.normal(0.1, 0.5, (200, 1)) + random.normal(0, 0.5, (200, 6)), -1, 1)
    theirs = stats.ttest_1samp(gains.round().mean(axis=1), 0)
    interval, p = metrics.paired_interval(gains.round().ravel(), np.arange(200).repeat(6))
    assert interval == pytest.approx(tuple(theirs.confidence_interval()), abs=2e-4)
    assert p == pytest.approx(theirs.pvalue, rel=0.05)


@pytest.mark.parametrize("wins", range(9))
def test_a_few_wins_count_as_in_mcnemars_exact_test(wins):
    (low, high), _ = metrics.paired_interval((np.arange(300) < wins).astype(int), np.arange(300))
    assert (low > 0) == bool(wins and stats.binomtest(wins, wins).pvalue < 0.05)
    assert high > 0


@given(st.integers(0, 1000))
def test_a_resampled_eer_is_that_of_the_repeated_probes(seed):
    random, members = np.random.default_rng(seed), np.arange(18) // 3
    is_mate = members[:, None] == np.arange(6)
    table = (random.normal(size=(18, 6)) + is_mate).round(1).astype(np.float32)
    weights = random.multinomial(6, [1 / 6] * 6)
    rows = np.arange(18).repeat(weights[members])
    plain = metrics.equal_error_rate(table[rows][is_mate[rows]], table[rows][~is_mate[rows]])
    assert metrics.resampled_eers(table, is_mate, members, weights[None]) == pytest.approx([plain])
