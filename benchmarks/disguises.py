"""Hiding the lower half of a face."""

import cv2
import numpy as np

from periocular.alignment import eye_centres

_MASK_COLOURS = ((150, 190, 225), (240, 240, 240), (30, 30, 35))


def masked(pixels, landmarks, random):
    """A blue, white or black mask from the bridge of the nose to the jaw."""
    outline = np.r_[landmarks[1:16], landmarks[[28]]].round().astype(np.int32)
    colour = _MASK_COLOURS[random.integers(len(_MASK_COLOURS))]
    return cv2.fillPoly(pixels.copy(), [outline], colour, cv2.LINE_AA)


def swapped(pixels, landmarks, other_pixels, other_landmarks):
    """Everything from the tip of the nose down is the other person's, aligned by the eyes."""
    eyes, other_eyes = (eye_centres(points) @ (1, 1j) for points in (landmarks, other_landmarks))
    turn = np.diff(eyes)[0] / np.diff(other_eyes)[0]
    shift = eyes[0] - turn * other_eyes[0]
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    other = cv2.warpAffine(
        other_pixels, matrix, pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE
    )
    cut = round(landmarks[30, 1])
    return np.r_[pixels[:cut], other[cut:]]
