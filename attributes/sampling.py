"""Drawing test faces by a model's score, so that their answers can be weighted back.

Every face has a chance of having been drawn so far, and its answer weighs the inverse of that. A
draw only ever raises the chances, so the model may change, and faces may arrive, between draws.
"""

import numpy as np

# This share of the draws is blind to the model, which bounds the weights where it is wrong.
_AT_RANDOM = 0.2
# A better model is drawn for as if it were only this good: a figure near 100% needs its positives.
_BEST_RECALL, _BEST_SPECIFICITY = 0.8, 0.97
# A model with few labels is too timid, and would spend the draws on faces that it gets right.
_BOLDNESS = 2
# With no model, a built-in measure is taken for a weak model of a rare trait.
_MEASURE_SLOPE, _MEASURE_OFFSET = 0.6, -2.0


def interest(probabilities: np.ndarray) -> np.ndarray:
    """How much each face's answer would steady the balanced accuracy. The mean is 1.

    It is the expected size of the face's effect on the figure (Sawade and others, 2010).
    """
    chance = np.clip(probabilities.astype(float), 1e-4, 1 - 1e-4)
    usual = chance.mean() / (1 - chance.mean())
    lift = chance / (1 - chance) / usual
    chance, present = 1 - 1 / (1 + usual * lift**_BOLDNESS), lift > 1
    share = chance.mean()
    recall = min(np.average(present, weights=chance), _BEST_RECALL)
    specificity = min(np.average(~present, weights=1 - chance), _BEST_SPECIFICITY)
    effect = np.sqrt(
        chance * ((present - recall) / share) ** 2
        + (1 - chance) * ((~present - specificity) / (1 - share)) ** 2
    )
    return _AT_RANDOM + (1 - _AT_RANDOM) * (effect + 1e-9) / (effect.mean() + 1e-9)


def rough_probabilities(measures: np.ndarray) -> np.ndarray:
    """A stand-in for a model's probabilities, from the order of a built-in measure."""
    place = (np.argsort(np.argsort(measures, kind="stable")) + 0.5) / len(measures)
    log_odds = _MEASURE_SLOPE * np.log(place / (1 - place)) + _MEASURE_OFFSET
    return 1 / (1 + np.exp(-log_odds))


def draw(
    chances: np.ndarray,
    drawn: np.ndarray,
    interests: np.ndarray,
    unanswered: np.ndarray,
    count: int,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Draw until `count` more of the `unanswered` faces are in. Returns `chances` and `drawn` anew.

    This is priority sampling (Duffield, Lund and Thorup, 2007). A face is in once its chance passes
    a uniform random number of its own, and chances rise with `interests` until enough are in. Of a
    face that is still out, all that is known is that its number lies above its chance.
    """
    levels = random.uniform(chances, 1) / interests
    waiting = levels[unanswered & ~drawn]
    if len(waiting) <= count:
        return np.ones(len(chances)), np.ones(len(chances), bool)
    level = np.partition(waiting, count)[count]
    return np.clip(level * interests, chances, 1), drawn | (levels < level)
