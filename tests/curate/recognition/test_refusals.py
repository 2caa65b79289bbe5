"""Photos that cannot bear a decision, and photos of several people."""

import numpy as np
import pytest
from PIL import Image, ImageFilter

import curate
from benchmarks.disguises import FLAWS
from periocular.crops import Framing, eyes_of
from periocular.image import Picture
from tests.support.faces import face, infrared_eye, locate, save, subject_folders


@pytest.fixture
def enrolled(workspace, tmp_path):
    curate.enroll(workspace, subject_folders(tmp_path / "gallery", (21, 23, 25), (1, 2)))
    return workspace


def spoilt(flaw, subject):
    photo = face(subject)
    return Image.fromarray(FLAWS[flaw](np.asarray(photo), locate(Picture.from_pixels(photo)).eyes))


def group_of(*subjects):
    photo = Image.new("RGB", (260 * len(subjects), 300), "grey")
    for place, subject in enumerate(subjects):
        photo.paste(face(subject, 1).resize((200 - 8 * place, 243 - 10 * place)), (260 * place, 30))
    return photo


@pytest.mark.parametrize(
    ("flaw", "cause"),
    [
        ("sunglasses", "eyes hidden"),
        ("dark", "too dark"),
        ("blurred", "blurred"),
        ("tiny", "too small"),
    ],
)
def test_a_flawed_photo_is_not_enrolled_named_or_verified(enrolled, tmp_path, flaw, cause):
    own = save(tmp_path / "more/s05/1.jpg", spoilt(flaw, 5))
    result = curate.enroll(enrolled, subject_folders(tmp_path / "more", [26], [1]))
    assert "s05" not in result.subjects
    assert result.skipped[str(own)].startswith(cause)
    (found,) = curate.identify(enrolled, spoilt(flaw, 23))
    assert (found.match, found.candidates) == (None, [])
    assert found.reason.startswith(cause)
    with pytest.raises(curate.CurateError, match=cause):
        curate.verify(enrolled, face(5), own)


def test_evaluate_still_scores_a_flawed_photo(workspace, tmp_path):
    folder = subject_folders(tmp_path / "people", range(21, 29), (1, 2))
    save(folder / "s23/3.jpg", spoilt("sunglasses", 23).transpose(Image.Transpose.FLIP_LEFT_RIGHT))
    result = curate.evaluate(workspace, folder, methods=["ulbp"])
    figures = result.conditions["all"]
    assert (figures.probes, figures.unscored, result.flaws) == (17, 0, {"eyes hidden": 1})


def test_a_blank_image_of_one_eye_matches_nothing(cli, tmp_path):
    first, second = (
        save(tmp_path / f"blank/s{tone}/1.png", Image.new("L", (320, 240), tone))
        for tone in (120, 130)
    )
    one_eye = "--eye-only", "--eye", "left"
    assert "blank" in cli.error("enroll", "blank", *one_eye)
    assert "blank" in cli.error("verify", first, second, *one_eye)


def test_a_blurred_or_noisy_image_of_one_eye_is_not_enrolled(workspace, tmp_path):
    eye = infrared_eye(160, 120, 54)
    noise = np.random.default_rng(0).integers(256, size=(240, 320), dtype=np.uint8)
    blurred = eye.filter(ImageFilter.GaussianBlur(8))
    for name, image in {"clear": eye, "blurred": blurred, "noise": Image.fromarray(noise)}.items():
        save(tmp_path / f"eyes/{name}/1.jpg", image)
    capture = curate.Capture("left", eye_only=True)
    assert curate.enroll(workspace, tmp_path / "eyes", capture=capture).subjects == {"clear": 1}


def test_images_of_one_eye_get_no_threshold_that_was_made_for_faces(workspace, tmp_path):
    def eye(subject, photo=1):
        picture = Picture.from_pixels(face(subject, photo))
        return Image.fromarray(eyes_of(picture, locate(picture), Framing()).crops[0][15:, :225])

    def enrol(subjects):
        for subject in subjects:
            save(tmp_path / f"eyes/s{subject}/1.jpg", eye(subject))
        curate.enroll(workspace, tmp_path / "eyes", capture=capture)
        return curate.identify(workspace, [eye(21), eye(35)], capture=capture)

    capture = curate.Capture("right", eye_only=True)
    assert curate.verify(workspace, eye(21), eye(22), capture=capture).match is None
    known, _ = enrol(range(21, 24))
    assert (known.candidates[0].subject, known.match) == ("s21", None)
    assert known.reason.startswith("no threshold")
    assert [found.match for found in enrol(range(24, 33))] == ["s21", None]
    assert curate.verify(workspace, eye(35), eye(36), capture=capture).match is False


def test_each_face_of_a_group_gets_its_own_answer(enrolled, cli, tmp_path):
    path = save(tmp_path / "group.jpg", group_of(30, 23, 21))
    found = cli.json("identify", path)
    assert {face["source"] for face in found} == {str(path)}
    assert {face["box"][0] // 260: face["match"] for face in found} == {0: None, 1: "s23", 2: "s21"}
    assert cli("identify", path).stdout.count("face at") == 3


def test_a_miss_says_if_the_gallery_is_of_another_kind(enrolled):
    (found,) = curate.identify(enrolled, face(30), capture=curate.Capture("left"))
    assert found.reason == "no match: this uses one eye, and the gallery was made of both eyes"


def test_positions_as_shares_of_the_picture_are_refused(enrolled, cli, tmp_path):
    save(tmp_path / "eyes.csv", b"path,x,y\ngallery/s21/1.jpg,0.427,0.598")
    assert "in pixels" in cli.error("identify", "gallery/s21/1.jpg", "--eye-positions", "eyes.csv")


def test_a_batch_may_be_anything_that_numpy_can_read(enrolled):
    class Tensor:
        def __array__(self, dtype=None, copy=None):
            return np.array([face(21), face(23)])

    assert [found.match for found in curate.identify(enrolled, Tensor())] == ["s21", "s23"]


def test_verify_and_enroll_do_not_choose_among_a_group(enrolled, cli, tmp_path):
    path = save(tmp_path / "more/s30/group.jpg", group_of(30, 23))
    assert "cannot choose among 2" in cli.error("verify", "gallery/s23/2.jpg", path)
    assert "cannot choose among 2" in cli.error("enroll", "more")
