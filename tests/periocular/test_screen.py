import numpy as np
import pytest
from skimage import data

from benchmarks.screen_sets import eyes_only, in_one_colour
from periocular.alignment import FACE
from periocular.image import Picture
from periocular.screen import look_at
from tests.support.faces import PORTRAIT, face, locate


def aligned(photo):
    picture = Picture.from_pixels(photo)
    return FACE.crop(picture, locate(picture).eyes)


def test_an_adult_passes_in_colour_in_grey_and_in_a_close_up():
    whole, random = aligned(PORTRAIT), np.random.default_rng(0)
    views = whole, in_one_colour(whole), eyes_only(whole, random)
    assert [look_at(view).look for view in views] == ["adult"] * 3


def test_the_faces_of_the_demo_pass():
    assert {look_at(aligned(face(subject))).look for subject in range(1, 41)} == {"adult"}


@pytest.mark.parametrize("change", [np.asarray, in_one_colour])
def test_a_cat_is_held(change):
    cat = FACE.crop(Picture.from_pixels(data.cat()), np.array([[172, 114], [316, 135]]))
    assert look_at(change(cat)).look == "animal"
