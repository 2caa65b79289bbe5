"""One search of a gallery, from all that is known of a person."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from periocular.gallery import Gallery
from periocular.matchers.base import Features, Matcher

# The best photo's share of a pooled score. The rest is the score of the photos' mean features.
_BEST_SHARE = 0.25
# Pooled, `n` photos give a stranger as many tries as `n` to this power. Both chosen on CelebA.
_POOLED_TRIES = 0.65


class Search(NamedTuple):
    """`scores` has one for each enrolled subject, and `by_photo` a row of them for each photo.

    A stranger is as likely to reach a score as in so many `tries` with one photo each.
    """

    scores: np.ndarray
    by_photo: np.ndarray
    tries: float


def search(matcher: Matcher, gallery: Gallery, views: Sequence[Features]) -> Search:
    """Each of `views` holds some photos of the person, all as given or all mirrored."""
    best, by_photo, tries = [], [], 0.0
    for photos in views:
        by_photo.append(scores := gallery.scores(matcher, matcher.encode(photos)))
        best.append(np.fmax.reduce(scores))
        if len(scores) > 1 and matcher.discounts_common_faces:
            mean = {name: values.mean(axis=0, keepdims=True) for name, values in photos.items()}
            (pooled,) = gallery.scores(matcher, matcher.encode(mean))
            best[-1] = _BEST_SHARE * best[-1] + (1 - _BEST_SHARE) * pooled
            tries += len(scores) ** _POOLED_TRIES
        else:
            tries += len(scores)
    return Search(np.fmax.reduce(best), np.vstack(by_photo), tries)
