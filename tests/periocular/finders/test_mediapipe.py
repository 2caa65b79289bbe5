import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy.spatial.transform import Rotation

from benchmarks import hard_kinds
from curate.ingest.analysis import analyse
from data_manifests.downloads import package_folder
from periocular.alignment import eye_distance
from periocular.finders import finder_named
from periocular.finders.mediapipe.iris import find_lone_eye
from periocular.image import Picture
from periocular.limits import QualityLimits
from tests.support.faces import PORTRAIT, encoded, face, jpeg, locate, orl_face, save

FINDER = finder_named("mediapipe")
SCHEME = FINDER.scheme


def sample(name):
    return Image.open(package_folder("skimage") / "data" / name).convert("RGB")


def find(image):
    return FINDER.find(Picture.from_pixels(image))


def eyes_by_dlib(image):
    return finder_named("dlib").find(Picture.from_pixels(image)).eyes


def judged(image):
    """The reason for a rejection, and the eyes."""
    found = analyse(encoded(image, "PNG", compress_level=0), "mediapipe").face
    if not found:
        return "no face", None
    eyes = SCHEME.eye_centres(SCHEME.from_bytes(found.landmarks))
    return QualityLimits().rejection(found.measures, "mediapipe"), eyes


def assert_kept(image, expected):
    reason, eyes = judged(image)
    assert reason is None
    assert eyes == pytest.approx(expected, abs=0.1 * eye_distance(expected))


def masked(pixels, eyes, random):
    image, unit = Image.fromarray(pixels), eye_distance(eyes)
    outline = [(0, 0.25), (1, 0.45), (0.9, 1.3), (0, 1.9), (-0.9, 1.3), (-1, 0.45)]
    corners = eyes.mean(axis=0) + unit * np.array(outline)
    ImageDraw.Draw(image).polygon(corners.ravel().tolist(), "#9cd")
    return np.asarray(image), eyes


def small(pixels, eyes, random):
    mode = "RGB" if np.ptp(pixels, axis=2).any() else "L"
    scene = np.asarray(sample("coffee.png").convert(mode).convert("RGB").resize((2400, 1600)))
    return hard_kinds.small_in(scene, pixels, eyes, random)


@pytest.mark.parametrize("subject", [None, 5, 21])
@pytest.mark.parametrize(
    "change",
    [
        masked,
        small,
        hard_kinds.close_up,
        hard_kinds.side_lit,
        hard_kinds.turned,
        hard_kinds.upside_down,
        hard_kinds.infrared,
    ],
)
def test_a_hard_photo_is_kept_with_its_eyes_in_place(change, subject):
    original = face(subject) if subject else PORTRAIT
    random = np.random.default_rng(subject or 0)
    pixels, eyes = change(np.asarray(original), eyes_by_dlib(original), random)
    assert_kept(Image.fromarray(pixels), eyes)


@pytest.mark.parametrize("degrees", range(0, 360, 45))
def test_a_face_is_found_at_every_angle(degrees):
    pixels, eyes = hard_kinds.turned(np.asarray(PORTRAIT), eyes_by_dlib(PORTRAIT), None, degrees)
    assert_kept(Image.fromarray(pixels), eyes)


def test_the_demos_small_faces_are_kept():
    assert [judged(orl_face(subject))[0] for subject in range(1, 41)] == [None] * 40


def test_a_face_without_its_brows_is_rejected():
    cut = face(5).crop((0, round(eyes_by_dlib(face(5))[:, 1].min()) - 9, 184, 224))
    assert judged(cut)[0].startswith("brows out of frame")


@pytest.mark.parametrize("name", ["chelsea.png", "coffee.png", "rocket.jpg", "retina.jpg"])
def test_a_cat_or_a_thing_has_no_face(name):
    assert find(sample(name)) is None


@pytest.mark.parametrize("skin", ["#eee", "#fc4", "#a75"])
def test_a_drawn_face_is_rejected(skin):
    drawing = Image.new("RGB", (400, 400), "#473")
    pen = ImageDraw.Draw(drawing)
    pen.ellipse((100, 70, 300, 330), skin)
    for box in (140, 170, 174, 190), (226, 170, 260, 190), (185, 222, 215, 242):
        pen.ellipse(box, "#222")
    pen.line((165, 275, 235, 275), "#222", 5)
    assert judged(drawing)[0].startswith(("a drawing", "no face"))


@pytest.mark.parametrize("draw", [hard_kinds.flat_drawing, hard_kinds.line_drawing])
def test_a_traced_portrait_is_rejected(draw):
    pixels, _ = draw(np.asarray(PORTRAIT), find(PORTRAIT).eyes, np.random.default_rng(0))
    assert judged(Image.fromarray(pixels))[0].startswith(("a drawing", "no face", "too bright"))


@pytest.mark.parametrize("subject", [1, 5, 21, 33])
def test_heavy_blur_is_rejected_and_slight_blur_is_not(subject):
    unit = eye_distance(find(face(subject)).eyes)
    slight, heavy = (
        face(subject).filter(ImageFilter.GaussianBlur(s * unit)) for s in (0.015, 0.05)
    )
    assert judged(slight)[0] is None
    assert judged(heavy)[0].startswith("blurred")


