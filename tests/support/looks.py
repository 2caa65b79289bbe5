"""Having the screen doubt chosen faces, since no package ships a picture of a child or a statue."""

from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

import numpy as np

from curate.duplicates.registration import decoded
from curate.ingest.analysis import analyse
from periocular.finders import DEFAULT_FINDER
from periocular.look import Finding, Look
from tests.support.faces import jpeg


@cache
def _aligned(subject):
    return decoded(analyse(jpeg(subject), DEFAULT_FINDER, screened=False).thumbnail)


@contextmanager
def looking(looks):
    """By ORL subject, the look of their first photo and its near copies.

    A subject with a higher number looks older. Worker processes do not see this.
    """
    seen = []

    def look_at(pixels):
        seen.append(pixels)
        for subject, look in looks.items():
            if np.abs(_aligned(subject) - pixels.astype(float)).mean() < 5:
                return Finding(Look(look), subject)
        return Finding(Look.ADULT)

    with (
        patch("curate.ingest.analysis.look_at", look_at),
        patch("periocular.screen.look_at", look_at),
    ):
        yield seen
