import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from curate.ingest import analysis
from data_manifests.errors import CurateError
from data_manifests.model_files import locate_model
from periocular.crops import Framing, eyes_of
from periocular.finders.dlib.scheme import SCHEME
from periocular.image import Picture, UnreadableImageError
from periocular.limits import QualityLimits
from tests.support.faces import astronaut, encoded, face, locate

PORTRAIT = astronaut().crop((100, 0, 360, 300))
EYES = np.array([[103, 101], [147, 104]])


def analyse(data):
    return analysis.analyse(data, "dlib")


def eye_centres(stored):
    return SCHEME.eye_centres(SCHEME.from_bytes(stored))


def eyes_in(data):
    return eye_centres(analyse(data).face.landmarks)


def rejection(picture):
    found = analyse(encoded(picture)).face
    return QualityLimits().rejection(found.measures, "dlib") if found else "no face"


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
        (Image.fromarray(np.asarray(PORTRAIT.convert("L"), np.uint16) * 257), "PNG"),
    ],
)
def test_each_format_and_mode_gives_the_same_eyes(picture, kind):
    assert eyes_in(encoded(picture, kind)) == pytest.approx(EYES, abs=2.5)


def test_a_48_megapixel_photo_is_read_and_sharp():
    large = PORTRAIT.resize((6448, 7440), Image.Resampling.BICUBIC)
    found = analyse(encoded(large)).face
    assert eye_centres(found.landmarks) / 24.8 == pytest.approx(EYES, abs=2.5)
    assert QualityLimits().rejection(found.measures, "dlib") is None


def test_a_sharp_face_on_a_big_plain_backdrop_is_not_blurred():
    backdrop = Image.new("RGB", (1500, 1500), "#ccd")
    backdrop.paste(PORTRAIT, (700, 300))
    assert rejection(backdrop) is None


def test_what_lies_under_transparency_does_not_count():
    def hiding(colour):
        picture = PORTRAIT.convert("RGBA")
        ImageDraw.Draw(picture).rectangle((0, 220, 260, 300), (*colour, 0))
        return analyse(encoded(picture, "PNG")).face.fingerprint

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
    result = analyse(data[:place] + junk + data[place + 3 :])
    assert ": " in result if isinstance(result, str) else result.face is None


def side_by_side(*pictures):
    return Image.fromarray(np.hstack(pictures))


@pytest.mark.parametrize(
    ("picture", "reason"),
    [
        (face(3).filter(ImageFilter.GaussianBlur(4)), "blurred: sharpness 0.1"),
        (face(3).resize((56, 68)), "too small: eye_distance 2"),
        (ImageEnhance.Brightness(face(3)).enhance(0.1), "too dark: highlights"),
        (side_by_side(face(3), face(5)), "several faces: rival"),
    ],
)
def test_a_rejection_names_its_measure_and_value(picture, reason):
    assert rejection(picture).startswith(reason)


def test_glasses_low_light_and_a_small_bystander_are_no_reason_to_reject():
    scene = ImageOps.pad(face(3).resize((368, 448)), (600, 448), centering=(0, 0))
    scene.paste(face(5).resize((110, 134)), (440, 40))
    for picture in face(2), ImageEnhance.Brightness(face(22)).enhance(0.45), scene:
        assert rejection(picture) is None


def test_crops_see_nothing_below_the_upper_cheek():
    original = Picture(encoded(PORTRAIT, "PNG"))
    location, painted = locate(original), PORTRAIT.copy()
    ImageDraw.Draw(painted).rectangle((0, int(location.landmarks[33, 1]), 260, 300), "blue")
    first, second = (
        eyes_of(p, location, Framing()) for p in (original, Picture(encoded(painted, "PNG")))
    )
    assert first.crops[0].shape == (227, 241, 3)
    assert np.array_equal(first.crops, second.crops)
    assert np.array_equal(first.band.pixels, second.band.pixels)


def test_the_persons_left_eye_is_on_the_pictures_right():
    painted = PORTRAIT.copy()
    ImageDraw.Draw(painted).rectangle((140, 97, 154, 111), "blue")
    location = locate(Picture(encoded(PORTRAIT)))
    right, left = eyes_of(Picture(encoded(painted, "PNG")), location, Framing("left")).crops
    assert right is None
    assert list(left[136, 120]) == [0, 0, 255]


@pytest.mark.parametrize(("content", "cause"), [(b"junk", "checksum")])
def test_a_missing_or_damaged_landmark_model_is_named(tmp_path, monkeypatch, content, cause):
    if content:
        (tmp_path / "shape_predictor_68_face_landmarks.dat").write_bytes(content)
    monkeypatch.setenv("CURATE_MODELS", str(tmp_path))
    with pytest.raises(CurateError, match=cause):
        locate_model.__wrapped__("dlib_landmarks")