def test_a_dim_and_compressed_photo_is_no_drawing():
    dim = encoded(PORTRAIT.point(lambda level: level // 4), quality=30)
    assert QualityLimits().rejection(analyse(dim, "mediapipe").face.measures, "mediapipe") is None


@pytest.mark.parametrize("size", [(1, 1), (32, 32), (3, 4000), (4000, 30)])
def test_a_picture_of_any_shape_can_be_searched(size):
    assert find(PORTRAIT.resize(size)) is None


def group(share, side):
    scene = Image.new("RGB", (side, side * 2 // 3), "#789")
    scene.paste(face(3).resize((368, 448)), (20, 20))
    scene.paste(ImageOps.scale(face(3, 3), 2 * share), (side - 380, 60))
    return scene


@pytest.mark.parametrize("side", [800, 3000])
@pytest.mark.parametrize("share", [0.3, 0.45, 0.8])
def test_the_rival_is_the_second_faces_share_of_the_width(share, side):
    assert find(group(share, side)).rival == pytest.approx(share, rel=0.15)


def test_a_photo_on_its_side_has_the_same_rival():
    assert find(group(0.4, 1200).rotate(90, expand=True)).rival == pytest.approx(0.4, rel=0.15)


@pytest.mark.parametrize("side", [800, 3000])
def test_a_bystander_is_among_all_the_faces(side):
    _, bystander = FINDER.find_all(Picture.from_pixels(group(0.28, side)))
    assert bystander.box[0] > side - 380


def test_every_face_of_a_group_is_found_once_and_the_main_one_first():
    scene = Image.new("RGB", (2400, 1200), "#789")
    for number, scale in enumerate([0.6, 1, 2, 0.8, 0.55]):
        scene.paste(ImageOps.scale(face(number + 3), scale), (450 * number, 150 * number))
    faces = FINDER.find_all(Picture.from_pixels(scene))
    assert [int(one.eyes[0, 0] // 450) for one in faces] == [2, 1, 3, 0, 4]
    assert np.array_equal(faces[0].landmarks, find(scene).landmarks)


def test_a_mirrored_face_has_the_mirrored_landmarks_and_yaw():
    original = face(1, 2)
    direct, mirrored = (find(image).landmarks for image in (original, ImageOps.mirror(original)))
    back = mirrored[SCHEME.mirror] * (-1, 1, 1) + (original.width - 1, 0, 0)
    assert np.abs(back - direct).max() < 4
    yaw = SCHEME.head_pose(direct)[0]
    by_dlib = locate(Picture.from_pixels(original), "dlib").yaw
    assert abs(yaw) > 5
    assert yaw == pytest.approx(by_dlib, rel=0.6)
    assert SCHEME.head_pose(mirrored)[0] == pytest.approx(-yaw, abs=2)


@pytest.mark.parametrize("yaw", [-50, 0, 20])
def test_the_pose_of_a_turned_head_is_read_whatever_its_roll(yaw):
    landmarks = np.zeros((len(SCHEME.mirror), 3))
    turn = Rotation.from_euler("yz", [yaw, 70], degrees=True)
    landmarks[list(SCHEME.head)] = 3 * turn.apply(list(SCHEME.head.values())) + 99
    assert SCHEME.head_pose(landmarks) == pytest.approx((yaw, 0), abs=1e-6)


def test_stored_new_and_in_memory_faces_are_located_alike():
    data = encoded(PORTRAIT, "PNG")
    stored = SCHEME.from_bytes(analyse(data, "mediapipe").face.landmarks)
    assert np.array_equal(stored, find(np.asarray(PORTRAIT)).landmarks)
    assert np.array_equal(FINDER.locate(Picture(data), stored).eyes, find(PORTRAIT).eyes)


def test_given_pupils_lead_to_the_same_crops():
    found = find(face(5))
    pupils = found.landmarks[[SCHEME.regions[f"{side}_iris"][0] for side in ("left", "right")], :2]
    location = FINDER.locate_pupils(Picture.from_pixels(face(5)), pupils)
    assert location.eyes == pytest.approx(found.eyes, abs=2.5)
    assert location.landmarks == pytest.approx(found.landmarks, abs=3)


def test_a_face_is_taken_from_given_pupils_only_if_none_is_found():
    pupils = np.array([[60.0, 90], [120, 90]])
    assert analyse(jpeg(5), "mediapipe", pupils) == analyse(jpeg(5), "mediapipe")
    blank = encoded(Image.new("RGB", (184, 224), "grey"))
    assert analyse(blank, "mediapipe", pupils).face.measures.confidence == 0


@pytest.mark.parametrize("side", [0, 1])
def test_a_lone_eye_is_found_off_centre(side):
    x, y = eyes_by_dlib(face(5))[side].round().astype(int)
    crop = ImageOps.scale(face(5).crop((x - 24, y - 26, x + 36, y + 19)), 5)
    eye = find_lone_eye(Picture.from_pixels(crop), nose_on_left=bool(side))
    assert eye.centre == pytest.approx((122, 132), abs=20)


def test_threads_do_not_disturb_each_other():
    photos = [jpeg(subject) for subject in range(1, 9)]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(analyse, photos, ["mediapipe"] * 8))
    assert together == [analyse(photo, "mediapipe") for photo in photos]


def test_a_photo_is_analysed_silently_and_without_dlib(tmp_path):
    script = (
        "import sys; from curate.ingest.analysis import analyse;"
        "found = analyse(open(sys.argv[1], 'rb').read(), 'mediapipe').face;"
        "print(bool(found), 'dlib' in sys.modules)"
    )
    command = [sys.executable, "-c", script, save(tmp_path / "a.jpg", jpeg(1))]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True False\n", "")


@pytest.mark.parametrize("stretch", [0.7, 0.83, 1.2, 1.4])
def test_the_landmarks_tell_how_far_a_photo_was_stretched(stretch):
    finder = finder_named("mediapipe")
    wider = PORTRAIT.resize((round(PORTRAIT.width * stretch), PORTRAIT.height))
    before, after = (
        finder.scheme.stretch(finder.find(Picture.from_pixels(photo)).landmarks)
        for photo in (PORTRAIT, wider)
    )
    assert abs(before) < 0.12
    assert after - before == pytest.approx(np.log(stretch), rel=0.3)
