import cv2
import numpy as np
import pytest

from periocular.crops import Framing, eyes_of
from periocular.image import Picture
from periocular.lone_eye import locate_lone_eye
from tests.support.faces import PORTRAIT, infrared_eye, locate


@pytest.fixture(scope="module")
def right_eye():
    picture = Picture.from_pixels(PORTRAIT)
    return eyes_of(picture, locate(picture), Framing()).crops[0]


@pytest.mark.parametrize(("x", "y", "iris"), [(160, 120, 54), (100, 150, 45), (215, 90, 60)])
def test_an_infrared_eye_is_placed_by_its_pupil_and_sized_by_its_iris(x, y, iris):
    place = locate_lone_eye(Picture.from_pixels(infrared_eye(x, y, iris)), False)
    assert place.is_infrared
    assert place.eye_distance == pytest.approx(10.6 * iris, rel=0.06)
    assert place.centre == pytest.approx((x, y + 0.33 * iris), abs=4)


@pytest.mark.parametrize(("left", "top"), [(0, 0), (45, 0), (0, 45), (45, 45)])
@pytest.mark.parametrize("mirrored", [False, True])
def test_an_eye_in_visible_light_is_found_off_centre(right_eye, left, top, mirrored):
    part = right_eye[top : top + 182, left : left + 196]
    place = locate_lone_eye(Picture.from_pixels(part[:, ::-1] if mirrored else part), mirrored)
    x = 195 - (120 - left) if mirrored else 120 - left
    assert not place.is_infrared
    assert place.centre == pytest.approx((x, 136 - top), abs=9)
    assert place.eye_distance == pytest.approx(241, rel=0.2)


def test_given_points_decide(right_eye):
    picture = Picture.from_pixels(right_eye)
    pupil = locate_lone_eye(picture, False, np.array([(110.0, 120), (110, 120)]))
    assert pupil.centre == pytest.approx((110, 120 + 0.031 * pupil.eye_distance))
    corners = locate_lone_eye(picture, False, np.array([(70.0, 136), (170, 136)]))
    assert corners.eye_distance == pytest.approx(244)
    both = locate_lone_eye(picture, False, np.array([(120.0, 130), (420, 130)]))
    assert (both.centre[0], both.eye_distance) == (120, 300)


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3), (200, 200)], ids=str)
def test_an_image_of_nothing_still_gets_a_place(shape):
    place = locate_lone_eye(Picture.from_pixels(np.zeros(shape, np.uint8)), False)
    assert np.isfinite([*place.centre, place.eye_distance]).all()


@pytest.mark.parametrize("pale", [False, True])
@pytest.mark.parametrize(("margin", "zoom"), [(-1, 3), (-1, 0.7), (0, 1), (400, 0.6)])
def test_an_infrared_eye_is_found_at_any_scale(margin, zoom, pale):
    pixels = np.asarray(infrared_eye(160, 120, 54))
    if pale:
        pixels = np.interp(pixels, (0, 20, 85, 255), (30, 40, 160, 210)).astype(np.uint8)
    pixels = pixels[55:175, 85:220] if margin < 0 else np.pad(pixels, margin, mode="edge")
    pupil = np.array((75, 65) if margin < 0 else (160 + margin, 120 + margin))
    place = locate_lone_eye(Picture.from_pixels(cv2.resize(pixels, None, fx=zoom, fy=zoom)), False)
    assert place.is_infrared
    assert place.eye_distance / zoom == pytest.approx(10.6 * 54, rel=0.06)
    assert place.centre / zoom == pytest.approx(np.add(pupil, (0, 0.33 * 54)), abs=4)


def test_a_small_eye_in_visible_light_is_found_but_not_for_older_matchers(right_eye):
    picture = Picture.from_pixels(np.pad(right_eye, ((40, 260), (330, 30), (0, 0)), mode="mean"))
    place = locate_lone_eye(picture, False)
    assert place.centre == pytest.approx((450, 176), abs=12)
    assert place.eye_distance == pytest.approx(241, rel=0.2)
    assert locate_lone_eye(picture, False, format=2).eye_distance != place.eye_distance
