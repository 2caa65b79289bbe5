import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.feature import local_binary_pattern

from periocular.descriptors.gist import gist
from periocular.descriptors.lbp import UNIFORM, cell_histograms, lbp_codes, umlbp
from tests.support.faces import astronaut

EYE = np.asarray(astronaut().convert("L"))[40:267, 100:341]


@pytest.mark.parametrize("radius", [1, 2, 3, 9, 12])
@pytest.mark.parametrize(
    "image", [EYE, np.random.default_rng(0).integers(0, 256, (60, 70), np.uint8)]
)
def test_codes_are_scikit_images_away_from_the_borders(image, radius):
    theirs = local_binary_pattern(image, 8, radius).astype(np.uint8)
    ours, inner = lbp_codes(image, radius), (slice(radius + 1, -radius - 1),) * 2
    for bit, angle in enumerate(np.arange(8) * np.pi / 4):
        offset = radius * np.sin(angle), -radius * np.cos(angle)
        # Where an interpolated neighbour ties with the centre, rounding decides scikit-image's bit.
        tied = np.abs(ndimage.shift(image.astype(float), offset, order=1) - image) < 1e-3 * (
            bit % 2
        )
        assert not ((ours ^ theirs) >> bit & 1 & ~tied)[inner].any()


def test_uniform_bins_group_codes_as_scikit_image_does():
    image = np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8)
    codes, theirs = (
        local_binary_pattern(image, 8, 1, kind).astype(int).ravel()
        for kind in ("default", "nri_uniform")
    )
    assert len(set(zip(UNIFORM[codes], theirs, strict=True))) == len(set(theirs)) == 59


def test_umlbp_is_the_histograms_of_25_half_overlapping_patches():
    histograms = umlbp(EYE).reshape(4, 5, 5, 59)
    for place, radius in enumerate((1, 3, 9, 12)):
        patch = UNIFORM[lbp_codes(EYE, radius)][2 + 37 : 2 + 111, 9 + 111 : 9 + 185]
        assert histograms[place, 1, 3] == pytest.approx(
            np.bincount(patch.ravel(), minlength=59) / 74**2
        )


@given(st.integers(0, 127), st.integers(1, 12))
def test_codes_ignore_brightness(shift, radius):
    dim = EYE[:40, :40] // 2
    assert (lbp_codes(dim, radius) == lbp_codes(dim + shift, radius)).all()


@pytest.mark.parametrize("image", [EYE, EYE // 64, EYE[:50, :31]], ids=["eye", "ties", "small"])
def test_numpy_and_the_compiled_loops_agree_exactly(image, monkeypatch):
    def histograms(calls_before_compiling):
        monkeypatch.setattr("periocular.compiled._CALLS_BEFORE_COMPILING", calls_before_compiling)
        codes = [lbp_codes(image, radius) for radius in range(1, 13)]
        return np.array(codes), np.array([cell_histograms(own, 4, 3) for own in codes])

    assert all(map(np.array_equal, histograms(0), histograms(10**9)))


def test_gist_peaks_at_the_orientation_of_stripes():
    wave = (128 + 100 * np.sin(np.arange(64) * 2 * np.pi * 0.16)).astype(np.uint8)
    upright = np.broadcast_to(wave[None, :, None], (64, 64, 3)).copy()
    for stripes, orientation in (upright, 0), (upright.swapaxes(0, 1).copy(), 4):
        energy = gist(stripes).reshape(3, 4, 8, 16).sum(axis=(0, 3))
        assert np.unravel_index(energy.argmax(), energy.shape) == (1, orientation)
