import numpy as np
import pytest

from benchmarks.disguises import FLAWS, fringe, mosaic, noisy, smeared
from periocular.alignment import eye_distance
from periocular.crops import Framing, eyes_of
from periocular.image import Picture
from periocular.usability import EyeRegion
from tests.support.faces import PORTRAIT, face, locate


def flaw_after(edit, photo, eye=None):
    location = locate(Picture.from_pixels(photo))
    picture = Picture.from_pixels(edit(np.array(photo), location.eyes))
    crops = [crop for crop in eyes_of(picture, location, Framing(eye)).crops if crop is not None]
    return EyeRegion(crops, eye_distance(location.eyes), location.yaw).flaw()


@pytest.mark.parametrize("light", [1, 0.5])
def test_ordinary_faces_pass_with_glasses_and_in_less_light(light):
    photos = [PORTRAIT, *map(face, range(1, 41, 2))]
    flaws = [flaw_after(lambda p, _: (light * p).astype(np.uint8), photo) for photo in photos]
    assert flaws == [None] * len(photos)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (FLAWS["sunglasses"], "eyes hidden"),
        (FLAWS["tinted glasses"], "eyes hidden"),
        (FLAWS["dark"], "too dark"),
        (FLAWS["blurred"], "blurred"),
        (lambda pixels, _: np.full_like(pixels, 128), "blank"),
        (lambda pixels, _: (4.0 * pixels).clip(0, 255).astype(np.uint8), "too bright"),
    ],
)
@pytest.mark.parametrize("photo", [PORTRAIT, face(5), face(22)], ids=["colour", "grey", "dark"])
def test_each_flaw_is_named(photo, edit, cause):
    assert flaw_after(edit, photo).startswith(cause)


@pytest.mark.parametrize("edit", [fringe, smeared, mosaic, noisy])
@pytest.mark.parametrize("photo", [PORTRAIT.resize((780, 900)), face(5)], ids=["colour", "grey"])
def test_detail_that_is_not_the_eyes_does_not_count(photo, edit):
    assert flaw_after(edit, photo).startswith(("no detail", "eyes hidden", "blurred"))


def test_a_covered_eye_is_no_flaw_if_only_the_other_is_used():
    def patch(pixels, eyes):
        x, y = eyes[0].round().astype(int)
        pixels[y - 16 : y + 18, x - 20 : x + 20] = 210
        return pixels

    assert flaw_after(patch, PORTRAIT).startswith("eyes hidden")
    assert flaw_after(patch, PORTRAIT, "left") is None
