"""The pupil and the iris of an infrared close-up, whatever their size and the camera's tones."""

import numpy as np

from periocular.circles import (
    IRIS_ARC,
    PUPIL_ARC,
    Circle,
    at_width,
    best_circle,
    dark_discs,
    is_grey,
    log_tones,
    places_around,
    steady_rise,
    tones_along,
)
from periocular.image import Picture

_CANDIDATES = 5
# Each candidate is looked at with this many pixels to its radius, so that no constant below
# depends on the picture's size.
_RADIUS = 11
# An iris is this many times as wide as its pupil.
_IRIS_OVER_PUPIL = np.geomspace(1.45, 5.2, 60)
# In visible light the dark disc is a whole iris. Around it lie lids, and no even ring.
_LEAST_MERIT = 0.6
# An iris whose radius is under this share of the picture may be a pale one in a grey photo of a
# face. It counts only if it is clear, and has as many pixels as a close-up's.
_CLOSE_SHARE, _CLEAR_MERIT, _LEAST_PIXELS = 0.14, 1.1, 25


def find_iris(picture: Picture, near: np.ndarray | None = None) -> Circle | None:
    """The iris around its pupil's centre, if the image is grey and shows a dark pupil in it.

    `near` is a point of the pupil, if one is known.
    """
    if not is_grey(at_width(picture, 160)):
        return None
    large = _CLOSE_SHARE * max(picture.width, picture.height)
    found = [
        (merit * (1 + shade), iris)
        for merit, shade, iris in (
            _iris_around(picture, d) for d in _candidates(dark_discs(picture, near))
        )
        if (iris.radius >= large and merit * (1 + shade) >= _LEAST_MERIT)
        or (iris.radius >= _LEAST_PIXELS and merit >= _CLEAR_MERIT)
    ]
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _candidates(discs: list[Circle]) -> list[Circle]:
    """The clearest discs, and some inside them: in a dark iris, the pupil is a faint disc."""
    clearest = discs[:_CANDIDATES]
    inner = [
        disc
        for disc in discs[_CANDIDATES:]
        if any(np.hypot(*(disc.centre - big.centre)) + disc.radius < big.radius for big in clearest)
    ]
    return clearest + inner[:2]


def _iris_around(picture: Picture, disc: Circle) -> tuple[float, float, Circle]:
    """The best iris that has this disc for its pupil, after their `_merits`."""
    scale, reach = _RADIUS / disc.radius, 6.2 * disc.radius
    corner = np.maximum(disc.centre - reach, 0)
    far = np.minimum(disc.centre + reach, (picture.width - 1, picture.height - 1))
    width, height = (np.maximum(far - corner, 0) * scale + 1).astype(int).tolist()
    pixels = picture.warp(np.c_[scale * np.eye(2), -scale * corner], (width, height))
    tone, softer = log_tones(pixels, 9, 0.8, 10), log_tones(pixels, 5, 1.3, 60)
    rough = _RADIUS * np.geomspace(0.7, 1.4, 9)
    pupil = best_circle(tone, (disc.centre - corner) * scale, rough, PUPIL_ARC, 1.3)
    pupil = best_circle(tone, pupil.centre, pupil.radius * np.linspace(0.9, 1.1, 7), PUPIL_ARC, 0.4)
    iris = _outer_rim(softer, pupil)
    found = Circle(iris.step, pupil.centre / scale + corner, iris.radius / scale)
    return *_merits(tone, pupil, iris), found


def _outer_rim(tone: np.ndarray, pupil: Circle) -> Circle:
    """Like `best_circle`, for a rim that may be fainter than the slope of tone inside the iris."""
    centres, radii = places_around(pupil.centre, 0.5), pupil.radius * _IRIS_OVER_PUPIL
    outside, inside, deeper = (
        tones_along(tone, centres, radii + gap, IRIS_ARC) for gap in (2, -2, -6)
    )
    steps = steady_rise(outside - inside - np.maximum(inside - deeper, 0) / 2, fewest=8)
    # A longer rim is less likely to be chance.
    place, size = np.unravel_index((steps * np.sqrt(radii)).argmax(), steps.shape)
    return Circle(float(steps[place, size]), centres[place], float(radii[size]))


def _merits(tone: np.ndarray, pupil: Circle, iris: Circle) -> tuple[float, float]:
    """How much the circles look like an eye, and from 0 to 2, how dark the ring between them is.

    The first is high where the pupil's rim is sharp, and the pupil and the ring are even. Some
    cameras show an iris nearly as light as the white, so its rim need only stand out from the
    ring's own unevenness. A dark ring is further evidence, which helps where lashes hide the rest.
    """

    def span(radii: np.ndarray, arc: tuple[int, int]) -> np.ndarray:
        tones = tones_along(tone, pupil.centre[None], radii, arc)
        seen = tones[np.isfinite(tones)]
        return np.percentile(seen, (15, 85)) if len(seen) else np.array([0, np.inf])

    inner = pupil.radius + 3
    ring = span(np.linspace(inner, max(0.88 * iris.radius, inner), 8), (-10, 60))
    inside = span(pupil.radius * np.array([0.3, 0.5, 0.7]), PUPIL_ARC)
    has_rim = np.clip(iris.step / (0.3 * (np.ptp(ring) + 0.05)), 0, 1)
    merit = pupil.step * has_rim / (np.ptp(ring) + np.ptp(inside) / 2 + 0.1)
    return float(merit), float(np.interp(np.percentile(tone, 80) - ring[1], (0.2, 0.6), (0, 2)))
