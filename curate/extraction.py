"""From the user's photos to descriptors of their eyes. Nothing here enters the corpus."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from curate.archives import close_archives, read_file
from curate.common.bars import Purpose
from curate.common.workers import start_workers
from curate.corpus.copies import Likeness
from curate.corpus.gate import Gate
from curate.photos import Photo
from curate.tables.positions import Pupils
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from data_manifests.model_files import locate_model
from periocular.alignment import EYE, eye_distance
from periocular.crops import (
    CLOSE_UP,
    CLOSE_UP_IN_FORMAT_2,
    SIDES,
    Eyes,
    Framing,
    Side,
    crop_around,
    eyes_of,
    fill_frame,
    lone_eye,
)
from periocular.descriptors.base import Descriptor
from periocular.face import NO_FACE, FaceFinder, Location
from periocular.finders import finder_named
from periocular.image import Picture, UnreadableImageError
from periocular.lone_eye import LONE_EYE_MODEL, locate_lone_eye, picture_holds
from periocular.matchers.base import Features
from periocular.usability import EyeRegion, find_close_up_flaw

# Left, top, right and bottom, in the pixels of the upright photo.
Box = tuple[int, int, int, int]
# Takes whatever a caller needs from a face. It runs in worker processes, so it must be picklable.
Cut = Callable[[Picture, Location], Any]

_BATCH = 4
_OUTSIDE = "bad eye positions: they lie outside the picture"
# A face that is narrower than this share of the main one is a bystander's.
_BYSTANDER = 0.3


@dataclass(frozen=True)
class Reading:
    """What was made of one face.

    Attributes
    ----------
    features
        Each descriptor's values, with a first axis of length 1. If None, `reason` says why.
    box
        Where the face is. It is None if there is no face, as in an image of one eye.
    likeness
        What tells copies of this photo.
    flaw
        Why no decision on identity can rest on these eyes, although they have features.
    quality
        From 0 to 1, how well these eyes are likely to match.
    frames
        How many frames or pages the file has. Only the first is read.
    cut
        The result of the `cut` that `read_faces` was given.
    mirrored
        With `mirror`, what the same eye would give if the photo were a mirror image.
    """

    features: Features | None = None
    reason: str | None = None
    box: Box | None = None
    likeness: Likeness | None = None
    flaw: str | None = None
    quality: float = 0
    frames: int = 1
    cut: Any = None
    mirrored: "Reading | None" = None

    @property
    def refusal(self) -> str | None:
        """Why this face cannot be enrolled or named, if it cannot."""
        return self.reason or self.flaw


@dataclass(frozen=True)
class _Request:
    """What a worker is to do with each photo."""

    descriptors: Sequence[Descriptor]
    framing: Framing
    finder: str
    main_only: bool
    cut: Cut | None
    mirror: bool


def read_faces(
    workspace: Workspace,
    photos: Sequence[Photo],
    descriptors: Sequence[Descriptor],
    framing: Framing,
    finder: str,
    *,
    main_only: bool = False,
    cut: Cut | None = None,
    purpose: Purpose = Purpose.MATCH,
    mirror: bool = False,
) -> Generator[list[Reading], None, None]:
    """For each photo, a reading of each face, the main one first.

    A photo with no face gets one reading, which holds the reason. The corpus's quality limits do
    not apply, but a copy of a photo that is barred from `purpose` gets only the reason.
    `mirror` is for a framing of one eye.
    """
    if not framing.brows and any(photo.lone_eye for photo in photos):
        raise CurateError(
            "The brows cannot be left out of images of one eye. Crop the images themselves."
        )
    if not workspace.scheduler:
        if not all(photo.lone_eye for photo in photos):
            finder_named(finder).prepare()
        if any(photo.lone_eye for photo in photos):
            locate_model(LONE_EYE_MODEL)
        for descriptor in descriptors:
            if descriptor.prepare:
                descriptor.prepare()

    gate = Gate(workspace, purpose)

    def unless_barred(reading: Reading) -> Reading:
        bar = gate.on_face(reading.likeness) if reading.likeness else None
        return Reading(reason=bar.reason, box=reading.box) if bar else reading

    batches = (map(_loaded, photos[n : n + _BATCH]) for n in range(0, len(photos), _BATCH))
    request = _Request(descriptors, framing, finder, main_only, cut, mirror)
    calls = ((list(batch), request) for batch in batches)
    with start_workers(workspace.scheduler, len(photos)) as workers, ExitStack() as ending:
        ending.callback(close_archives)
        for done, faces in enumerate(chain.from_iterable(workers.map(_read_batch, calls)), 1):
            workspace.progress("Reading photos", done, len(photos))
            yield [unless_barred(reading) for reading in faces]


def only_face(faces: Sequence[Reading]) -> Reading:
    """The reading of a photo that must show one person. Small faces far behind are ignored."""
    sizes = [np.hypot(*np.subtract(face.box[2:], face.box[:2])) for face in faces if face.box]
    people = sum(size >= _BYSTANDER * sizes[0] for size in sizes)
    if people > 1:
        return Reading(reason=f"several faces: cannot choose among {people}, so crop it to one")
    return faces[0]


def stack(rows: Iterable[Features | None], most: int) -> tuple[Features, np.ndarray]:
    """The features of the rows that have any, and the numbers of those rows.

    `most` is the number of rows, which lets the features be stored without a second copy.
    """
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


def _loaded(photo: Photo) -> Photo | Reading:
    """The photo with its file's bytes, since a worker may be on another machine."""
    try:
        is_file = isinstance(photo.content, Path)
        return replace(photo, content=read_file(Path(str(photo.content)))) if is_file else photo
    except UnreadableImageError as error:
        return Reading(reason=str(error))


