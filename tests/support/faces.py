"""Faces that installed packages ship."""

import io
from functools import cache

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
