"""Hard photos made from easy ones whose pupils are known.

Each function takes RGB pixels, the (2, 2) pupils and a random generator, and returns new pixels
with the pupils' new places.
"""

import math

import cv2
import numpy as np
from scipy.cluster.vq import kmeans2, vq
from scipy.interpolate import griddata

from periocular.alignment import eye_distance, transform
from periocular.finders import finder_named
from periocular.image import Picture, grey, warp


def _placed(pixels, pupils, size, distance, middle, degrees):
    """A view in which the pupils are `distance` apart around `middle`, turned by `degrees`."""
    matrix = cv2.getRotationMatrix2D(pupils.mean(axis=0), degrees, distance / eye_distance(pupils))
    matrix[:, 2] += middle - pupils.mean(axis=0)
    return warp(pixels, matrix, size), transform(pupils, matrix)


def close_up(pixels, pupils, random):
    """Both eyes and brows without the mouth: off centre, and tilted by up to 20 degrees."""
    degrees, distance = random.uniform(-20, 20), 240
    rise = 0.75 * abs(math.sin(math.radians(degrees)))
    left, right = random.uniform(0.85, 1.35, 2)
    top, bottom = rise + random.uniform(0.5, 0.9), rise + random.uniform(0.2, 0.55)
    size = round(distance * (left + right)), round(distance * (top + bottom))
    return _placed(pixels, pupils, size, distance, distance * np.array([left, top]), degrees)


def brows_cut_off(pixels, pupils, random):
    """The picture's top edge runs between the eyes and the brows."""
    top = max(0, round(pupils[:, 1].min() - random.uniform(0.1, 0.2) * eye_distance(pupils)))
    return pixels[top:], pupils - (0, top)


def turned(pixels, pupils, random, degrees=None):
    degrees = random.uniform(0, 360) if degrees is None else degrees
    height, width = pixels.shape[:2]
    side = max(height, width)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    matrix[:, 2] += (side - width) / 2, (side - height) / 2
    return warp(pixels, matrix, (side, side)), transform(pupils, matrix)


def upside_down(pixels, pupils, random):
    return turned(pixels, pupils, random, 180)


def small_in(scene, pixels, pupils, random):
    """A head with 32 to 60 pixels between the eyes, somewhere in a large scene."""
    distance = random.uniform(32, 60)
    size = round(4 * distance), round(5 * distance)
    head, pupils = _placed(pixels, pupils, size, distance, np.array([2, 2.2]) * distance, 0)
    left, top = random.integers(0, np.subtract(scene.shape[1::-1], size))
    scene = scene.copy()
    scene[top : top + size[1], left : left + size[0]] = head
    return scene, pupils + np.array([left, top])


def side_lit(pixels, pupils, random):
    """One lamp 60 to 80 degrees to the side in a dark room, with the face's own shadows."""
    distance, size = 80, (320, 400)
    pixels, pupils = _placed(pixels, pupils, size, distance, np.array([160, 170]), 0)
    mesh = finder_named("mediapipe").locate_pupils(Picture.from_pixels(pixels), pupils).landmarks
    x, y = np.meshgrid(np.arange(size[0]), np.arange(size[1]))
    depth = griddata(mesh[:, :2], mesh[:, 2], (x, y), fill_value=mesh[:, 2].min())
    step = random.choice([-1, 1])
    depth = cv2.GaussianBlur(depth[:, ::step], (0, 0), 3)
    angle = math.radians(random.uniform(60, 80))
    down, across = np.gradient(depth)
    facing = (math.cos(angle) + math.sin(angle) * across) / np.sqrt(1 + across**2 + down**2)
    # Light falls from the left. A point is in shadow if one before it rises above the ray.
    above_ray = depth + x / math.tan(angle)
    is_lit = above_ray >= np.maximum.accumulate(above_ray, axis=1) - 1
    light = 0.01 + 1.3 * cv2.GaussianBlur(facing.clip(0) * is_lit, (0, 0), 2)[:, ::step]
    lit = pixels * light[..., None] ** (1 / 2.2) + random.normal(0, 2, pixels.shape)
    return lit.clip(0, 255).astype(np.uint8), pupils


def infrared(pixels, pupils, random):
    """The red channel as a sensor's 10 or 12 bits. It has infrared's depth, not quite its look."""
    values = pixels[..., 0] / 255 * random.uniform(0.5, 1) * (2 ** random.choice([10, 12]) - 1)
    return values.astype(np.uint16), pupils


def flat_drawing(pixels, pupils, random):
    """The face traced in four to seven flat colours, as in a poster or a cartoon."""
    pixels, pupils = _placed(pixels, pupils, (400, 500), 100, np.array([200, 210]), 0)
    smooth = cv2.medianBlur(pixels, 7).reshape(-1, 3).astype(float)
    palette, _ = kmeans2(smooth[::50], int(random.integers(4, 8)), minit="++", seed=random)
    return palette[vq(smooth, palette)[0]].reshape(pixels.shape).astype(np.uint8), pupils


def line_drawing(pixels, pupils, random):
    """The face's outlines in black ink on white."""
    pixels, pupils = _placed(pixels, pupils, (400, 500), 100, np.array([200, 210]), 0)
    smooth, least = cv2.GaussianBlur(grey(pixels), (0, 0), 1.2), random.uniform(4, 8)
    ink = cv2.adaptiveThreshold(smooth, 255, cv2.ADAPTIVE_THRESH_GAUSSIAN_C, 0, 15, least)
    return np.dstack([cv2.GaussianBlur(ink, (0, 0), 0.7)] * 3), pupils
