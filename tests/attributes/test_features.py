import json
from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator

from attributes.features import RECIPES, recipe_named
from attributes.measures import MEASURED, measure
from attributes.recipes import mean_shape
from attributes.recipes.parts import sides
from data_manifests.attributes import Catalogue
from periocular.alignment import BAND
from periocular.crops import Band
from periocular.finders import finder_named
from periocular.image import Picture
from tests.support.faces import astronaut

# Each finder's eyes and landmarks on the astronaut, and each recipe's `digest` of that band.
STORED = json.loads(Path(__file__).with_name("astronaut.json").read_text())
each_recipe = pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.key)


def band_of(finder):
    stored = STORED[finder]
    pixels = BAND.crop(Picture.from_pixels(astronaut()), np.array(stored["eyes"]))
    return Band(pixels, np.array(stored["landmarks"], float), finder_named(finder).scheme)


def digest(vector):
    """Sums of 48 stretches with fixed random signs, so that the order counts too."""
    signed = vector.astype(float) * np.random.RandomState(0).choice([-1, 1], len(vector))
    return [part.sum() / np.linalg.norm(part) for part in np.array_split(signed, 48)]


@each_recipe
def test_values_do_not_change_unless_the_version_does(recipe):
    vector, stored = recipe(band_of(recipe.finder)), STORED[recipe.key]
    assert len(vector) == recipe.width == stored["width"]
    assert np.linalg.norm(vector.astype(float)) == pytest.approx(stored["norm"], rel=1e-3)
    assert digest(vector) == pytest.approx(stored["digest"], abs=0.02)


@each_recipe
def test_eyebrow_attributes_do_not_see_the_eyes(recipe):
    band, covered = band_of(recipe.finder), band_of(recipe.finder)
    covered.pixels[52:] = 0
    changed = recipe(band) != recipe(covered)
    assert changed[recipe.columns("eyes")].any()
    # A brow's measures take the pupil for black, and discount a frame on the nose.
    assert not changed[recipe.columns("brows")][: -len(recipe.measures[1]) or None].any()


@each_recipe
def test_landmarks_outside_the_eye_region_are_not_seen(recipe):
    band, moved = band_of(recipe.finder), band_of(recipe.finder)
    moved.landmarks[band.landmarks[:, 1] > BAND.height] += 9
    assert np.array_equal(recipe(band), recipe(moved))


def test_each_measure_lies_where_its_attribute_looks_for_it():
    band, recipe = band_of("mediapipe"), recipe_named("rich", "mediapipe")
    for name, value in zip(MEASURED, measure(band), strict=True):
        seen = recipe(band)[recipe.columns(Catalogue()[name].region)]
        assert seen[recipe.measure_column(name)] == recipe.rounded(np.float16(value))


@each_recipe
def test_a_blank_band_has_finite_features(recipe):
    band = band_of(recipe.finder)
    assert np.isfinite(recipe(Band(0 * band.pixels, 0 * band.landmarks, band.scheme))).all()


@pytest.mark.parametrize("finder", ["dlib", "mediapipe"])
def test_a_mirror_image_has_the_same_rich_features(finder):
    band, recipe = band_of(finder), recipe_named("rich", finder)
    assert recipe(Band(*sides(band)[1], band.scheme)) == pytest.approx(recipe(band), abs=0.02)


def test_the_warp_is_scipys_thin_plate_spline():
    landmarks, anchors = band_of("mediapipe").landmarks, mean_shape._ANCHORS
    places = np.array([mean_shape.PLACES[index] for index in anchors]) / 96
    # SciPy's kernel is half of ours.
    spline = RBFInterpolator(places, landmarks[anchors], smoothing=mean_shape._STIFFNESS / 2)
    coordinates = np.indices((96, 192), np.float32)[::-1].transpose(1, 2, 0).copy()
    expected = spline(coordinates[:, :96].reshape(-1, 2) / 96).clip(0, (191, 95))
    found = mean_shape.warped(coordinates, landmarks)
    np.testing.assert_allclose(found.reshape(-1, 2), expected, atol=0.05)
