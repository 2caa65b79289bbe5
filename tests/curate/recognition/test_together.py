"""Decisions that use more than one photo, name or way round."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import curate
from periocular.crops import Framing, eyes_of
from periocular.descriptors.network import EMBEDDING, NETWORK
from periocular.gallery import Entry, Gallery
from periocular.image import Picture
from tests.support.faces import face, locate, save, subject_folders

# Of the untrained matcher, as version 0.2 wrote it into a gallery.
FORMAT_2_ID = "untrained-9a48fa832ed4"


@pytest.fixture
def enrolled(workspace, tmp_path):
    curate.enroll(workspace, subject_folders(tmp_path / "gallery", range(21, 31), [1]))
    return workspace


def test_several_photos_get_one_answer_with_a_threshold_of_its_own(enrolled, cli, tmp_path):
    folder = subject_folders(tmp_path / "door", [22, 35], (2, 3, 4))
    save(folder / "s22/blank.jpg", Image.new("RGB", (99, 99)))
    (member,), (stranger,) = (
        cli.json("identify", f, "--together") for f in sorted(folder.iterdir())
    )
    assert (member["match"], stranger["match"]) == ("s22", None)
    assert list(member["skipped"].values()) == ["no face: none was found"]
    alone = cli.json("identify", folder / "s22")[:3]
    assert member["threshold"] > alone[0]["threshold"]
    assert member["candidates"][0]["score"] > np.mean([a["candidates"][0]["score"] for a in alone])


def test_one_photo_given_thrice_counts_once(enrolled):
    (once,), (thrice,) = (
        curate.identify(enrolled, [face(22, 2)] * n, together=True) for n in (1, 3)
    )
    assert thrice.threshold == once.threshold
    assert thrice.candidates[0].score == pytest.approx(once.candidates[0].score, abs=1e-4)


def test_photos_of_two_members_name_neither(enrolled):
    (found,) = curate.identify(enrolled, [face(22, 2), face(22, 3), face(25, 1)], together=True)
    assert (found.match, found.reason) == (None, "no match: the photos show s22 and s25")


def test_a_members_name_is_not_given_to_a_strangers_photo(enrolled):
    (found,) = curate.identify(enrolled, [face(22, 1), face(22, 2), face(35, 1)], together=True)
    assert found.match == "s22"
    assert found.skipped == {"image 2": "not like s22: it may show someone else"}


def test_photos_that_all_fail_give_the_reason(enrolled):
    (found,) = curate.identify(enrolled, np.zeros((2, 90, 90, 3), np.uint8), together=True)
    assert (found.reason, len(found.skipped)) == ("no face: none was found", 2)


def test_a_second_name_that_passes_is_told(enrolled, cli, tmp_path):
    save(tmp_path / "more/again/2.jpg", face(22, 2))
    cli("enroll", "more")
    probe = save(tmp_path / "probe.jpg", face(22, 3))
    (found,) = cli.json("identify", probe, "--top", 1)
    assert {found["match"], *found["also_passed"]} == {"s22", "again"}
    assert "also passed by" in cli("identify", probe).stdout


def test_an_animation_is_said_to_be_read_in_part(enrolled, cli):
    face(22, 2).save("two.webp", save_all=True, append_images=[face(23)])
    assert "first of 2 frames" in cli("identify", "two.webp").stdout


@pytest.mark.parametrize("eye_only", [False, True])
def test_a_mirrored_probe_of_one_eye_scores_as_the_photo_does(workspace, tmp_path, eye_only):
    def photo(subject):
        picture = Picture.from_pixels(face(subject))
        crop = eyes_of(picture, locate(picture), Framing()).crops[0]
        return Image.fromarray(crop) if eye_only else face(subject)

    for subject in range(21, 30):
        save(tmp_path / f"gallery/s{subject}/1.jpg", photo(subject))
    capture = curate.Capture("right", eye_only)
    curate.enroll(workspace, tmp_path / "gallery", capture=capture)
    probes = [ImageOps.mirror(photo(subject)) for subject in (21, 24, 35)]
    found = curate.identify(workspace, probes, capture=capture)
    assert [own.match for own in found] == ["s21", "s24", None]
    assert min(own.candidates[0].score for own in found[:2]) > 0.85
    assert curate.verify(workspace, photo(21), probes[0], capture=capture)


@pytest.mark.parametrize("others", [3, 12])
@pytest.mark.parametrize("command", ["enroll", "train-matcher"])
def test_one_person_under_two_names_is_named(cli, tmp_path, command, others):
    folder = subject_folders(tmp_path / "people", range(21, 21 + others), (1, 2, 3))
    assert cli.json(command, folder)["same_person"] == []
    for photo in 4, 5:
        save(folder / f"again/{photo}.jpg", face(22, photo))
    save(folder / "s21/wrong.jpg", face(23, 4))
    shown = cli(command, folder).stdout
    assert "again and s22" in shown
    assert "wrong.jpg: not like s21, but like s23" in shown


def test_a_new_name_for_someone_enrolled_earlier_is_named(enrolled, tmp_path):
    save(tmp_path / "more/again/2.jpg", face(25, 2))
    assert [pair.subjects for pair in curate.enroll(enrolled, "more").same_person] == [
        ["again", "s25"]
    ]


def test_a_face_that_was_passed_over_is_told(cli, tmp_path):
    scene = Image.new("RGB", (1400, 1130), "grey")
    scene.paste(face(21).resize((920, 1120)))
    scene.paste(face(22).resize((160, 195)), (1100, 400))
    path = save(tmp_path / "people/s22/poster.jpg", scene)
    assert [Path(name).name for name in cli.json("enroll", "people")["passed_over"]] == [path.name]


def test_a_gallery_of_format_2_keeps_its_scores_until_all_are_enrolled_again(workspace, tmp_path):
    faces = [face(subject, photo) for subject, photo in ((21, 1), (22, 1), (21, 2))]
    eyes = [eyes_of(p, locate(p), Framing()) for p in map(Picture.from_pixels, faces)]
    templates = np.c_[
        NETWORK.describe(eyes)[..., EMBEDDING].mean(axis=1), [abs(e.yaw) for e in eyes]
    ]
    entries = [Entry(f"s2{n + 1}", f"{n}", "", 2, templates[n].astype("f4")) for n in (0, 1)]
    workspace.make_root()
    Gallery(FORMAT_2_ID, finder="mediapipe").adding(entries).save(workspace.gallery_file)

    (found,) = curate.identify(workspace, faces[2])
    turn = 0.05 * ((templates[2, -1] - templates[0, -1]) / 40) ** 2
    distance = np.linalg.norm(templates[2, :-1] - templates[0, :-1])
    assert (found.match, found.candidates[0].score) == (
        "s21",
        pytest.approx(1 - distance + turn, abs=1e-4),
    )
    assert (
        curate.enroll(workspace, subject_folders(tmp_path / "one", [21], [3])).model == FORMAT_2_ID
    )
    again = curate.enroll(workspace, subject_folders(tmp_path / "all", (21, 22), [1]))
    assert (again.model != FORMAT_2_ID, again.outdated) == (True, [])
