"""What the finder spares itself. Nearly all of its time is in these calls."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image

from periocular.finders import finder_named
from periocular.finders.mediapipe.evidence import weigh
from periocular.finders.mediapipe.networks import Network
from periocular.finders.mediapipe.search import Search
from periocular.image import Picture
from tests.support.faces import PORTRAIT, face


@pytest.fixture
def calls(monkeypatch):
    counts, run = Counter(), Network.run
    monkeypatch.setattr(
        Network, "run", lambda net, view: counts.update([net.name]) or run(net, view)
    )
    return counts


def find(image):
    return finder_named("mediapipe").find(Picture.from_pixels(image))


def test_only_the_main_face_has_its_eyes_outlined(calls):
    pair = Image.new("RGB", (400, 224))
    for place in (0, 0), (200, 0):
        pair.paste(face(3), place)
    assert find(pair).rival == pytest.approx(1, abs=0.1)
    assert calls["iris"] == 2


def test_the_far_detector_is_not_turned_in_a_small_picture(calls):
    assert find(Image.new("RGB", (224, 224), "grey")) is None
    assert calls["far_detector"] == 1


@pytest.mark.parametrize("degrees", [90, 180, 270])
@pytest.mark.parametrize("side", [300, 600])
def test_a_small_turned_face_is_found(side, degrees):
    scene = Image.new("RGB", (side, side), "#789")
    scene.paste(PORTRAIT.resize((182, 210)), (40, 30))
    upright, turned = find(scene), find(scene.rotate(degrees))
    assert turned.eyes == pytest.approx(_turned(upright.eyes, side, degrees), abs=3)


def _turned(points, side, degrees):
    for _ in range(degrees // 90):
        points = np.column_stack([points[:, 1], side - 1 - points[:, 0]])
    return points


def test_the_lids_are_not_weighed_where_the_other_signs_are_enough(calls):
    picture = Picture.from_pixels(PORTRAIT)
    found = Search(picture).faces[0]
    calls.clear()
    least = weigh(picture, found.mesh, found.fit_error, enough=15).confidence
    assert calls["iris"] == 0
    assert 15 <= least <= weigh(picture, found.mesh, found.fit_error, enough=np.inf).confidence
    assert calls["iris"] == 4
