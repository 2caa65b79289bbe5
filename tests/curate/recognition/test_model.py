"""Which matcher a workspace uses, and when templates may be compared."""

import subprocess
import sys

import pytest

import curate
from tests.support.faces import subject_folders

TOY_MATCHER = """
import cv2
from periocular.descriptors.base import per_eye
from periocular.matchers.distance import Euclidean

def thumbnail(crop):
    return cv2.resize(crop, (8, 8), interpolation=cv2.INTER_AREA)

def build():
    return Euclidean(per_eye("thumbnail", thumbnail, version=1))
"""


@pytest.fixture
def people(tmp_path):
    return subject_folders(tmp_path / "people", range(21, 24), (1, 2))


@pytest.fixture
def toy_package(tmp_path, monkeypatch):
    site = tmp_path / "site"
    (about := site / "toy_matcher-1.0.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: toy-matcher\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(
        "[curate.matchers]\nToy = toy_matcher:build\nbroken = toy_matcher:missing\n"
    )
    (site / "toy_matcher.py").write_text(TOY_MATCHER)
    monkeypatch.syspath_prepend(site)
    yield site
    sys.modules.pop("toy_matcher", None)


def with_finder(workspace, configure, finder):
    configure(f'finder = "{finder}"')
    return curate.Workspace(workspace.root)


def test_another_packages_matcher_works_from_the_command_line(cli, people, toy_package, tmp_path):
    assert cli.json("train-matcher", people, "--method", "toy")["method"] == "toy"
    cli("enroll", people)
    assert cli.json("identify", people / "s22/1.jpg")[0]["candidates"][0]["subject"] == "s22"
    eight = subject_folders(tmp_path / "eight", range(25, 33), (1, 2))
    assert list(cli.json("evaluate", eight, "--method", "toy")["methods"]) == ["toy"]
    assert "could not be loaded" in cli.error("train-matcher", people, "--method", "broken")
    assert "toy" in cli.error("train-matcher", people, "--method", "tyo")

    (toy_package / "toy_matcher.py").write_text(TOY_MATCHER.replace("version=1", "version=22"))
    del sys.modules["toy_matcher"]
    assert "other features" in cli.error("identify", people / "s22/1.jpg")
    sys.path.remove(str(toy_package))
    assert "no longer installed" in cli.error("identify", people / "s22/1.jpg")


@pytest.mark.parametrize("is_trained", [False, True])
def test_a_gallery_is_searched_with_the_finder_that_made_it(
    workspace, configure, people, is_trained
):
    first = with_finder(workspace, configure, "dlib")
    if is_trained:
        curate.train_matcher(first, people, method="umlbp")
    model = curate.enroll(first, people).model
    before = curate.identify(first, people / "s21")
    second = with_finder(workspace, configure, "mediapipe")
    assert curate.identify(second, people / "s21") == before
    assert curate.enroll(second, subject_folders(people.parent / "more", [25], [1])).model == model

    if is_trained:
        assert len(curate.train_matcher(second, people, method="umlbp").outdated) == 4
    else:
        subject_folders(people, [25], [1])
    assert curate.enroll(second, people).model != model
    assert curate.identify(second, people / "s21")[0].box != before[0].box


def test_training_on_too_few_subjects_decides_as_no_training_does(workspace, people):
    pair = people / "s21/1.jpg", people / "s22/1.jpg"
    before = curate.verify(workspace, *pair)
    assert curate.train_matcher(
        workspace, subject_folders(people, range(24, 31), (1, 2))
    ).calibrated
    after = curate.verify(workspace, *pair)
    assert (after.match, after.threshold) == (False, before.threshold)
    assert after.score == pytest.approx(before.score, abs=1e-4)


def test_identify_loads_nothing_that_only_training_needs(workspace, people):
    curate.train_matcher(workspace, people)
    curate.enroll(workspace, people)
    command = [sys.executable, "-X", "importtime", "-m", "curate", "identify", people / "s21/1.jpg"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "cv2" in loaded
    assert not loaded & {"dlib", "matplotlib", "pandas", "sklearn", "scipy", "numba"}
