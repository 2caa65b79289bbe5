"""Pictures are encoded here by the standards' forward formulas and published matrices."""

import io
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, PngImagePlugin
from skimage.color import deltaE_cie76, rgb2lab

from periocular.image import Picture, is_recoloured
from tests.support.colours import PROPHOTO, in_profile, light_of, profile
from tests.support.faces import PORTRAIT, encoded, save

# ITU-R BT.2087, from BT.709's primaries to BT.2020's.
TO_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])


def pixels(data):
    picture = Picture(data)
    return picture.warp(np.eye(2, 3), (picture.width, picture.height))


def distance(data, expected=PORTRAIT):
    return deltaE_cie76(rgb2lab(pixels(data)), rgb2lab(np.asarray(expected))).mean()


def pq(light):
    power = (light @ TO_2020.T * 203 / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(light):
    shown = light @ TO_2020.T * 0.203
    scene = shown * np.maximum(shown @ [0.2627, 0.678, 0.0593], 1e-9)[..., None] ** (-0.2 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


def hdr_file(signal, kind, curve):
    image = Image.fromarray((signal * 255).round().astype(np.uint8))
    if kind == "PNG":
        chunks = PngImagePlugin.PngInfo()
        chunks.add(b"cICP", bytes([9, curve, 0, 1]))
        return encoded(image, kind, pnginfo=chunks)
    if kind == "AVIF":
        data = encoded(image, kind, quality=100, subsampling="4:4:4", speed=10)
        place = data.index(b"colrnclx") + 8
        return data[:place] + struct.pack(">HH", 9, curve) + data[place + 4 :]
    buffer, deep = io.BytesIO(), (signal * 65535).astype(np.uint16).tobytes()
    codes = {"color_primaries": 9, "transfer_characteristics": curve, "matrix_coefficients": 9}
    pillow_heif.encode("RGB;16", image.size, deep, buffer, quality=90, chroma=444, **codes)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG", "WEBP"])
@pytest.mark.parametrize("gamma", [1.0, 1.8])
def test_a_profile_is_applied(tmp_path, kind, gamma):
    stored = in_profile(PORTRAIT, PROPHOTO, gamma)
    options = {"quality": 100, "subsampling": 0} if kind == "JPEG" else {"lossless": True}
    data = encoded(stored, kind, icc_profile=profile(PROPHOTO, gamma), **options)
    assert distance(data) < 2.5 < 5 < distance(encoded(stored, "PNG"))
    assert is_recoloured(save(tmp_path / "a", data))


@pytest.mark.parametrize("kind", ["HEIF", "AVIF", "PNG"])
@pytest.mark.parametrize(("encode", "curve"), [(pq, 16), (hlg, 18)])
def test_hdr_gets_ordinary_tones(tmp_path, kind, encode, curve):
    data = hdr_file(encode(light_of(PORTRAIT)), kind, curve)
    # Pillow writes AVIF in 8 bits of luma and chroma, which is coarse for HDR.
    assert distance(data) < (4 if kind == "AVIF" else 2.5)
    assert is_recoloured(save(tmp_path / "a", data))


def test_highlights_keep_their_order_and_hue():
    skin = np.array([0.6, 0.35, 0.25]) * np.array([1, 1.5, 2, 4])[None, :, None]
    shown = light_of(pixels(hdr_file(pq(skin), "PNG", 16)))[0]
    assert (np.diff(shown[:, 0]) > 0).all()
    assert shown[:, 2] / shown[:, 0] == pytest.approx(0.25 / 0.6, abs=0.04)


@pytest.mark.parametrize(
    "icc",
    [ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(), b"damaged" * 50],
    ids=["srgb", "damaged"],
)
def test_a_profile_of_srgb_or_a_damaged_one_changes_nothing(tmp_path, icc):
    data = encoded(PORTRAIT, "PNG", icc_profile=icc)
    assert distance(data) == 0
    assert not is_recoloured(save(tmp_path / "a", data))


@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_a_profile_with_transparency(mode):
    stored = in_profile(Image.new("RGB", (2, 1), (200, 120, 90)), PROPHOTO, 1.8).convert("RGBA")
    stored.putpixel((1, 0), (0, 0, 0, 0))
    data = encoded(stored.convert(mode), "PNG", icc_profile=profile(PROPHOTO, 1.8))
    assert pixels(data)[0] == pytest.approx(np.array([[200, 120, 90], [255] * 3]), abs=3)
