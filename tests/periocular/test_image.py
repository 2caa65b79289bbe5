import io
import struct

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from data_manifests.errors import CurateError
from periocular.alignment import scaling
from periocular.image import Picture, UnreadableImageError, starts_as_image
from periocular.pixels import plain_jpeg
from tests.support.faces import PORTRAIT, encoded, save

RGB = np.asarray(PORTRAIT)
GREY = np.asarray(PORTRAIT.convert("L"))


def pixels_of(picture):
    return picture.warp(np.eye(2, 3), (picture.width, picture.height))


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_a_sensors_bits_in_a_16_bit_file_fill_the_range(bits, suffix):
    for original in GREY[..., None], RGB:
        deep = original[..., ::-1].astype(np.uint16) << (bits - 8)
        picture = Picture(cv2.imencode(suffix, deep)[1].tobytes())
        assert (pixels_of(picture) == original).all()


@pytest.mark.parametrize("original", [GREY[..., None], RGB], ids=["grey", "colour"])
def test_a_hot_pixel_does_not_darken_a_10_bit_picture(original):
    deep = original[..., ::-1].astype(np.uint16) << 2
    deep[0, :5] = 65535
    pixels = pixels_of(Picture(cv2.imencode(".png", deep)[1].tobytes()))
    assert (pixels[1:] == original[1:]).all()
    assert (pixels[0, :5] == 255).all()


def test_an_exif_tag_of_the_wrong_type_does_not_stop_the_turn():
    # The orientation, and a resolution that is text where a fraction belongs.
    tags = struct.pack("<HHII", 0x112, 3, 1, 6) + struct.pack("<HHI4s", 0x11A, 2, 4, b"abc\0")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    picture = Picture(encoded(PORTRAIT, exif=exif))
    assert (picture.height, picture.width) == PORTRAIT.size


def test_a_large_photo_on_its_side_has_its_full_upright_size():
    exif = Image.Exif()
    exif[0x112] = 6
    picture = Picture(encoded(Image.new("L", (2404, 2402)), exif=exif))
    assert (picture.width, picture.height) == (2402, 2404)


DNG = encoded(PORTRAIT, "TIFF", tiffinfo={50706: b"\1\4\0\0"})


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (DNG, "camera raw"),
        (encoded(PORTRAIT, "TIFF", tiffinfo={254: 1, 330: 8}), "camera raw"),
        (b"\0\0\0\x18ftypcrx " + bytes(99), "camera raw"),
        (b"FUJIFILMCCD-RAW " + bytes(99), "camera raw"),
        (b"\xff\x0a" + bytes(99), "JPEG XL"),
        (b"\0\0\0\x0cJXL \r\n\x87\n" + bytes(99), "JPEG XL"),
        (encoded(PORTRAIT, "AVIF").replace(b"ipma", b"junk"), "AVIF"),
    ],
    ids=["dng", "nef", "cr3", "raf", "jxl", "jxl-container", "avif"],
)
def test_an_unsupported_image_is_noticed_and_its_format_named(tmp_path, data, named):
    assert starts_as_image(save(tmp_path / "photo", data))
    with pytest.raises(UnreadableImageError, match=f"unsupported: .*{named}"):
        Picture(data)


def test_a_video_or_a_text_is_no_image(tmp_path):
    for content in b"\0\0\0\x18ftypmp42" + bytes(99), b"file,label\n", b"":
        assert not starts_as_image(save(tmp_path / "file", content))


def test_a_raw_files_preview_is_read_on_request():
    assert (pixels_of(Picture(DNG, raw_preview=True)) == RGB).all()


@pytest.mark.parametrize(
    ("kind", "frames"), [("TIFF", 3), ("GIF", 3), ("WEBP", 3), ("PNG", 3), ("MPO", 1)]
)
def test_pages_are_counted_and_the_first_is_read(kind, frames):
    others = [PORTRAIT.rotate(90), PORTRAIT.rotate(180)]
    picture = Picture(encoded(PORTRAIT, kind, save_all=True, append_images=others))
    assert picture.frames == frames
    assert np.abs(pixels_of(picture) - RGB.astype(int)).mean() < 6
    assert Picture(encoded(PORTRAIT, kind)).frames == 1


