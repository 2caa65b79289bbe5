import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from curate.ingest.analysis import analyse
from periocular.crops import Framing, eyes_of
from periocular.finders import FINDERS, finder_named
from periocular.image import Picture, UnreadableImageError
from periocular.limits import QualityLimits
from tests.support.faces import PORTRAIT, encoded, face, locate

EYES = np.array([[103, 101], [147, 104]])


@pytest.fixture(params=FINDERS)
def finder(request):
    return request.param


def eyes_of_face(found, finder):
    scheme = finder_named(finder).scheme
    return scheme.eye_centres(scheme.from_bytes(found.landmarks))


def rejection(picture, finder):
    found = analyse(encoded(picture), finder).face
    return QualityLimits().rejection(found.measures, finder) if found else "no face"


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation_reads_upright(kind, orientation):
    exif, undo = Image.Exif(), PORTRAIT.copy()
    exif[0x0112] = orientation
    undo.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
    stored = Image.fromarray(np.asarray(ImageOps.exif_transpose(undo)))
    picture = Picture(encoded(stored, kind, exif=exif.tobytes()))
    pixels = picture.warp(np.eye(2, 3), (picture.width, picture.height))
    assert np.abs(pixels - np.asarray(PORTRAIT, int)).mean() < 6


@pytest.mark.parametrize(
    ("picture", "kind"),
    [
        *((PORTRAIT, kind) for kind in ("BMP", "GIF", "HEIF", "AVIF", "WEBP", "TIFF")),
        (PORTRAIT.convert("CMYK"), "JPEG"),
        (PORTRAIT.convert("RGBA"), "PNG"),
        (PORTRAIT.convert("LA"), "PNG"),
        (PORTRAIT.quantize(), "PNG"),
        (Image.fromarray(np.asarray(PORTRAIT.convert("L"), np.float32) / 255), "TIFF"),
    ],
)
def test_each_format_and_mode_gives_the_same_eyes(picture, kind, finder):
    assert eyes_of_face(analyse(encoded(picture, kind), finder).face, finder) == pytest.approx(
        EYES, abs=2.5
    )


def test_a_48_megapixel_photo_is_read_and_sharp(finder):
    large = PORTRAIT.resize((6448, 7440), Image.Resampling.BICUBIC)
    found = analyse(encoded(large), finder).face
    assert eyes_of_face(found, finder) / 24.8 == pytest.approx(EYES, abs=2.5)
    assert QualityLimits().rejection(found.measures, finder) is None


def test_a_sharp_face_on_a_big_plain_backdrop_is_not_blurred(finder):
    backdrop = Image.new("RGB", (1500, 1500), "#ccd")
    backdrop.paste(PORTRAIT, (700, 300))
    assert rejection(backdrop, finder) is None


def test_what_lies_under_transparency_does_not_count():
    def hiding(colour):
        picture = PORTRAIT.convert("RGBA")
        ImageDraw.Draw(picture).rectangle((0, 220, 260, 300), (*colour, 0))
        return analyse(encoded(picture, "PNG"), "mediapipe").face.fingerprint

    assert hiding((0, 0, 0)) == hiding((255, 0, 0))


@pytest.mark.parametrize("side", [9_000, 60_000])
def test_an_oversized_image_is_refused_from_its_header(side):
    data = encoded(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(UnreadableImageError, match="too large"):
        Picture(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


@given(
    st.sampled_from(["JPEG", "PNG", "GIF", "TIFF", "WEBP", "BMP"]),
    st.integers(0, 400),
    st.binary(max_size=4),
)
def test_a_damaged_file_gives_a_reason_or_no_face_and_never_a_crash(kind, place, junk):
    data = encoded(Image.radial_gradient("L").resize((24, 24)), kind)
    result = analyse(data[:place] + junk + data[place + 3 :], "mediapipe")
    assert ": " in result if isinstance(result, str) else result.face is None


def side_by_side(*pictures):
    return Image.fromarray(np.hstack(pictures))


@pytest.mark.parametrize(
    ("picture", "reason"),
    [
        (face(3).filter(ImageFilter.GaussianBlur(4)), "blurred: "),
        (face(3).resize((56, 68)), "too small: eye_distance 2"),
        (ImageEnhance.Brightness(face(3)).enhance(0.1), "too dark: highlights"),
        (side_by_side(face(3), face(5)), "several faces: rival"),
    ],
)
def test_a_rejection_names_its_measure_and_value(picture, reason, finder):
    assert rejection(picture, finder).startswith(reason)


def test_glasses_low_light_and_a_small_bystander_are_no_reason_to_reject(finder):
    scene = ImageOps.pad(face(3).resize((368, 448)), (600, 448), centering=(0, 0))
    scene.paste(face(5).resize((110, 134)), (440, 40))
    for picture in face(2), ImageEnhance.Brightness(face(22)).enhance(0.45), scene:
        assert rejection(picture, finder) is None


def test_crops_see_nothing_below_the_upper_cheek(finder):
    original = Picture(encoded(PORTRAIT, "PNG"))
    location, painted = locate(original, finder), PORTRAIT.copy()
    ImageDraw.Draw(painted).rectangle((0, 132, 260, 300), "blue")
    first, second = (
        eyes_of(p, location, Framing()) for p in (original, Picture(encoded(painted, "PNG")))
    )
    assert first.crops[0].shape == (227, 241, 3)
    assert np.array_equal(first.crops, second.crops)
    assert np.array_equal(first.band.pixels, second.band.pixels)


def test_the_persons_left_eye_is_on_the_pictures_right(finder):
    painted = PORTRAIT.copy()
    ImageDraw.Draw(painted).rectangle((140, 97, 154, 111), "blue")
    location = locate(Picture(encoded(PORTRAIT)), finder)
    right, left = eyes_of(Picture(encoded(painted, "PNG")), location, Framing("left")).crops
    assert right is None
    assert list(left[136, 120]) == [0, 0, 255]
