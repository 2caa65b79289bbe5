from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attributes.measures import MEASURED, VERSION, measure
from data_manifests.demo_labels import demo_labels
from periocular.alignment import BAND
from periocular.crops import Band
from periocular.finders import FINDERS, finder_named
from periocular.image import Picture
from tests.support.faces import jpeg

SKINS = {"light": (225, 185, 160), "dark": (105, 70, 50)}
HAIR = 25, 20, 18


def drawn(finder="mediapipe", skin="light", brow=8, arch=3, gap=13, extra=None):
    """A cartoon of an eye band, with landmarks on its lids and an average brow's on its brows."""
    scheme, colour = finder_named(finder).scheme, np.array(SKINS[skin])
    half = np.full((BAND.height, BAND.width // 2, 3), colour, np.uint8)
    x = np.linspace(10, 76, 30)
    line = np.c_[x, 30 - arch * (1 - ((x - 35) / 41) ** 2)].round().astype(np.int32)
    for down in range(brow):
        cv2.polylines(half, [line + np.int32([0, down - brow // 2])], False, HAIR)
    if extra == "liner":
        cv2.ellipse(half, (38, 53), (17, 8), 0, 0, 360, HAIR, -1)
    cv2.ellipse(half, (48, 54), (19, gap // 2), 0, 0, 360, (210, 205, 200), -1)
    cv2.ellipse(half, (48, 54), (7, gap // 2), 0, 0, 360, HAIR, -1)
    if extra == "bag":
        cv2.ellipse(half, (48, 60), (22, 15), 0, 20, 160, (0.6 * colour).tolist(), 3)
    if extra == "frame":
        cv2.rectangle(half, (14, 38), (82, 78), HAIR, 3)
        cv2.line(half, (82, 46), (96, 46), HAIR, 3)
    if extra == "fringe":
        half[:36] = HAIR

    landmarks = np.zeros((len(scheme.mirror), 2))
    brows, lids = scheme.regions["left_brow"], scheme.regions["left_eye"]
    across = np.linspace(10, 76, len(brows))
    turn = np.linspace(0, 2 * np.pi, len(lids), endpoint=False)
    landmarks[brows] = np.c_[across, 27 + ((across - 40) / 18) ** 2]
    landmarks[lids] = np.c_[48 + 19 * np.cos(turn), 54 + gap / 2 * np.sin(turn)]
    landmarks[scheme.mirror[brows + lids]] = landmarks[brows + lids] * (-1, 1) + (191, 0)
    return Band(np.hstack([half, half[:, ::-1]]), landmarks, scheme)


def value(name, band):
    return measure(band)[MEASURED.index(name)]


@cache
def photographed(finder):
    found, bands = finder_named(finder), {}
    for subject in range(1, 41):
        picture = Picture(jpeg(subject))
        if face := found.find(picture):
            bands[subject] = Band.of(picture, found.locate(picture, face.landmarks))
    return bands


@pytest.mark.parametrize("finder", FINDERS)
@pytest.mark.parametrize(
    ("name", "has", "lacks"),
    [
        ("thick_eyebrows", {"brow": 14}, {"brow": 6}),
        ("thick_eyebrows", {"brow": 14}, {"extra": "fringe"}),
        ("thin_eyebrows", {"brow": 3}, {"brow": 12}),
        ("thin_eyebrows", {"brow": 3}, {"brow": 0}),
        ("arched_eyebrows", {"arch": 10}, {"arch": 0}),
        ("narrow_eyes", {"gap": 9}, {"gap": 15}),
        ("narrow_eyes", {"gap": 9}, {"gap": 1, "extra": "frame"}),
        ("bags_under_eyes", {"extra": "bag"}, {}),
        ("bags_under_eyes", {"extra": "bag"}, {"extra": "frame"}),
        ("eyeglasses", {"extra": "frame"}, {"brow": 14, "extra": "bag"}),
        ("eye_makeup", {"extra": "liner"}, {}),
    ],
)
def test_a_trait_on_any_skin_outranks_its_absence_on_any_skin(finder, name, has, lacks):
    with_it, without = (
        [value(name, drawn(finder, skin, **looks)) for skin in SKINS] for looks in (has, lacks)
    )
    assert min(with_it) > max(without)


@pytest.mark.parametrize("finder", FINDERS)
@pytest.mark.parametrize("name", ["eyeglasses", "thick_eyebrows"])
def test_the_best_photos_have_the_trait_though_most_lack_it(finder, name):
    known = [
        (value(name, band), label)
        for subject, band in photographed(finder).items()
        if (label := demo_labels(subject, 1).get(name)) is not None
    ]
    labels = [label for _, label in sorted(known, reverse=True)]
    assert len(labels) > 25
    assert np.mean(labels) < 0.5
    assert sum(labels[:5]) >= 4


@pytest.mark.parametrize("finder", FINDERS)
def test_a_mirror_image_measures_the_same(finder):
    band = photographed(finder)[6]
    landmarks = band.landmarks[band.scheme.mirror] * (-1, 1) + (BAND.width - 1, 0)
    mirrored = Band(band.pixels[:, ::-1], landmarks, band.scheme)
    assert measure(mirrored) == pytest.approx(measure(band), abs=0.05)


@given(st.integers(0, 2**32), st.sampled_from([0, 1, 255]), st.sampled_from([0, 1, 100, 10_000]))
def test_any_pixels_and_landmarks_give_finite_values(seed, brightest, reach):
    random, band = np.random.default_rng(seed), drawn()
    pixels = random.integers(0, brightest, band.pixels.shape, np.uint8, endpoint=True)
    landmarks = reach * random.normal(size=band.landmarks.shape)
    assert np.isfinite(measure(replace(band, pixels=pixels, landmarks=landmarks))).all()


def test_the_version_changes_with_the_values():
    stored = {3: [4.86, 0.47, 33.68, -13, 0.92, -4.82, -0.03]}
    assert measure(drawn(extra="bag")) == pytest.approx(stored[VERSION], abs=0.01)
