import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.svm import LinearSVC

from attributes.pls import fit_pls
from attributes.reducers import REDUCERS
from attributes.svm import fit_svm


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    data = random.normal(size=(120, 40)) @ random.normal(size=(40, 300)) + 3
    target = (data[:, :5].sum(axis=1) + random.normal(size=120) > 15).astype(int)
    return data, target


def test_each_fold_has_scikit_learns_scores_on_training_and_held_out_rows(problem):
    data, target = problem
    weights = np.array([np.arange(120) % 3 != fold for fold in range(3)], float)
    ours = fit_pls(data, target, weights, 8)
    for fold, inside in enumerate(weights.astype(bool)):
        theirs = PLSRegression(8, scale=False).fit(data[inside], target[inside]).transform(data)
        assert np.abs(ours.scores[fold]) == pytest.approx(np.abs(theirs), abs=1e-6)
        assert data @ ours.rotations[fold] - ours.offsets[fold] == pytest.approx(ours.scores[fold])


def test_a_weight_of_two_is_a_repeated_row(problem):
    data, target = problem
    counts = 1 + np.arange(120) % 2
    ours = fit_pls(data, target, counts[None].astype(float), 5).scores[0]
    theirs = PLSRegression(5, scale=False).fit(data.repeat(counts, 0), target.repeat(counts))
    assert np.abs(ours) == pytest.approx(np.abs(theirs.transform(data)), abs=1e-6)


def test_the_svm_sees_the_features_on_scikit_learns_weight_vectors(problem):
    data, target = problem
    axes = REDUCERS["pls"][0](data, target, np.ones((1, 120)), 6, 0).rotations[0]
    theirs = PLSRegression(6, scale=False).fit(data, target).x_weights_
    assert np.abs(axes) == pytest.approx(np.abs(theirs), abs=1e-6)


def test_components_past_the_rank_are_zero(problem):
    data, _ = problem
    scores = fit_pls(data[:6], np.arange(6) % 2, np.ones((1, 6)), 10).scores[0]
    assert not scores[:, 5:].any()
    assert scores[:, 0].any()


@pytest.mark.parametrize("cost", [1e-3, 0.1, 1])
def test_svm_is_liblinears(problem, cost):
    data, target = problem
    values, weight = data[:, :4] / 5, np.random.default_rng(1).uniform(0.3, 2, 120)
    theirs = LinearSVC(C=cost, intercept_scaling=1e3, tol=1e-10, max_iter=10_000)
    theirs.fit(values, target, sample_weight=weight)
    coefficients, bias = fit_svm(values, target, weight, cost)
    assert [*coefficients, bias] == pytest.approx([*theirs.coef_[0], *theirs.intercept_], abs=2e-3)
