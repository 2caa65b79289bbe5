"""Faces that installed packages ship."""

import io
from functools import cache

import cv2
import numpy as np
from PIL import Image

from curate.workflows.orl import orl_faces
from data_manifests.downloads import package_folder
from periocular.finders import DEFAULT_FINDER, finder_named


@cache
def _orl():
    return {(subject, photo): face for subject, photo, face in orl_faces()}


def orl_face(subject, photo=1):
    """At its own size, 92 by 112, as the demo uses it."""
    return _orl()[subject, photo]


def face(subject, photo=1):
    """An ORL face, enlarged so that its edited copies are still big enough to keep."""
    return orl_face(subject, photo).resize((184, 224), Image.Resampling.LANCZOS).convert("RGB")


def astronaut():
    return Image.open(package_folder("skimage") / "data/astronaut.png").convert("RGB")


PORTRAIT = astronaut().crop((100, 0, 360, 300))


def encoded(picture, kind="JPEG", **options):
    buffer = io.BytesIO()
    picture.save(buffer, kind, **({"quality": 92} if kind == "JPEG" else {}) | options)
    return buffer.getvalue()


def jpeg(subject, photo=1):
    return encoded(face(subject, photo))


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else encoded(content))
    return path


def subject_folders(folder, subjects, photos):
    for subject in subjects:
        for photo in photos:
            save(folder / f"s{subject:02}" / f"{photo}.jpg", jpeg(subject, photo))
    return folder


def locate(picture, finder=DEFAULT_FINDER):
    finder = finder_named(finder)
    return finder.locate(picture, finder.find(picture).landmarks)


def infrared_eye(x, y, iris):
    pixels = np.full((240, 320), 170, np.uint8)
    cv2.ellipse(pixels, (x, y), (round(2.2 * iris), iris), 0, 0, 360, 200, -1)
    for radius, tone in (iris, 85), (iris // 3, 20), (3, 255):
        cv2.circle(pixels, (x, y), radius, tone, -1)
    noise = np.random.default_rng(0).normal(0, 3, pixels.shape)
    return Image.fromarray((cv2.blur(pixels, (3, 3)) + noise).clip(0, 255).astype(np.uint8))
