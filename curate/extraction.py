"""From the user's photos to descriptors of their eyes. Nothing here enters the corpus."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curate.common.names import absolute, path_text
from curate.common.workers import start_workers
from curate.corpus.blocklist import FORGOTTEN, Forgotten
from curate.corpus.copies import Likeness
from curate.discovery import find_photos
from curate.tables.positions import Pupils, read_positions
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.crops import SIDES, Framing, Side, eyes_of, lone_eye
from periocular.descriptors.base import Descriptor
from periocular.face import NO_FACE, FaceFinder, Location
from periocular.finders import finder_named
from periocular.image import Picture, UnreadableImageError, read_file
from periocular.matchers.base import Features


@dataclass(frozen=True)
class Capture:
    """How the photos were taken.

    `eye` uses only the person's own "left" or "right" eye. With `eye_only`, each image shows just
    that eye. `eye_positions` is a table of pupil positions, which replace face detection.
    """

    eye: str | None = None
    eye_only: bool = False
    eye_positions: str | Path | None = None

    def __post_init__(self) -> None:
        if self.eye not in (None, *SIDES):
            raise CurateError(f"There is no eye {self.eye!r}. Choose left or right.")
        if self.eye_only and not self.eye:
            raise CurateError(
                "With --eye-only, say which eye the images show: --eye left or right."
            )

    @property
    def side(self) -> Side | None:
        return next((side for side in SIDES if side == self.eye), None)

    def shots(self, paths: Iterable[Path]) -> list["Shot"]:
        paths = list(paths)
        pupils = read_positions(absolute(self.eye_positions), paths) if self.eye_positions else {}
        return [
            Shot(path, self.side if self.eye_only else None, pupils.get(path)) for path in paths
        ]


@dataclass(frozen=True)
class Shot:
    """A photo of a face or, if `lone_eye` names it, of just that eye."""

    path: Path
    lone_eye: Side | None = None
    pupils: Pupils | None = None

    @property
    def name(self) -> str:
        return path_text(self.path)


@dataclass(frozen=True)
class Reading:
    """A shot's features, as those of a set of one; or else the reason why it has none."""

    features: Features | None = None
    reason: str | None = None
    likeness: Likeness | None = None


def named_shots(workspace: Workspace, paths: Iterable[str | Path], capture: Capture) -> list[Shot]:
    if photos := find_photos(workspace, paths):
        return capture.shots(photos)
    raise CurateError("Found no images there. Name photos, or folders of them.")


def read_shots(
    workspace: Workspace,
    shots: Sequence[Shot],
    descriptors: Sequence[Descriptor],
    framing: Framing,
    finder: str,
) -> Iterator[Reading]:
    """A reading for each shot, in order. The corpus's quality limits do not apply."""
    if not framing.brows and any(shot.lone_eye for shot in shots):
        raise CurateError(
            "An image of one eye is used whole, so --no-brows cannot apply. Crop the brows from "
            "the images themselves."
        )
    if not workspace.scheduler and not all(shot.lone_eye for shot in shots):
        finder_named(finder).prepare()

    def content(shot: Shot) -> bytes | str:
        try:
            return read_file(shot.path)
        except UnreadableImageError as error:
            return str(error)

    forgotten = Forgotten(workspace.db)
    calls = ((content(shot), shot, descriptors, framing, finder) for shot in shots)
    with start_workers(workspace.scheduler, len(shots)) as workers:
        for done, reading in enumerate(workers.map(_read, calls), 1):
            workspace.progress("Reading photos", done, len(shots))
            erased = reading.likeness and forgotten.resembles(reading.likeness.fingerprint)
            yield Reading(reason=FORGOTTEN) if erased else reading


def stack(rows: Iterable[Features | None], most: int) -> tuple[Features, np.ndarray]:
    """The features of the rows that have any, and which of `most` rows those are."""
    stacked: Features = {}
    found: list[int] = []
    for row, features in enumerate(rows):
        for name, values in (features or {}).items():
            if name not in stacked:
                stacked[name] = np.empty((most, *values.shape[1:]), np.float32)
            stacked[name][len(found)] = values[0]
        if features:
            found.append(row)
    return {name: values[: len(found)] for name, values in stacked.items()}, np.array(found, int)


def _read(
    data: bytes | str,
    shot: Shot,
    descriptors: Sequence[Descriptor],
    framing: Framing,
    finder: str,
) -> Reading:
    if isinstance(data, str):
        return Reading(reason=data)
    likeness = None
    try:
        picture = Picture(data)
        if shot.lone_eye:
            eyes = lone_eye(picture, shot.lone_eye)
        elif location := _locate(finder_named(finder), picture, shot.pupils):
            eyes = eyes_of(picture, location, framing)
            likeness = Likeness.of(picture, location.eyes)
        else:
            return Reading(reason=NO_FACE)
    except UnreadableImageError as error:
        return Reading(reason=str(error))
    return Reading({d.name: d.compute(eyes)[None] for d in descriptors}, likeness=likeness)


def _locate(finder: FaceFinder, picture: Picture, given: Pupils | None) -> Location | None:
    if given is None:
        face = finder.find(picture)
        return finder.locate(picture, face.landmarks) if face else None
    pupils = np.array(given)
    if (pupils < 0).any() or (pupils >= (picture.width, picture.height)).any():
        raise UnreadableImageError("bad eye positions: they lie outside the picture")
    return finder.locate_pupils(picture, pupils)
