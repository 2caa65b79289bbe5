"""The photos that a user gives: as files or in memory, and with how they were taken."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from curate.common.names import absolute, path_text
from curate.discovery import content_hash, find_photos
from curate.tables.positions import Pupils, read_positions
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.crops import (
    SIDES,
    Side,
)

# A file or folder, a file's bytes, or pixels.
PhotoInput = str | os.PathLike | bytes | Image.Image | np.ndarray
PhotoInputs = PhotoInput | Iterable[PhotoInput]
_Content = bytes | Image.Image | np.ndarray


@dataclass(frozen=True)
class Capture:
    """How the photos were taken, and which eyes to use.

    Parameters
    ----------
    eye : {"left", "right"}, optional
        Use only the person's own left or right eye.
    eye_only : bool
        Each image shows just that eye, and no face.
    eye_positions : str or Path, optional
        A table of pupil positions, which replace the search for the eyes.

    Examples
    --------
    >>> curate.enroll(workspace, "infrared", capture=curate.Capture("left", eye_only=True))
    """

    eye: str | None = None
    eye_only: bool = False
    eye_positions: str | Path | None = None

    def __post_init__(self) -> None:
        if self.eye not in (None, *SIDES):
            raise CurateError(f"There is no eye {self.eye!r}. Choose left or right.")
        if self.eye_only and not self.eye:
            raise CurateError(
                "For images of one eye, say which eye they show: the person's own left or right."
            )

    @property
    def side(self) -> Side | None:
        return next((side for side in SIDES if side == self.eye), None)

    @property
    def lone_eye(self) -> Side | None:
        return self.side if self.eye_only else None

    def photos(self, paths: Iterable[Path]) -> list["Photo"]:
        paths = list(paths)
        pupils = read_positions(absolute(self.eye_positions), paths) if self.eye_positions else {}
        return [Photo(path_text(path), path, self.lone_eye, pupils.get(path)) for path in paths]


@dataclass(frozen=True)
class Photo:
    """A photo of a face or, if `lone_eye` names it, of just that eye.

    `name` is the path or, for a photo in memory, its place among those given, such as "image 0".
    """

    name: str
    content: Path | _Content = field(compare=False)
    lone_eye: Side | None = None
    pupils: Pupils | None = None

    def sha256(self) -> str | None:
        """The hash of the photo's file, or None for bare pixels or an unreadable file."""
        if isinstance(self.content, bytes):
            return hashlib.sha256(self.content).hexdigest()
        path = self.content if isinstance(self.content, Path) else None
        if opened_from := getattr(self.content, "filename", None):
            path = Path(os.fsdecode(opened_from))
        return content_hash(path) if path else None


def list_photos(workspace: Workspace, given: PhotoInputs, capture: Capture) -> list[Photo]:
    """One photo or many, in the order given. A folder stands for the photos in it.

    An array of shape (height, width) or (height, width, channels) is one photo, and any other
    array of 3 or 4 dimensions is a batch.
    """
    contents: list[Path | _Content] = []
    for entry in each_input(given):
        if isinstance(entry, str | os.PathLike):
            contents += find_photos(workspace, Path(entry))
        else:
            contents.append(entry)
    if not contents:
        raise CurateError("Found no images there. Name photos, or folders of them.")
    paths = list(dict.fromkeys(entry for entry in contents if isinstance(entry, Path)))
    if capture.eye_positions and not paths:
        raise CurateError("A table of eye positions names files, so give the photos as paths.")
    files = dict(zip(paths, capture.photos(paths), strict=True))
    return [
        files[entry] if isinstance(entry, Path) else Photo(f"image {n}", entry, capture.lone_eye)
        for n, entry in enumerate(contents)
    ]


def each_input(given: object) -> Iterator[PhotoInput]:
    if isinstance(given, str | os.PathLike | Image.Image):
        yield given
    elif isinstance(given, bytes | bytearray | memoryview):
        yield bytes(given)
    elif isinstance(given, np.ndarray) and given.dtype.kind not in "OU":
        is_batch = given.ndim == 4 or (given.ndim == 3 and min(given.shape[1:]) > 4)
        if is_batch and given.ndim == 3 and len(given) == 3:
            raise CurateError(
                f"An array of shape {given.shape} could be three grey photos, or one with its "
                "channels first. Give a list of photos, or move the channels to the last axis."
            )
        yield from given if is_batch else [given]
    elif (
        hasattr(given, "__array__")
        and getattr(given, "ndim", 2) > 1
        and not isinstance(given, np.ndarray)
    ):
        yield from each_input(np.asarray(given))  # Such as a PyTorch tensor.
    elif callable(read := getattr(given, "read", None)):
        content = read()
        if not isinstance(content, bytes):
            raise CurateError("Open a photo's file in binary mode.")
        yield content
    elif isinstance(given, Iterable):
        for entry in given:
            yield from each_input(entry)
    else:
        raise CurateError(
            "A photo is a path, a file's bytes, a PIL image or a NumPy array, "
            f"not a {type(given).__name__}."
        )
