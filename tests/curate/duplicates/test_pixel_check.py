import io
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageOps

from benchmarks.edits import EDITS, jpeg, scaled
from benchmarks.retouches import RETOUCHES
from curate.corpus.copies import Likeness
from curate.duplicates.pixel_check import compare
from curate.settings import DuplicateSettings
from periocular.finders import finder_named
from periocular.image import Picture
from tests.curate.duplicates.pictures import SOFT, retouched
from tests.support.faces import PORTRAIT, encoded, face

THRESHOLD = DuplicateSettings().min_similarity


@cache
def crop(data, finder="mediapipe"):
    picture = Picture(data)
    return Likeness.of(picture, finder_named(finder).find(picture).eyes).crop


def verdict(first, second, finder="mediapipe"):
    similarity, same_eyes = compare(crop(first), crop(second, finder))
    return "other" if similarity < THRESHOLD else "copy" if same_eyes else "retouched"


@pytest.mark.parametrize("finder", ["mediapipe", "dlib"])
@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_of_a_soft_photo_is_a_copy_whichever_finder_aligned_it(kind, finder):
    assert verdict(encoded(SOFT), EDITS[kind](SOFT, np.random.default_rng(0)), finder) == "copy"


@pytest.mark.parametrize("size", [(600, 600), (800, 600), (520, 330), (300, 600)])
def test_a_stretched_copy_of_a_tilted_head_is_one_mirrored_or_not(size):
    photo = SOFT.rotate(10, Image.Resampling.BICUBIC)
    for copy in photo.resize(size), ImageOps.mirror(photo.resize(size)):
        assert verdict(encoded(photo), encoded(copy)) == "copy"
        assert verdict(encoded(copy), encoded(photo)) == "copy"


def test_a_copy_that_was_damaged_and_then_enlarged_is_one():
    damaged = Image.open(io.BytesIO(jpeg(PORTRAIT, 30)))
    assert verdict(encoded(SOFT), encoded(scaled(damaged, 2))) == "copy"


@pytest.mark.parametrize("gamma", [0.4, 2.5])
@pytest.mark.parametrize("subject", [1, 28])
def test_a_steep_tone_curve_makes_a_copy(subject, gamma):
    toned = face(subject).point(lambda level: round(255 * (level / 255) ** gamma))
    assert verdict(encoded(face(subject)), encoded(toned)) == "copy"


@pytest.mark.parametrize("kind", RETOUCHES)
def test_a_changed_eye_region_is_the_same_photograph_but_no_copy(kind):
    before, after = encoded(SOFT), encoded(retouched(kind))
    assert verdict(before, after) == verdict(after, before) == "retouched"


@pytest.mark.parametrize(
    "edit", ["grey", "60% of the size", "mirrored", "brightness", "stretched by 1.2 to 1.5"]
)
def test_another_edit_does_not_hide_a_changed_eye_region(edit):
    after = EDITS[edit](retouched("thicker brows"), np.random.default_rng(0))
    assert verdict(encoded(SOFT), after) == "retouched"


def test_a_crop_through_the_brows_is_no_change_to_them():
    eyes = finder_named("mediapipe").find(Picture.from_pixels(SOFT)).eyes
    top = eyes[:, 1].min() - 0.4 * np.ptp(eyes[:, 0])
    assert verdict(encoded(SOFT), encoded(SOFT.crop((0, top, *SOFT.size)))) == "copy"


@pytest.mark.parametrize(
    ("subject", "one", "other"), [(4, 3, 8), (14, 3, 6), (22, 3, 8), (9, 1, 3)]
)
def test_two_shots_in_which_the_head_barely_moved_are_two_photographs(subject, one, other):
    assert verdict(encoded(face(subject, one)), encoded(face(subject, other))) == "other"


def test_two_shots_that_differ_only_in_gaze_are_no_copies():
    assert verdict(encoded(face(17, 3)), encoded(face(17, 4))) != "copy"
