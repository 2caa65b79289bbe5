"""Finding dlib's 68-point landmark model. Its training data rules out commercial use."""

import bz2
import hashlib
import os
from functools import cache
from pathlib import Path

from data_manifests.downloads import Download, cache_folder, landmark_model, package_folder
from data_manifests.errors import CurateError

DEBIAN_FOLDER = Path("/usr/share/dlib")


@cache
def locate_model() -> Path:
    """The model's path, checked against its SHA-256. It is downloaded if there is no copy."""
    model = landmark_model()
    if chosen := os.environ.get("CURATE_MODELS"):
        path = Path(chosen) / model.file
        if not path.is_file():
            raise CurateError(
                f"The landmark model {model.file} is not in CURATE_MODELS ({chosen}). "
                f"Unpack {model.url} there, or unset CURATE_MODELS."
            )
    else:
        folders = [DEBIAN_FOLDER, cache_folder()]
        if packaged := package_folder("face_recognition_models"):
            folders.insert(1, packaged / "models")
        copies = (folder / model.file for folder in folders)
        path = next(filter(Path.is_file, copies), None) or _download(model)
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != model.sha256:
            raise CurateError(
                f"The landmark model {path} is damaged: its SHA-256 checksum is wrong. "
                f"Delete it, or replace it with {model.url}, unpacked."
            )
    return path


def _download(model: Download) -> Path:
    import pooch

    pooch.get_logger().disabled = True
    path = cache_folder() / model.file
    try:
        # The checksum is that of the unpacked file, so the caller checks it.
        archive = Path(pooch.retrieve(model.url, known_hash=None, path=cache_folder()))
        packed = archive.read_bytes()
        archive.unlink()
        archive.write_bytes(bz2.decompress(packed))
        return archive.replace(path)
    except (OSError, ValueError) as error:
        raise CurateError(
            f"The landmark model is missing, and {model.url} could not be downloaded "
            f"({type(error).__name__}). Install the `demo` extra or Debian's libdlib-data, "
            "or unpack that file into a folder and name the folder in CURATE_MODELS."
        ) from error
