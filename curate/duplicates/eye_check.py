"""Whether two versions of one photograph differ in the eye region, as before and after make-up.

Whatever was done to the whole picture (grey, brightness, a filter, blur) is fitted and taken
away. What is left in the eye region is compared with what is left in the face as a whole.
"""

import cv2
import numpy as np

from curate.duplicates.registration import EYE_REGION, Overlay, blurred

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# Levels are scaled to this contrast, so that dark skin and dim photos are judged like others.
_CONTRAST = 40
# How many times the face's noise a change of brightness, or of colour, must be.
_BRIGHTNESS_LIMIT, _COLOUR_LIMIT = 4.2, 4.0
_LEAST_NOISE = 0.3
# The fit needs only every so many pixels.
_SAMPLE = np.s_[..., ::5]


def eye_change(overlay: Overlay) -> float:
    """The largest change in the eye region. Above 1, it is more than copying explains."""
    weights = overlay.shared.copy()
    weights[EYE_REGION] *= 0.3  # The fit must not bend to explain the very change it looks for.
    colours = overlay.colours()
    first, second = (_Face(pixels) for pixels in colours)
    # Colour can be made grey, and highlights clipped, but not the reverse. So try both ways.
    fits = [(*_fit(a, b, weights.ravel()), a, b) for a, b in ((first, second), (second, first))]
    _, coefficients, source, target = min(fits, key=lambda fit: fit[0])
    error = target.gain * _error(source.terms, coefficients, target.channels)

    brightness = _LUMA @ error
    tints = (blurred(channel.reshape(weights.shape), 2) for channel in error - brightness)
    colour = np.sqrt(sum(tint**2 for tint in tints))
    # Resampling and compression err most at edges, and a tone curve fits worst where it clips.
    edges = target.gain * np.sqrt(blurred(target.edges**2, 2))
    clipped = cv2.cvtColor(cv2.threshold(np.maximum(*colours), 250, 255, 0)[1], cv2.COLOR_RGB2GRAY)
    counted = overlay.area / (1 + blurred(clipped.astype(np.float32), 1.5) / 128)
    lightening = np.abs(blurred(brightness.reshape(weights.shape), 0.6))
    return max(
        _peak(counted * lightening / (1 + edges / 8), overlay.shared > 0) / _BRIGHTNESS_LIMIT,
        _peak(counted * colour / (1 + edges / 20), overlay.shared > 0) / _COLOUR_LIMIT,
    )


class _Face:
    """`terms` is (3 channels, 7, pixels): a sum of them is any tone curve, saturation and blur."""

    def __init__(self, pixels: np.ndarray) -> None:
        smooth = blurred(pixels.astype(np.float32), 0.7)
        luma = cv2.cvtColor(smooth, cv2.COLOR_RGB2GRAY)
        self.channels = np.ascontiguousarray(smooth.reshape(-1, 3).T)
        self.edges = luma - blurred(luma, 2)
        self.gain = _CONTRAST / (float(luma[EYE_REGION].std()) + 8)
        level = self.channels / 128 - 1
        self.terms = terms = np.empty((3, 7, luma.size), np.float32)
        terms[:, 0], terms[:, 1], terms[:, 2] = 1, level, level * level
        terms[:, 3], terms[:, 4] = terms[:, 2] * level, (luma.ravel() - self.channels) / 128
        terms[:, 5], terms[:, 6] = (luma - blurred(luma, 1)).ravel() / 128, self.edges.ravel() / 128


def _fit(source: _Face, target: _Face, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean error and the coefficients of a robust fit of `source`'s terms to `target`."""
    terms, wanted = source.terms[_SAMPLE].copy(), target.channels[_SAMPLE].copy()
    trust = robust = weights[_SAMPLE] * np.where((wanted > 250) | (wanted < 3), 0.02, 1).astype("f")
    for _ in range(2):
        weighted = terms * robust[:, None]
        normal = weighted @ terms.transpose(0, 2, 1) + 0.002 * np.eye(7, dtype=np.float32)
        coefficients = np.linalg.solve(normal, weighted @ wanted[..., None])
        error = np.abs(_error(terms, coefficients, wanted))
        typical = float(np.vdot(error, trust) / (trust.sum() + 1e-6))
        robust = trust / (1 + (error / (2 * typical + 0.5)) ** 2)
    return target.gain * typical, coefficients


def _error(terms: np.ndarray, coefficients: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return wanted - np.clip((coefficients.transpose(0, 2, 1) @ terms)[:, 0], 0, 255)


def _peak(change: np.ndarray, shared: np.ndarray) -> float:
    """The largest change in the eye region, as a multiple of the noise."""
    elsewhere = shared.copy()
    elsewhere[EYE_REGION] = False
    noise = _upper_quartile(change[shared])
    if elsewhere.any():  # A change as wide as sunglasses would otherwise pass for noise.
        noise = min(noise, 2 * _upper_quartile(change[elsewhere]))
    return float(change[EYE_REGION].max() / (noise + _LEAST_NOISE))


def _upper_quartile(values: np.ndarray) -> float:
    place = 3 * len(values) // 4
    return float(np.partition(values, place)[place])
