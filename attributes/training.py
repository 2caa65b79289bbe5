"""Training one attribute on labels of mixed quality."""

from dataclasses import dataclass

import numpy as np

from attributes.classifier import AttributeClassifier
from attributes.noise import chance_wrong

ORIGIN_WEIGHTS = {"keyword": 0.3, "table": 1.0, "annotator": 1.0, "correction": 1.0}
_FALLIBLE = ("keyword", "table")
# With a smaller share of either class in doubt, a second fit would change nothing.
_WORTH_A_REFIT = 0.05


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
    """Fit, then fit again with less weight on likely errors. A person's answer is never doubted.

    `population` holds the features of random faces. If the labels are hard cases, it sets the
    threshold.
    """
    trust = np.array([ORIGIN_WEIGHTS[origin] for origin in origins])
    hard_cases = are_hard_cases(origins)
    classifier = AttributeClassifier(
        reducer, random_state=seed, hard_cases=hard_cases, key_feature=key_feature
    )
    scores = classifier.fit(features, target, trust, people).cv_scores_
    wrong = chance_wrong(scores, target, np.isin(origins, _FALLIBLE))
    if max(wrong[target == side].mean() for side in (0, 1)) > _WORTH_A_REFIT:
        classifier.fit(features, target, trust * np.maximum((1 - wrong) ** 2, 1e-3), people)
    if hard_cases and population is not None:
        classifier.balance_on(population)
    return Fitted(classifier, scores, wrong > 0.5)
