import cv2
import numpy as np
import pytest

from periocular.alignment import Frame, eye_distance
from periocular.crops import Framing, eyes_of
from periocular.descriptors import resnet
from periocular.descriptors.network import EMBEDDING, NETWORK, network_views
from periocular.image import Picture
from tests.support.faces import PORTRAIT, face, locate


def picture_of(photo):
    return Picture.from_pixels(photo)


def test_the_network_gives_what_dlib_itself_gives():
    dlib = pytest.importorskip("dlib")
    chips = [
        Frame(150, 150, 52.6, 47.1).crop(picture, locate(picture).eyes)
        for picture in map(picture_of, (PORTRAIT, face(3)))
    ]
    chips.append(np.random.default_rng(0).integers(256, size=(150, 150, 3), dtype=np.uint8))
    theirs = dlib.face_recognition_model_v1(str(resnet.weights_file()))
    expected = np.array([theirs.compute_face_descriptor(chip) for chip in chips])
    assert resnet.run(np.array(chips))[0] == pytest.approx(expected, abs=1e-4)
    assert resnet.run(np.array(chips), roughly=True)[0] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("finder", ["mediapipe", "dlib"])
@pytest.mark.parametrize(
    "photo",
    [PORTRAIT, PORTRAIT.resize((1300, 1500)).rotate(15), face(1, 2), face(23, 5)],
    ids=["colour", "large and tilted", "turned", "turned the other way"],
)
def test_no_pixel_outside_the_eye_region_reaches_the_network(photo, finder):
    pixels, location = np.asarray(photo), locate(picture_of(photo), finder)
    # From the brows to the upper cheeks, in eye distances, with a margin for interpolation.
    left, right = location.eyes @ (1, 1j)
    rows, columns = np.indices(pixels.shape[:2])
    places = (columns + 1j * rows - (left + right) / 2) / (right - left)
    across, down = places.real, places.imag * np.cos(np.radians(location.yaw))
    margin = 0.03 + 2 / eye_distance(location.eyes)
    reach = 0.5 + 0.5 / np.cos(np.radians(location.yaw))
    inside = (abs(across) < reach + margin) & (down > -0.57 - margin) & (down < 0.38 + margin)
    noise = np.random.default_rng(0).integers(256, size=pixels.shape, dtype=np.uint8)
    same, changed = (
        eyes_of(picture_of(np.where(inside[..., None], *sides)), location, Framing())
        for sides in ((pixels, noise), (noise, pixels))
    )
    original = eyes_of(picture_of(pixels), location, Framing())
    assert inside.mean() < 0.4
    assert np.array_equal(network_views(same), network_views(original))
    assert np.array_equal(NETWORK.describe([same]), NETWORK.describe([original]))
    assert not np.array_equal(network_views(changed), network_views(original))


def test_with_one_eye_the_other_does_not_reach_the_network():
    pixels, location = np.array(PORTRAIT), locate(picture_of(PORTRAIT))
    before = NETWORK.describe([eyes_of(picture_of(pixels), location, Framing("left"))])
    pixels[:, : round(location.eyes[:, 0].mean()) - 5] = 0
    after = NETWORK.describe([eyes_of(picture_of(pixels), location, Framing("left"))])
    assert np.array_equal(before, after, equal_nan=True)
    assert np.isnan(after[0]).all(axis=1).tolist() == [True, False]


def test_a_face_gets_the_same_values_alone_and_in_a_batch():
    pictures = [picture_of(face(subject)) for subject in (1, 2, 3)]
    sides = None, "right", None
    faces = [eyes_of(p, locate(p), Framing(eye)) for p, eye in zip(pictures, sides, strict=True)]
    alone = np.concatenate([NETWORK.describe([eyes]) for eyes in faces])
    assert NETWORK.describe(faces) == pytest.approx(alone, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize("colour", [(20, 20, 25), (120, 190, 235)], ids=["black", "blue"])
def test_a_mask_does_not_colour_the_drawn_face(colour):
    pixels, location = np.array(PORTRAIT), locate(picture_of(PORTRAIT))
    bare = eyes_of(picture_of(pixels), location, Framing())
    middle, distance = location.eyes.mean(axis=0), eye_distance(location.eyes)
    outline = middle + distance * np.array([(-1, 0.3), (0, 0.1), (1, 0.35), (1, 2), (-1, 2)])
    cv2.fillPoly(pixels, [outline.round().astype(np.int32)], colour)
    masked = eyes_of(picture_of(pixels), location, Framing())
    chins = [network_views(eyes)[0, 125:135, 70:80].mean(axis=(0, 1)) for eyes in (bare, masked)]
    assert chins[1] == pytest.approx(chins[0], abs=6)
    first, second = NETWORK.describe([bare, masked])[..., EMBEDDING].mean(axis=1)
    assert np.linalg.norm(first - second) < 0.25  # Two people lie about 0.5 apart.
