import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.calibration import calibration_curve
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import cross_val_score

from attributes.accuracy import measure_accuracy
from attributes.classifier import AttributeClassifier
from attributes.matcher import equation_10
from attributes.reducers import REDUCERS
from attributes.selection import Pool, choose
from attributes.training import train_attribute


def sample(count, seed, share=0.3, gap=0.55):
    random = np.random.default_rng(seed)
    target = random.random(count) < share
    shared = random.normal(size=(count, 1)) * np.linspace(-1, 1, 60)
    return (random.normal(size=(count, 60)) + shared + gap * target[:, None]) * np.arange(
        1, 61
    ) + 50, target


@pytest.mark.parametrize("wrong", [np.nan, np.inf, -np.inf])
def test_a_feature_that_is_no_finite_number_is_refused(wrong):
    features, target = sample(40, 0)
    features[3, 7] = wrong
    with pytest.raises(ValueError, match="Input X contains"):
        AttributeClassifier().fit(features.astype(np.float16), target)


@pytest.mark.parametrize("reducer", REDUCERS)
def test_each_reducer_learns_a_rare_class(reducer):
    model = AttributeClassifier(reducer).fit(*sample(600, 0, share=0.1))
    features, target = sample(3000, 1, share=0.1)
    assert balanced_accuracy_score(target, model.decision_function(features) > 0) > 0.93


def test_it_is_a_scikit_learn_estimator():
    features, target = sample(200, 0)
    assert (
        cross_val_score(AttributeClassifier(), features, np.where(target, "yes", "no")).mean() > 0.9
    )


def test_probabilities_are_calibrated():
    model = AttributeClassifier().fit(*sample(2000, 0, gap=0.2))
    features, target = sample(20_000, 1, gap=0.2)
    observed, stated = calibration_curve(
        target, model.predict_proba(features)[:, 1], strategy="quantile"
    )
    assert observed == pytest.approx(stated, abs=0.04)


def test_out_of_fold_scores_do_not_reward_remembering_a_person():
    random = np.random.default_rng(0)
    people = np.arange(60).repeat(5)
    features = random.normal(size=(60, 200))[people] + 0.1 * random.normal(size=(300, 200))
    target = people % 2 == 0
    scores = AttributeClassifier().fit(features, target, groups=people).cv_scores_
    assert balanced_accuracy_score(target, scores > 0) < 0.7


def test_wrong_keywords_are_found_and_so_are_an_annotators():
    features, truth = sample(900, 0)
    wrong = ~truth & (np.random.default_rng(1).random(900) < 0.18)
    origins = np.where(np.arange(900) < 100, "annotator", "keyword")
    suspects = train_attribute(features, truth | wrong, origins).suspects
    assert suspects[:100][wrong[:100]].mean() > 0.6
    assert wrong[suspects].mean() > 0.85
    assert suspects[100:][wrong[100:]].mean() > 0.85
    assert train_attribute(features, truth, origins).suspects.sum() <= 3


def test_the_interval_covers_the_truth_about_as_often_as_it_says():
    random, truth, covered = np.random.default_rng(0), np.arange(150) < 40, 0
    for _ in range(100):
        scores = np.where(truth, 1, -1) * np.where(random.random(150) < 0.8, 1, -1)
        accuracy = measure_accuracy(scores, truth, np.arange(150), seed=0)
        assert accuracy.balanced_accuracy == pytest.approx(
            balanced_accuracy_score(truth, scores > 0)
        )
        covered += accuracy.interval[0] <= 0.8 <= accuracy.interval[1]
    assert 89 <= covered < 100


def test_equation_10_by_hand():
    score = equation_10(np.array([1.0, -2, 3, -1]), np.array([[0.5, -1, -3, 2]]))
    assert score == pytest.approx([np.exp(-0.25 * 1.5) + 2 / 4])


