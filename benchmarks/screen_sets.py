"""The faces that the screen is fitted to and measured on, and the ways to vary them."""

import csv
import io
import pickle
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from benchmarks.common import parser_of
from benchmarks.edits import jpeg
from curate.duplicates.registration import decoded
from curate.ingest.analysis import analyse
from periocular.alignment import FACE
from periocular.finders import DEFAULT_FINDER
from periocular.image import grey
from periocular.limits import QualityLimits

# FairFace's training faces up to the first number are fitted, and those after the second measured.
FITTED, MEASURED = 16_000, 32_000
# One copy of FairFace's table has been through a spreadsheet, which took two ages for dates.
_FROM_AGE = {"03-Sep": 3, "Oct-19": 10, "more than 70": 70}
# ImageNet's classes are in the order of their ids, and those up to this one are animals.
_LAST_ANIMAL = "n02655020"


class Found(NamedTuple):
    thumbnail: bytes
    is_usable: bool
    confidence: float


class Person(NamedTuple):
    """`age` is the start of the range that FairFace's annotators chose."""

    path: Path
    age: int
    group: str


def parser(description, *folders):
    parser = parser_of(description, *folders)
    parser.add_argument("--cache", type=Path, help="a file that keeps the found faces for a rerun")
    return parser


def fairface(folder):
    (table,) = folder.glob("*.csv")
    return [
        Person(folder / row["file"], _FROM_AGE.get(age) or int(age.split("-")[0]), row["race"])
        for row in csv.DictReader(table.read_text().splitlines())
        if (age := row["age"])
    ]


def animal_photos(imagenet):
    return [path for path in sorted(imagenet.glob("n*")) if path.name[:9] <= _LAST_ANIMAL]


def find_faces(paths, cache=None):
    """The face of each photo that has one."""
    known = pickle.loads(cache.read_bytes()) if cache and cache.exists() else {}
    if new := [path for path in paths if str(path) not in known]:
        known |= {str(path): _find(path) for path in new}
        if cache:
            cache.write_bytes(pickle.dumps(known))
    return {path: Found(*known[str(path)]) for path in paths if known[str(path)]}


def _find(path):
    analysis = analyse(path.read_bytes(), DEFAULT_FINDER, screened=False)
    if isinstance(analysis, str) or not analysis.face:
        return None
    measures = analysis.face.measures
    is_usable = not QualityLimits().rejection(measures, DEFAULT_FINDER)
    return analysis.thumbnail, is_usable, measures.confidence


def masked(face, random):
    """A plain or pleated mask, from the bridge of the nose down."""
    top, half = random.uniform(112, 138), random.uniform(72, 88)
    side = [(8, top), (half, top + random.uniform(8, 25)), (half - 6, 200), (35, 250)]
    outline = np.array(side + [(-x, y) for x, y in side[::-1]]) + np.array([127.5, 0])
    cover = np.zeros(face.shape[:2], np.float32)
    cv2.fillPoly(cover, [outline.astype(np.int32)], 1)
    cover = cv2.GaussianBlur(cover, (0, 0), 1.5)[..., None]
    folds = cv2.resize(random.uniform(0.8, 1, (random.integers(2, 20), 3)), face.shape[:2])
    cloth = folds[..., None] * random.uniform(20, 255)
    return (cover * cloth + (1 - cover) * face).astype(np.uint8)


def in_one_colour(face, tint=(1, 1, 1)):
    return (grey(face)[..., None] * np.array(tint)).clip(0, 255).astype(np.uint8)


def eyes_only(face, random):
    return _cut(face, *random.uniform((24, 36, 24, 108), (52, 60, 52, 132)))


def varied(face, random, share_of_grey=0.3):
    """The face as another photo might show it: moved, cropped, toned, softened and compressed."""
    turn = cv2.getRotationMatrix2D((127.5, 100), random.normal(0, 2), random.uniform(0.95, 1.05))
    turn[:, 2] += random.normal(0, 1.5, 2)
    face = cv2.warpAffine(face, turn, face.shape[:2], borderMode=cv2.BORDER_REPLICATE)
    if random.random() < 0.5:
        face = face[:, ::-1]
    if random.random() < 0.4:
        face = _cut(face, *random.uniform((15, 0, 15, 0), (45, 45, 45, 30)))
    if random.random() < share_of_grey:
        face = in_one_colour(face, random.uniform(0.85, 1.15, 3) ** random.integers(2))
    black, white = random.uniform((-15, 200), (30, 280))
    curve = black + (white - black) * np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.3))
    image = Image.fromarray(curve.clip(0, 255).astype(np.uint8)[face])
    side = round(FACE.width * min(random.uniform(0.35, 1.3), 1))
    small = Image.open(io.BytesIO(jpeg(image.resize((side, side)), int(random.integers(50, 95)))))
    return decoded(jpeg(small.resize(image.size), 90))


def _cut(face, *margins):
    """What lay outside a picture shows as its repeated edge."""
    left, top, right, bottom = map(int, margins)
    kept = face[top : len(face) - bottom, left : len(face) - right]
    return cv2.copyMakeBorder(kept, top, bottom, left, right, cv2.BORDER_REPLICATE)
