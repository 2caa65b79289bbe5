"""Finding labels that are probably wrong, from scores that never saw them."""

import numpy as np


def likely_errors(scores: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The samples that look more like the other class than that class's own typical member does.

    This is the rule of confident learning (Northcutt, Jiang and Chuang, 2021), with medians, which
    the wrong labels disturb less. A model no better than chance accuses nobody.
    """
    absent, present = (np.median(scores[target == side]) for side in (0, 1))
    if present - absent < 0.5 * scores.std():
        return np.zeros(len(scores), bool)
    return np.where(target == 1, scores < absent, scores > present)