@given(st.integers(0, 60), st.integers(0, 80), st.booleans())
def test_a_batch_is_always_filled_and_has_no_repeat(size, count, has_model):
    random = np.random.default_rng(size)
    model = (random.random(size), random.normal(size=(size, 4))) if has_model else ()
    pool = Pool(random.choice([0, 1, np.nan], size), *(random.random((2, size)) < 0.3), *model)
    chosen = choose(pool, count, random)
    assert len(chosen) == len(set(chosen)) == min(size, count)


def test_with_no_model_keyword_positives_and_contrasts_come_first():
    claims, none = np.array([np.nan] * 20 + [1] * 20 + [0] * 3), np.zeros(43, bool)
    chosen = choose(Pool(claims, none, none), 8, np.random.default_rng(0))
    assert sorted(claims[chosen]) == [0] * 3 + [1] * 5


def test_a_likely_error_is_asked_about_though_the_model_is_sure():
    chances, suspects = np.linspace(0.5, 1, 50), np.arange(50) == 49
    pool = Pool(
        np.zeros(50), suspects, suspects, chances, np.random.default_rng(0).normal(size=(50, 4))
    )
    assert 49 in choose(pool, 5, np.random.default_rng(0))


def test_the_faces_nearest_an_even_chance_are_asked_about():
    random, none = np.random.default_rng(0), np.zeros(201, bool)
    chances = np.linspace(0, 1, 201)
    pool = Pool(np.full(201, np.nan), none, none, chances, random.normal(size=(201, 4)))
    assert np.abs(chances[choose(pool, 10, random)] - 0.5).max() < 0.06


def test_probability_never_falls_as_the_score_rises():
    slopes = [
        AttributeClassifier().fit(*sample(40, seed, gap=0)).calibration_[0] for seed in range(12)
    ]
    assert min(slopes) == 0


def test_a_key_feature_lets_few_labels_find_it_among_many():
    random = np.random.default_rng(0)
    features, truth = random.normal(size=(540, 3000)), np.arange(540) % 2
    features[:, -2] += 3 * truth
    plain, guided = (
        AttributeClassifier(key_feature=key).fit(features[:40], truth[:40]) for key in (None, -2)
    )
    assert plain.score(features[40:], truth[40:]) < 0.7
    assert guided.score(features[40:], truth[40:]) > 0.8


def test_features_that_vary_with_the_key_feature_count_for_more():
    """The key follows the class loosely. Thirty features follow it too, and 3,000 are noise."""
    random = np.random.default_rng(0)
    trait, features = random.normal(size=1100), random.normal(size=(1100, 3031))
    features[:, -31:] += trait[:, None]
    plain, guided = (
        AttributeClassifier(key_feature=key).fit(features[:100], trait[:100] > 0)
        for key in (None, -1)
    )
    key_alone = np.mean((features[100:, -1] > 0) == (trait[100:] > 0))
    plain_score, guided_score = (m.score(features[100:], trait[100:] > 0) for m in (plain, guided))
    assert guided_score > max(plain_score, key_alone) + 0.03


@pytest.mark.parametrize("origin", ["annotator", "correction"])
def test_random_faces_put_right_the_threshold_of_hard_cases(origin):
    """The classes are normal around 0 and 2, so the balanced threshold is 1 however rare one is."""
    random = np.random.default_rng(0)
    truth = random.random(20_000) < 0.1
    features = (2 * truth + random.normal(size=len(truth)))[:, None]
    hard = np.abs(features[:, 0] - 2.1) < 0.7
    data = features[hard], truth[hard], np.full(hard.sum(), origin)
    fits = [train_attribute(*data, population=p).classifier for p in (None, features[:500])]
    thresholds = [-fit.intercept_ / fit.coef_[0] for fit in fits]
    assert thresholds[0] > 1.7
    assert thresholds[1] == pytest.approx(1, abs=0.2)
    assert fits[1].predict_proba(features) == pytest.approx(
        fits[0].predict_proba(features), abs=1e-5
    )
