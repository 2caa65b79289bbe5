"""One attribute's classifier: PLS, then a linear SVM, folded into one weight vector."""

import warnings
from typing import Self

import numpy as np
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.svm import LinearSVC
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from attributes.products import in_blocks
from attributes.reducers import REDUCERS
from attributes.svm import fit_svm

# Each is divided by the number of features.
COSTS = (0.1, 0.3, 1.0, 4.0)
# The key feature's spread, as a share of that of all the features together.
_EMPHASIS = 0.15
# Any other feature weighs (floor + its correlation with the key feature) ** power.
_RELEVANCE_FLOOR, _RELEVANCE_POWER = 0.1, 1.5
_ENOUGH_TO_TUNE = 2000
_DTYPES = (np.float32, np.float16, np.float64)


class AttributeClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier for two classes, which tunes itself by cross-validation.

    The features are standardised and reduced, and a linear SVM follows. Both classes weigh the
    same, and a score above 0 means the second. `predict_proba` is calibrated to the training
    labels' own mix of classes, so at a score of 0 it is about that class's share, and not a half.

    Parameters
    ----------
    reducer : {"pls", "pca", "lda", "none"}
        How the features are shrunk before the SVM.
    folds : int
        The most folds of the cross-validation. A small class gets fewer.
    random_state : int
        The seed of the folds.
    hard_cases : bool
        Whether the samples were picked for lying near an earlier model's boundary. Cross-validation
        among those rewards overfitting, so under 2,000 of them get a fixed, low cost.
    key_feature : int, optional
        The index of a feature that is known to tell the classes apart. It is scaled up, and so are
        the features that vary with it, so that a few labels are enough to find what matters.

    Attributes
    ----------
    coef_ : array of shape (features,)
    intercept_ : float
        The whole model, as one linear function of the unscaled features.
    n_components_, cost_
        What the cross-validation chose for the reducer and for the SVM.
    cv_scores_ : array of shape (samples,)
        Each training sample's score, from a model that did not see it.
    calibration_ : tuple of float
        The slope and offset from a score to log-odds.

    Examples
    --------
    >>> model = AttributeClassifier().fit(features, labels, groups=people)
    >>> model.predict_proba(new_features)[:, 1]
    """

    def __init__(
        self,
        reducer: str = "pls",
        folds: int = 10,
        random_state: int = 0,
        hard_cases: bool = False,
        key_feature: int | None = None,
    ) -> None:
        self.reducer = reducer
        self.folds = folds
        self.hard_cases = hard_cases
        self.random_state = random_state
        self.key_feature = key_feature

    def fit(
        self,
        X: np.ndarray,  # noqa: N803 - scikit-learn's name
        y: np.ndarray,
        sample_weight: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        feature_weights: np.ndarray | None = None,
    ) -> Self:
        """Choose the number of components and the cost, and fit on all samples.

        Parameters
        ----------
        X : array of shape (samples, features)
        y : array of shape (samples,)
            Two classes, with at least two samples of each.
        sample_weight : array of shape (samples,), optional
            How far each label is trusted.
        groups : array of shape (samples,), optional
            Samples that share a value, such as the photos of one person, stay in one fold.
        feature_weights : array of shape (features,), optional
            A factor for each standardised feature, in place of those that `key_feature` gives.

        Returns
        -------
        self
        """
        # Looking for NaN is slow in half precision, so `standardise` does it.
        features, y = validate_data(self, X, y, dtype=_DTYPES, ensure_all_finite=False)
        check_classification_targets(y)
        self.classes_, target = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2 or np.bincount(target).min() < 2:
            raise ValueError("It takes two classes, with at least two samples of each.")
        trust = np.ones(len(target)) if sample_weight is None else np.asarray(sample_weight, float)
        with threadpool_limits(1):  # `on_all_cores` says why.
            self._fit(features, target, trust, self._held_out(target, groups), feature_weights)
        return self

    def _fit(
        self,
        features: np.ndarray,
        target: np.ndarray,
        trust: np.ndarray,
        held_out: list[np.ndarray],
        factors: np.ndarray | None,
    ) -> None:
        data, mean, scale = standardise(features)
        if factors is None and self.key_feature is not None:
            factors = emphasis(data, self.key_feature)
        if factors is not None:
            data *= factors
            scale /= factors
        # One row for each fold, and a last for the final model.
        weights = np.array([balanced(target, trust * ~mask) for mask in (*held_out, target < 0)])

        reduce, counts = REDUCERS[self.reducer]
        if reduce is None:
            inputs, counts = [data] * len(weights), (data.shape[1],)
        else:
            projections = reduce(data, target, weights, counts[-1], self.random_state)
            inputs = list(projections.scores)

        is_fragile = self.hard_cases and len(target) < _ENOUGH_TO_TUNE
        costs, counts = (COSTS[1:2], counts[-2:]) if is_fragile else (COSTS, counts)
        tried = {
            (count, cost): self._cross_validate(inputs, target, weights, held_out, count, cost)
            for count in sorted({min(count, inputs[0].shape[1]) for count in counts})
            for cost in (cost / data.shape[1] for cost in costs)
        }
        count, cost = max(tried, key=lambda choice: _merit(tried[choice], target, weights[-1]))
        weight, bias = self._svm(inputs[-1][:, :count], target, weights[-1], cost)
        if reduce is not None:
            bias -= projections.offsets[-1, :count] @ weight
            weight = projections.rotations[-1, :, :count] @ weight

        threshold = balanced_threshold(tried[count, cost], target, weights[-1])
        self.n_components_, self.cost_ = count, cost
        self.coef_ = (weight / scale).astype(np.float32)
        self.intercept_ = float(bias - threshold - self.coef_ @ mean)
        self.cv_scores_ = tried[count, cost] - threshold
        self.calibration_ = calibrate(self.cv_scores_, target, trust)

    def balance_on(self, population: np.ndarray) -> Self:
        """Move the score's 0 to where both kinds of error weigh the same among these samples.

        Samples that were picked for being hard misplace the threshold, but not the probabilities.
        So it goes where the probability equals the population's mean. No labels are needed.

        Parameters
        ----------
        population : array of shape (samples, features)
            A random sample of what the model will be used on.

        Returns
        -------
        self
        """
        slope, offset = self.calibration_
        if slope > 0:
            share = self.predict_proba(population)[:, 1].mean()
            log_odds = float(logit(np.clip(share, 1e-3, 1 - 1e-3)))
            shift = (log_odds - offset) / slope
            self.intercept_ -= shift
            self.cv_scores_ = self.cv_scores_ - shift
            self.calibration_ = slope, log_odds
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:  # noqa: N803
        """The score of each row of `X`. Above 0 means the second of `classes_`."""
        check_is_fitted(self)
        features = validate_data(self, X, reset=False, dtype=_DTYPES)
        return in_blocks(features, self.coef_) + self.intercept_

    def predict(self, X: np.ndarray) -> np.ndarray:  # noqa: N803
        """The class of each row of `X`."""
        present = self.decision_function(X) > 0
        return self.classes_[present.astype(int)]

    def predict_proba(self, X: np.ndarray) -> np.ndarray:  # noqa: N803
        """The probability of each of `classes_`, as an array of shape (samples, 2)."""
        scores = self.decision_function(X)
        slope, offset = self.calibration_
        chance = expit(slope * scores + offset)
        return np.c_[1 - chance, chance]

    def _held_out(self, target: np.ndarray, groups: np.ndarray | None) -> list[np.ndarray]:
        count = min(self.folds, np.bincount(target).min())
        splitter = StratifiedKFold
        if groups is not None and len(set(groups)) < len(groups):
            # Unless each class has two groups, some fold would have to learn from one class.
            fewest = min(len(set(np.asarray(groups)[target == side])) for side in (0, 1))
            if fewest >= 2:
                splitter, count = StratifiedGroupKFold, min(count, fewest)
        folds = splitter(count, shuffle=True, random_state=self.random_state)
        splits = folds.split(target, target, groups if splitter is StratifiedGroupKFold else None)
        return [np.isin(np.arange(len(target)), test) for _, test in splits]

    def _cross_validate(
        self,
        inputs: list[np.ndarray],
        target: np.ndarray,
        weights: np.ndarray,
        held_out: list[np.ndarray],
        count: int,
        cost: float,
    ) -> np.ndarray:
        scores = np.zeros(len(target))
        for values, weight, mask in zip(inputs, weights, held_out, strict=False):
            if len(set(target[~mask])) == 2:
                coefficients, bias = self._svm(values[:, :count], target, weight, cost)
                scores[mask] = values[mask, :count] @ coefficients + bias
        return scores

    def _svm(
        self, values: np.ndarray, target: np.ndarray, weight: np.ndarray, cost: float
    ) -> tuple[np.ndarray, float]:
        if self.reducer != "none":
            return fit_svm(values, target, weight, cost)
        svm = LinearSVC(C=cost, intercept_scaling=30, tol=1e-2, random_state=self.random_state)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            svm.fit(values, target, sample_weight=weight)
        return svm.coef_[0], float(svm.intercept_[0])


def standardise(features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A centred and scaled float32 copy, with its mean and scale. It is the only copy made."""
    data = np.array(features, np.float32, order="C")
    mean = data.mean(axis=0, dtype=np.float64)
    assert_all_finite(mean, input_name="X")
    data -= mean.astype(np.float32)
    deviation = np.sqrt(np.einsum("ij,ij->j", data, data) / len(data))
    # Without a floor, a bin that is nearly always empty would be blown up into noise.
    scale = deviation + 0.1 * np.median(deviation) + 1e-6
    data /= scale
    return data, mean, scale


