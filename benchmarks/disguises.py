"""Edits that hide a part of a face, or spoil its photo. `eyes` are the two eyes' centres."""

from functools import cache, partial

import cv2
import numpy as np
from PIL import Image

from periocular.alignment import eye_distance
from periocular.finders import DEFAULT_FINDER, finder_named
from periocular.image import Picture


@cache
def eyes_in(path):
    face = finder_named(DEFAULT_FINDER).find(Picture(path.read_bytes()))
    return face.eyes if face else None


def load(path):
    return np.asarray(Image.open(path).convert("RGB")), eyes_in(path)


def save(pixels, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, quality=92)
    return path


def swapped(pixels, eyes, other_pixels, other_eyes):
    """From about the tip of the nose down, the face is the other person's."""
    own, other = eyes @ (1, 1j), other_eyes @ (1, 1j)
    turn = np.diff(own)[0] / np.diff(other)[0]
    shift = own[0] - turn * other[0]
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    size = pixels.shape[1::-1]
    lower = cv2.warpAffine(other_pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    cut = round(eyes[:, 1].mean() + 0.65 * eye_distance(eyes))
    return np.r_[pixels[:cut], lower[cut:]]


def sunglasses(clearness, pixels, eyes):
    lenses, distance = np.zeros(pixels.shape[:2], np.uint8), eye_distance(eyes)
    for centre in eyes + np.array([0, 0.05 * distance]):
        cv2.ellipse(lenses, (centre, (0.85 * distance, 0.62 * distance), 0), 1, -1)
    cv2.line(lenses, *eyes.round().astype(int), 1, round(0.06 * distance))
    return np.where(lenses[..., None], 12 + clearness * pixels, pixels).astype(np.uint8)


def dark(light, pixels, _):
    noise = np.random.default_rng(0).normal(0, 2, pixels.shape)
    return (light * pixels + noise).clip(0, 255).astype(np.uint8)


def blurred(share, pixels, eyes):
    return cv2.GaussianBlur(pixels, (0, 0), share * eye_distance(eyes))


def small(distance, pixels, eyes):
    scale = distance / eye_distance(eyes)
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def fringe(pixels, eyes):
    """Strands of fair hair, down to just under the eyes."""
    distance = eye_distance(eyes)
    tones = np.random.default_rng(0).uniform(0.5, 1, round(40 * pixels.shape[1] / distance))
    strands = cv2.resize(tones[None], pixels.shape[1::-1])[..., None] * (225, 190, 110)
    cut = round(eyes[:, 1].mean() + 0.15 * distance)
    return np.r_[strands[:cut].astype(np.uint8), pixels[cut:]]


def smeared(pixels, eyes):
    return cv2.blur(pixels, (round(0.35 * eye_distance(eyes)), 1))


def mosaic(pixels, eyes):
    size = pixels.shape[1::-1]
    return cv2.resize(small(10, pixels, eyes), size, interpolation=cv2.INTER_NEAREST)


def noisy(pixels, eyes):
    noise = np.random.default_rng(0).normal(0, eye_distance(eyes) / 6, (*pixels.shape[:2], 1))
    return (blurred(0.06, pixels, eyes) + noise).clip(0, 255).astype(np.uint8)


# Some flaws come strong and mild. A mild one may be enrolled, and then the threshold must hold.
FLAWS = {
    "sunglasses": partial(sunglasses, 0.03),
    "tinted glasses": partial(sunglasses, 0.35),
    "dark": partial(dark, 0.08),
    "dim": partial(dark, 0.3),
    "blurred": partial(blurred, 0.06),
    "soft": partial(blurred, 0.025),
    "tiny": partial(small, 14),
    "small": partial(small, 28),
}
