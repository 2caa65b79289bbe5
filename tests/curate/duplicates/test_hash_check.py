from functools import cache

import numpy as np
import pytest

from benchmarks.edits import EDITS
from curate.duplicates.hash_check import EyeHashes, HashCheck, eye_hash
from curate.ingest.analysis import analyse
from tests.curate.duplicates.pictures import SOFT
from tests.support.faces import encoded, jpeg

analysed = cache(analyse)


def is_blocked(photo, forgotten, finder="mediapipe"):
    check = HashCheck(analysed(data, finder).face.fingerprint for data in forgotten)
    new = analysed(photo, "mediapipe")
    return check.holds(new.face.fingerprint, new.thumbnail)


@pytest.mark.parametrize("finder", ["mediapipe", "dlib"])
@pytest.mark.parametrize("kind", ["resized", "recompressed", "mirrored", "cropped", "tilted"])
def test_a_copy_is_known_by_a_fingerprint_of_either_finder(kind, finder):
    copy = EDITS[kind](SOFT, np.random.default_rng(0))
    assert is_blocked(copy, [jpeg(1), encoded(SOFT), jpeg(2)], finder)


@pytest.mark.parametrize("stretch", [0.6, 0.7, 0.83, 0.9, 1.1, 1.2, 1.45, 1.8])
@pytest.mark.parametrize("part", [(0, 0, 520, 600), (60, 30, 480, 500)], ids=["whole", "cropped"])
def test_a_stretched_copy_is_known_and_so_is_the_original_of_one(part, stretch):
    photo = SOFT.rotate(8)
    copy = photo.crop(part)
    copy = encoded(copy.resize((round(copy.width * stretch), copy.height)))
    assert is_blocked(copy, [jpeg(1), encoded(photo)])
    assert is_blocked(encoded(photo), [jpeg(1), copy])


def test_other_photos_of_the_person_are_let_in():
    photos = [jpeg(9, photo) for photo in range(1, 7)]
    assert not any(is_blocked(photo, set(photos) - {photo}) for photo in photos)


def test_nothing_is_blocked_where_nothing_was_forgotten():
    assert not is_blocked(jpeg(1), [])


def test_the_eyes_in_other_photos_of_the_person_are_not_known():
    faces = [analysed(jpeg(9, photo), "mediapipe").thumbnail for photo in range(1, 7)]
    hashes = EyeHashes(map(eye_hash, faces))
    assert [hashes.find(face) for face in faces] == [[place] for place in range(6)]