def _read_batch(photos: list[Photo | Reading], request: _Request) -> list[list[Reading]]:
    given = _describe(photos, request)
    if not request.mirror:
        return given
    other = SIDES[request.framing.eye == SIDES[0]]
    photos = [
        replace(p, lone_eye=other) if isinstance(p, Photo) and p.lone_eye else p for p in photos
    ]
    mirrored = _describe(photos, replace(request, framing=replace(request.framing, eye=other)))
    return [
        [replace(face, mirrored=_swapped(twin)) for face, twin in zip(faces, twins, strict=True)]
        for faces, twins in zip(given, mirrored, strict=True)
    ]


def _swapped(reading: Reading) -> Reading:
    """A left eye's crop is mirrored anyway, so mirroring the photo only swaps the eyes' values."""
    if not reading.features:
        return reading
    features = {n: v[:, ::-1] if v.ndim == 3 else v for n, v in reading.features.items()}
    return replace(reading, features=features)


def _describe(photos: list[Photo | Reading], request: _Request) -> list[list[Reading]]:
    found = [
        _crop(photo, request) if isinstance(photo, Photo) else [(photo, None)] for photo in photos
    ]
    regions = [eyes for faces in found for _, eyes in faces if eyes]
    values = {d.name: d.describe(regions) for d in request.descriptors} if regions else {}
    rows = ({name: own[[row]] for name, own in values.items()} for row in range(len(regions)))
    return [
        [replace(reading, features=next(rows)) if eyes else reading for reading, eyes in faces]
        for faces in found
    ]


def _crop(photo: Photo, request: _Request) -> Sequence[tuple[Reading, Eyes | None]]:
    """Each face's eye region, and its reading without the features."""
    content = photo.content
    assert not isinstance(content, Path)
    try:
        picture = Picture(content) if isinstance(content, bytes) else Picture.from_pixels(content)
        if photo.lone_eye:
            return [_crop_lone_eye(picture, photo.lone_eye, photo.pupils, request.framing)]
        locations = _locate(finder_named(request.finder), picture, photo.pupils, request.main_only)
        faces = [_crop_face(picture, location, request) for location in locations]
    except UnreadableImageError as error:
        return [(Reading(reason=str(error)), None)]
    return faces or [(Reading(reason=NO_FACE), None)]


def _crop_face(picture: Picture, location: Location, request: _Request) -> tuple[Reading, Eyes]:
    framing = request.framing
    eyes = eyes_of(picture, location, framing)
    with_brows = eyes if framing.brows else eyes_of(picture, location, Framing(framing.eye))
    crops = [crop for crop in with_brows.crops if crop is not None]
    seen = EyeRegion(crops, eye_distance(location.eyes), location.yaw)
    likeness = Likeness.of(picture, location.eyes)
    cut = request.cut(picture, location) if request.cut else None
    box, flaw, quality = _box(picture, location), seen.flaw(), seen.quality()
    return Reading(None, None, box, likeness, flaw, quality, picture.frames, cut), eyes


def _crop_lone_eye(
    picture: Picture, side: Side, pupils: Pupils | None, framing: Framing
) -> tuple[Reading, Eyes]:
    given = None if pupils is None else np.array(pupils)
    if given is not None and not picture_holds(picture, given).any():
        raise UnreadableImageError(_OUTSIDE)
    place = locate_lone_eye(picture, side == "left", given, format=framing.format)
    whole = crop_around(picture, place.centre, place.across, EYE)
    frame = CLOSE_UP if framing.format > 2 else CLOSE_UP_IN_FORMAT_2
    close = crop_around(picture, place.centre, place.across, frame) if place.is_infrared else whole
    seen = EyeRegion([whole[:, ::-1] if side == "left" else whole], place.eye_distance)
    flaw = seen.flaw() or find_close_up_flaw(close)
    crop = close if framing.format > 1 else fill_frame(picture)
    return Reading(flaw=flaw, quality=seen.quality(), frames=picture.frames), lone_eye(crop, side)


def _locate(
    finder: FaceFinder, picture: Picture, given: Pupils | None, main_only: bool
) -> list[Location]:
    if given is None:
        faces = [finder.find(picture)] if main_only else finder.find_all(picture)
        return [finder.locate(picture, face.landmarks) for face in faces if face]
    if given[0] == given[1]:
        raise UnreadableImageError("bad eye positions: a face needs both pupils")
    if not picture_holds(picture, np.array(given)).all():
        raise UnreadableImageError(_OUTSIDE)
    return [finder.locate_pupils(picture, np.array(given))]


def _box(picture: Picture, location: Location) -> Box:
    points = location.landmarks[:, :2].clip(0, (picture.width, picture.height))
    left, top, right, bottom = map(round, (*points.min(axis=0), *points.max(axis=0)))
    return left, top, right, bottom
