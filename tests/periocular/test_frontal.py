import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from periocular.alignment import EYE, transform
from periocular.crops import Framing, eyes_of
from periocular.finders import finder_named
from periocular.frontal import frontal_crop, mend_far_eye
from periocular.image import Picture
from tests.support.faces import PORTRAIT, locate


@pytest.mark.parametrize("turn", [(25, 0, 0), (-20, 15, 10), (0, -20, 0)], ids=str)
def test_a_spot_on_the_brow_lands_in_one_place_however_the_head_is_turned(turn):
    finder, found = finder_named("mediapipe"), locate(Picture.from_pixels(PORTRAIT))
    head = 5 * (found.landmarks - found.landmarks.mean(axis=0))
    spot = found.scheme.regions["left_brow"][2]

    def places(angles):
        landmarks = 400 + Rotation.from_euler("yxz", angles, degrees=True).apply(head)
        pixels = np.zeros((800, 800, 3), np.uint8)
        cv2.circle(pixels, landmarks[spot, :2].round().astype(int), 3, (255, 255, 255), -1)
        picture = Picture.from_pixels(pixels)
        location = finder.locate(picture, landmarks)
        undone = np.argwhere(frontal_crop(picture, location, EYE, 0)[..., 0] > 100).mean(axis=0)
        return undone, transform(landmarks[spot, :2], EYE.matrix(location.eyes, location.eyes[0]))

    errors = np.linalg.norm(np.subtract(places(turn), places((0, 0, 0))), axis=1)
    assert errors[0] < 4
    assert errors[0] < errors[1] / 2


def test_the_far_eye_is_mended_only_once_the_head_has_turned():
    far, near = np.zeros((2, 227, 241, 3), np.uint8)
    near += 200
    assert not mend_far_eye(far, near, 4).any()
    outer, *_, inner = mend_far_eye(far, near, -25)[0, :, 0]
    assert (outer, inner) == (200, 0)


def test_flat_landmarks_leave_the_crops_as_they_are():
    picture = Picture.from_pixels(PORTRAIT)
    eyes = eyes_of(picture, locate(picture, "dlib"), Framing())
    assert np.array_equal(eyes.frontal, eyes.crops)