def calibrate(scores: np.ndarray, target: np.ndarray, weight: np.ndarray) -> tuple[float, float]:
    """Platt scaling: the slope and offset from a score to log-odds."""
    platt = LogisticRegression(C=10).fit(scores[:, None], target, sample_weight=weight)
    if platt.coef_[0, 0] < 0:  # A model no better than chance knows only the classes' mix.
        return 0.0, float(logit(np.average(target, weights=weight)))
    return float(platt.coef_[0, 0]), float(platt.intercept_[0])


def emphasis(data: np.ndarray, key: int) -> np.ndarray:
    """A factor for each standardised feature. It uses no label, so every fold can share it."""
    factors = relevance(data, data[:, key])
    factors[key] = max(factors[key], _EMPHASIS * np.sqrt(len(factors)))
    return factors


def relevance(data: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """A factor for each standardised feature, by how closely it follows a centred `guide`."""
    lengths = np.sqrt(np.einsum("ij,ij->j", data, data)) + 1e-6
    correlations = guide @ data / (lengths * (np.linalg.norm(guide) + 1e-6))
    factors = (_RELEVANCE_FLOOR + np.abs(correlations)) ** _RELEVANCE_POWER
    return factors / np.sqrt(np.mean(factors**2))


def balanced(target: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Rescale so that both classes weigh the same, and a sample weighs about 1."""
    totals = np.bincount(target, weight, minlength=2)
    return weight * np.count_nonzero(weight) / (2 * np.maximum(totals[target], 1e-12))


def balanced_threshold(scores: np.ndarray, target: np.ndarray, weight: np.ndarray) -> float:
    """Where the smoothed balanced accuracy peaks. Wrong labels in either class do not move it."""
    sign = 2 * target - 1
    means = [np.average(scores[target == side], weights=weight[target == side]) for side in (0, 1)]
    # Smoothing over a share of the gap keeps a few samples from deciding.
    width = max(abs(means[1] - means[0]) * 1.5 * np.bincount(target).min() ** -0.4, 1e-6)
    candidates = np.linspace(means[0], means[1], 41)
    gains = [weight @ expit(sign * (scores - candidate) / width) for candidate in candidates]
    return float(candidates[np.argmax(gains)])


def _merit(scores: np.ndarray, target: np.ndarray, weight: np.ndarray) -> float:
    """The weighted correlation with the labels. Unlike AUC, it still ranks flawless models."""
    covariance = np.cov(scores, target, aweights=weight)
    return float(covariance[0, 1] / np.sqrt(covariance[0, 0] + 1e-18))
