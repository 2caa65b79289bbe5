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


def train_attribute(
    features: np.ndarray,
    target: np.ndarray,
    origins: np.ndarray,
    people: np.ndarray | None = None,
    *,
    reducer: str = "pls",
    seed: int = 0,
) -> Fitted:
    """Fit, then fit again with less weight on likely errors. A person's answer is never doubted."""
    trust = np.array([ORIGIN_WEIGHTS[origin] for origin in origins])
    # Review asks about the faces that the last model was least sure of.
    hard_cases = bool((origins == "annotator").mean() > 0.5)
    classifier = AttributeClassifier(reducer, random_state=seed, hard_cases=hard_cases)
    scores = classifier.fit(features, target, trust, people).cv_scores_
    wrong = chance_wrong(scores, target, np.isin(origins, _FALLIBLE))
    if max(wrong[target == side].mean() for side in (0, 1)) > _WORTH_A_REFIT:
        classifier.fit(features, target, trust * np.maximum((1 - wrong) ** 2, 1e-3), people)
    return Fitted(classifier, scores, wrong > 0.5)
