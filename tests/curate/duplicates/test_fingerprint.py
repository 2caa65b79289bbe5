import imagehash
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageOps

from curate.duplicates.fingerprint import FACE, FACE_BOX, MIRROR, WHOLE, bits_of, fingerprint, words
from curate.duplicates.index import HashIndex
from tests.support.faces import astronaut, face


@pytest.mark.parametrize("picture", [astronaut(), face(1), face(9)])
def test_the_hashes_are_the_phashes_that_format_1_stored(picture):
    aligned, whole = picture.resize((256, 256)), picture.convert("L").resize((128, 150))
    views = aligned.crop(FACE_BOX), ImageOps.mirror(aligned.crop(FACE_BOX)), whole
    hashes = [imagehash.phash(view, 16).hash for view in views]
    stored = b"".join(np.packbits(h.reshape(2, 8, 2, 8).swapaxes(1, 2)).tobytes() for h in hashes)
    assert fingerprint(np.asarray(aligned), np.asarray(whole)) == stored
    assert np.array_equal([bits_of(hashed) for hashed in words(stored)[0]], hashes)


@pytest.mark.parametrize(("own", "stored"), [(FACE, FACE), (MIRROR, FACE), (WHOLE, WHOLE)])
@given(st.integers(0, 499), st.sets(st.integers(0, 255), max_size=14))
def test_one_near_hash_is_enough_for_the_index_to_nominate(own, stored, target, flipped):
    prints = np.random.default_rng(0).integers(0, 256, (501, 3, 32), np.uint8)
    index, query, bits = HashIndex(), prints[500], np.unpackbits(prints[target, stored])
    index.add(list(range(500)), prints[:500].tobytes())
    assert index.candidates(query.tobytes()) == []
    bits[list(flipped)] ^= 1
    query[own] = np.packbits(bits)
    assert index.candidates(query.tobytes()) == [target]
