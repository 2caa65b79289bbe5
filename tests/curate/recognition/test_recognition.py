import shutil

import pytest
from PIL import Image

import curate
from curate.recognition.methods import METHODS
from tests.support.faces import face, jpeg, save, subject_folders


@pytest.fixture
def few(tmp_path):
    return subject_folders(tmp_path / "few", range(21, 25), (1, 2, 3))


@pytest.fixture
def eight(tmp_path):
    return subject_folders(tmp_path / "eight", range(25, 33), (1, 2))


def test_with_no_trained_matcher_it_still_decides(cli, few):
    cli("enroll", few)
    (found,) = cli.json("identify", few / "s22/1.jpg")
    assert (found["match"], found["candidates"][0]["subject"], len(found["candidates"])) == (
        "s22",
        "s22",
        4,
    )
    assert cli.json("verify", few / "s22/1.jpg", few / "s22/2.jpg")["match"] is True
    assert cli.json("verify", few / "s22/1.jpg", few / "s23/2.jpg")["match"] is False


@pytest.mark.parametrize("method", METHODS)
def test_every_method_survives_saving_and_finds_an_enrolled_photo(trained, few, method):
    curate.train_matcher(trained, few, method=method)
    curate.enroll(trained, few)
    (found,) = curate.identify(trained, [few / "s23/2.jpg"])
    assert found.candidates[0].subject == "s23"
    assert found.candidates[0].score > found.candidates[1].score


def test_the_gallery_adds_lists_and_removes(cli, few, tmp_path):
    save(few / "s21/blank.jpg", Image.new("RGB", (200, 200)))
    assert list(cli.json("enroll", few)["skipped"].values()) == ["no face: none was found"]
    cli("gallery", "add", subject_folders(tmp_path / "more", [21], (3, 4)))
    cli("gallery", "remove", "s24")
    assert cli.json("gallery", "list")["subjects"] == {"s21": 4, "s22": 3, "s23": 3}
    assert "not enrolled" in cli.error("gallery", "remove", "s24")
    save(tmp_path / "wrong/s99/1.jpg", jpeg(21))
    assert "already enrolled as 's21'" in cli.error("enroll", "wrong")
    assert "SUBJECT" in cli.error("enroll", few / "s21")


def test_templates_of_another_matcher_are_never_compared(trained, cli, few, eight):
    cli("train-matcher", eight)
    cli("enroll", few)
    before = cli.json("identify", few / "s21")
    cli("train-attributes", "--seed", 1, "--reducer", "lda")
    assert cli.json("identify", few / "s21") == before
    assert len(cli.json("train-matcher", eight)["outdated"]) == 4
    assert "curate enroll" in cli.error("identify", few / "s21")
    shutil.rmtree(few / "s24")
    assert cli.json("enroll", few)["outdated"] == ["s24"]
    assert "s24" in cli("identify", few / "s21").stderr


def test_thresholds_follow_the_stated_rate_and_the_gallery(cli, few, eight, tmp_path):
    cli("train-matcher", subject_folders(tmp_path / "training", range(1, 21), (1, 4, 7)))
    probe, same, other = few / "s21/1.jpg", few / "s21/2.jpg", few / "s22/1.jpg"
    verdicts = [cli.json("verify", probe, photo, "--fmr", 0.02) for photo in (same, other)]
    assert [verdict["match"] for verdict in verdicts] == [True, False]
    loose, strict = (
        cli.json("verify", probe, other, "--fmr", rate)["threshold"] for rate in (0.1, 1e-4)
    )
    assert loose < strict
    thresholds = []
    for folder in few, eight:
        cli("enroll", folder)
        thresholds.append(cli.json("identify", probe)[0]["threshold"])
    assert thresholds[0] < thresholds[1]
    assert cli.json("identify", probe, "--eye", "left")[0]["candidates"][0]["subject"] == "s21"
    assert "fraction" in cli.error("identify", probe, "--fpir", 1)


def test_given_eye_positions_replace_the_detector(cli, few, tmp_path):
    cli("enroll", few)
    band = Image.new("RGB", (184, 224))
    band.paste(face(22).crop((0, 55, 184, 135)), (0, 55))
    probe = save(tmp_path / "band.jpg", band)
    save(
        tmp_path / "eyes.csv",
        b"Path;x_image_left;y_image_left;x_image_right;y_image_right\nband.jpg;56,5;101;126;101",
    )
    (found,) = cli.json("identify", probe, "--eye-positions", "eyes.csv")
    assert found["candidates"][0]["subject"] == "s22"


def test_a_matcher_refuses_to_go_on_with_a_disabled_attribute(trained, cli, few, configure):
    cli("train-matcher", few)
    configure('disabled_attributes = ["white"]')
    assert "disabled_attributes" in cli.error("enroll", few)


@pytest.mark.parametrize("method", ["fused", "umlbp"])
def test_the_smallest_training_set_passes_a_photo_itself_and_no_stranger(
    workspace, few, eight, method
):
    curate.train_matcher(workspace, eight, method=method)
    verdicts = [
        curate.verify(workspace, few / "s21/1.jpg", few / f"s{n}/1.jpg") for n in range(21, 25)
    ]
    assert [v.match for v in verdicts] == list(map(bool, verdicts)) == [True, False, False, False]


def test_a_training_set_in_which_few_have_two_photos(workspace, eight):
    for subject in 25, 27, 28, 29, 31, 32:
        (eight / f"s{subject}/2.jpg").unlink()
    assert (
        curate.train_matcher(
            workspace, eight, method="mslbp", capture=curate.Capture("left")
        ).photos
        == 10
    )


def test_enrolling_again_says_what_the_folder_no_longer_holds(cli, few):
    assert "earlier" not in cli("enroll", few).stdout
    (few / "s22/3.jpg").unlink()
    shutil.rmtree(few / "s24")
    assert cli.json("enroll", few)["earlier"] == {"s22": 1}
    assert "keeps 1 earlier photo of s22" in cli("enroll", few).stdout


def test_a_photo_that_is_given_twice_gets_two_answers(workspace, few):
    photos = [few / "s21/1.jpg", few / "s22/1.jpg", few / "s21/1.jpg"]
    assert [face.source for face in curate.crop(workspace, photos)] == list(map(str, photos))


def test_natural_mistakes_are_named(workspace, few):
    with pytest.raises(curate.CurateError, match="one file or folder here, not a list"):
        curate.enroll(workspace, [few])
    with Image.open(few / "s21/1.jpg") as closed:
        pass
    assert "was closed" in curate.crop(workspace, closed)[0].reason