@pytest.mark.parametrize(
    ("pixels", "expected"),
    [
        (PORTRAIT, RGB),
        (RGB, RGB),
        (RGB[:, ::-1], RGB[:, ::-1]),
        (RGB / 255, RGB),
        (RGB.astype(np.float32), RGB),
        (RGB.astype(int), RGB),
        (RGB.astype(np.uint16) * 257, RGB),
        (np.dstack([RGB, np.full_like(GREY, 255)]), RGB),
        (np.dstack([RGB / 255, np.zeros(GREY.shape)]), 255),
        (GREY, GREY[..., None]),
        (GREY[..., None].astype(np.uint16) << 4, GREY[..., None]),
    ],
)
def test_pixels_of_any_kind_give_the_same_picture(pixels, expected):
    assert (pixels_of(Picture.from_pixels(pixels)) == expected).all()


def test_an_opened_image_is_turned_upright_and_left_unchanged():
    exif = Image.Exif()
    exif[0x112] = 6
    opened = Image.open(io.BytesIO(encoded(PORTRAIT.rotate(90, expand=True), "PNG", exif=exif)))
    assert (pixels_of(Picture.from_pixels(opened)) == RGB).all()
    assert (opened.size, opened.getexif()[0x112]) == (PORTRAIT.size[::-1], 6)


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (RGB.transpose(2, 0, 1), r"shape \(3, 300, 260\)"),
        (RGB[None], "shape"),
        (RGB[:0], "shape"),
        (RGB > 9, "not bool"),
        (RGB / 127.5 - 1, "from -1 to 1"),
        (np.full((9, 9), np.nan), "from nan"),
        ([[0]], "not a list"),
        (Image.new("L", (0, 0)), "no pixels"),
    ],
)
def test_pixels_that_are_no_image_get_the_cause(pixels, cause):
    with pytest.raises(CurateError, match=cause):
        Picture.from_pixels(pixels)


@pytest.mark.parametrize("method", ["warp", "view", "sketch"])
@pytest.mark.parametrize("scale", [0.1, 0.27, 0.5])
def test_a_crop_does_not_depend_on_those_made_before_it(method, scale):
    data = encoded(PORTRAIT.resize((2601, 3003)))
    fresh, used = Picture(data), Picture(data)
    used.warp(scaling(1), (64, 64))
    first, second = (getattr(one, method)(scaling(scale), (250, 250)) for one in (fresh, used))
    assert np.array_equal(first, second)


@given(
    size=st.tuples(st.integers(1, 90), st.integers(1, 90)),
    mode=st.sampled_from(["L", "RGB"]),
    subsampling=st.integers(0, 2),
    progressive=st.booleans(),
    reduction=st.sampled_from([1, 2, 4, 8]),
)
def test_both_jpeg_decoders_give_the_same_pixels(size, mode, subsampling, progressive, reduction):
    # Only large pictures are reduced, but a narrow one may be.
    size = size if reduction == 1 else (size[0] + 200, size[1] + 8)
    picture = PORTRAIT.resize(size).convert(mode)
    data = encoded(picture, subsampling=subsampling, progressive=progressive)
    image = Image.open(io.BytesIO(data))
    image.draft(None, (size[0] // reduction, size[1] // reduction))
    pixels = plain_jpeg(image, data, reduced=image.size != size)
    assert np.array_equal(pixels, image.convert("RGB"))


def test_a_jpeg_with_stray_bytes_is_read_in_silence(capfd):
    data = encoded(PORTRAIT)
    stray = data.replace(b"\xff\xda", b"\0\0\0\xff\xda", 1)
    assert np.array_equal(pixels_of(Picture(stray)), pixels_of(Picture(data)))
    assert capfd.readouterr().err == ""
