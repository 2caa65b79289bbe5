import numpy as np
import pytest
from PIL import Image

from benchmarks.disguises import masked
from benchmarks.edits import EDITS
from data_manifests.downloads import package_folder
from periocular.alignment import eye_distance
from periocular.detection import find_face
from periocular.eyes import Framing, eyes_of, locate
from periocular.reading import Picture
from tests.support.faces import astronaut, encoded


@pytest.mark.parametrize("seed", [0, 1, 11], ids=["black", "white", "blue"])
def test_a_mask_moves_the_eyes_little_and_leaves_no_edge_in_the_crop(seed):
    portrait = astronaut().crop((100, 0, 360, 300)).resize((520, 600))
    bare = locate(Picture(encoded(portrait)))
    hidden = masked(np.asarray(portrait), bare.landmarks, np.random.default_rng(seed))
    picture = Picture(encoded(Image.fromarray(hidden)))
    found = locate(picture)
    assert bare.mask is None
    assert np.abs(found.eyes - bare.eyes).max() < 0.05 * eye_distance(bare.eyes)
    cheek = eyes_of(picture, found, Framing()).crops[0][-8:, 150:]
    assert np.abs(cheek - found.mask.skin).mean() < 15


@pytest.mark.parametrize("name", ["chelsea", "coffee", "coins", "brick", "page"])
def test_the_search_for_a_masked_face_invents_none(name):
    assert locate(Picture((package_folder("skimage") / f"data/{name}.png").read_bytes())) is None


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("edit", ["cropped", "tilted"])
def test_a_badge_is_no_second_face(edit, seed):
    assert find_face(Picture(EDITS[edit](astronaut(), np.random.default_rng(seed)))).rival == 0
