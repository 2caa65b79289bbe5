"""GIST (Oliva and Torralba, 2001): Gabor energy at 4 scales and 8 orientations in 4x4 cells."""

from functools import cache

import cv2
import numpy as np

_SIDE, _MARGIN = 64, 8
_SCALES, _ORIENTATIONS, _CELLS = 4, 8, 4


def gist(image: np.ndarray) -> np.ndarray:
    """1,536 values for an RGB image: channels x scales x orientations x cells."""
    from scipy import fft  # It is slow to import, and twice as fast as NumPy's.

    small = cv2.resize(image, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    padded = cv2.copyMakeBorder(_prefilter(small), *[_MARGIN] * 4, cv2.BORDER_REFLECT)
    spectra = fft.fft2(padded.transpose(2, 0, 1))
    responses = fft.ifft2(spectra[:, None] * gabor_bank(), overwrite_x=True)
    energy = np.abs(responses[..., _MARGIN:-_MARGIN, _MARGIN:-_MARGIN])
    cell = _SIDE // _CELLS
    pool = np.kron(np.eye(_CELLS), np.full(cell, 1 / cell)).astype(np.float32)
    return (pool @ energy @ pool.T).ravel()


@cache
def gabor_bank() -> np.ndarray:
    """(32, 80, 80) transfer functions, from 0.3 cycles a pixel down."""
    frequencies = np.fft.fftfreq(_SIDE + 2 * _MARGIN)
    across, down = np.meshgrid(frequencies, frequencies)
    radius, angle = np.hypot(across, down), np.arctan2(down, across)
    bank = []
    for scale in range(_SCALES):
        for step in range(_ORIENTATIONS):
            turn = (angle - np.pi * step / _ORIENTATIONS + np.pi) % (2 * np.pi) - np.pi
            bank.append(np.exp(-3.5 * (radius * 1.85**scale / 0.3 - 1) ** 2 - 2 * np.pi * turn**2))
    return np.array(bank, np.float32)


def _prefilter(image: np.ndarray) -> np.ndarray:
    """Take out the lighting, and even out local contrast."""
    values = np.log1p(image.astype(np.float32))
    detail = values - cv2.GaussianBlur(values, (0, 0), 3)
    contrast = np.sqrt(cv2.GaussianBlur(detail.mean(axis=2) ** 2, (0, 0), 3))
    return detail / (0.2 + contrast[..., None])
