"""Training one attribute on labels of mixed quality."""

from dataclasses import dataclass

import numpy as np

from attributes.classifier import AttributeClassifier, calibrate, relevance, standardise
from attributes.noise import chance_wrong, likely_wrong

ORIGIN_WEIGHTS = {"keyword": 0.3, "table": 1.0, "annotator": 1.0, "correction": 1.0}
_FALLIBLE = ("keyword", "table")
# With a smaller share of either class in doubt, a second fit would change nothing.
_WORTH_A_REFIT = 0.05
# In a calibration on test faces, the training labels count as at most so many answers.
_PICKED_WORTH, _KEYWORDS_WORTH = 100, 10


@dataclass(frozen=True)
class Fitted:
    """`scores` come from models that did not see the sample. `suspects` are likely errors."""

    classifier: AttributeClassifier
    scores: np.ndarray
    suspects: np.ndarray


def are_hard_cases(origins: np.ndarray) -> bool:
    """Whether most labels were given face by face, and so are no fair sample.

    Review asks about the faces nearest the boundary, and users label those that rank highest.
    """
    return bool(np.isin(origins, _FALLIBLE).mean() < 0.5)


def train_attribute(
    features: np.ndarray,
    target: np.ndarray,
    origins: np.ndarray,
    people: np.ndarray | None = None,
    *,
    reducer: str = "pls",
    seed: int = 0,
    key_feature: int | None = None,
    population: np.ndarray | None = None,
) -> Fitted:
    """Fit, then fit again with less weight on likely errors.

    A person's answer keeps its weight, but may be among the `suspects`.
    `population` holds the features of random faces. If the labels are hard cases, it sets the
    threshold.
    """
    trust = np.array([ORIGIN_WEIGHTS[origin] for origin in origins])
    hard_cases = are_hard_cases(origins)
    classifier = AttributeClassifier(
        reducer, random_state=seed, hard_cases=hard_cases, key_feature=key_feature
    )
    classifier.fit(features, target, trust, people)
    population, factors = population if hard_cases else None, None
    if population is not None and key_feature is None:
        # The first fit stands in for a built-in measure, to say which features matter.
        guide = classifier.decision_function(population)
        factors = relevance(standardise(population)[0], guide - guide.mean())
        classifier.fit(features, target, trust, people, factors)
    scores = classifier.cv_scores_
    wrong = chance_wrong(scores, target, np.isin(origins, _FALLIBLE))
    if max(wrong[target == side].mean() for side in (0, 1)) > _WORTH_A_REFIT:
        lessened = trust * np.maximum((1 - wrong) ** 2, 1e-3)
        classifier.fit(features, target, lessened, people, factors)
    if population is not None:
        before = classifier.intercept_
        scores = scores + classifier.balance_on(population).intercept_ - before
    return Fitted(classifier, scores, likely_wrong(scores, target, origins == "keyword"))


def calibrate_in_general(
    scores: np.ndarray, target: np.ndarray, origins: np.ndarray, test_weights: np.ndarray
) -> tuple[float, float]:
    """The slope and offset to the log-odds among faces in general.

    Test faces have their weights, and training faces 0. The latter were picked by a search or for
    being hard, so they only fill in where the test faces are few.
    """
    tests, keywords = test_weights > 0, origins == "keyword"
    weight = test_weights * test_weights.sum() / max((test_weights**2).sum(), 1e-12)
    for rows, worth in (~tests & keywords, _KEYWORDS_WORTH), (~tests & ~keywords, _PICKED_WORTH):
        weight[rows] = min(worth / max(rows.sum(), 1), 1)
    return calibrate(scores, target, weight)
