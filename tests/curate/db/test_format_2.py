"""What version 0.2 stored opens whole, and its history is still open to `undo`."""

import shutil
import subprocess
import sys

import pytest
from PIL import ImageFilter

import curate
from tests.support.database import dump, sql
from tests.support.faces import encoded, face, jpeg, save
from tests.support.read_only import read_only
from tests.support.releases import KILLED, assert_models_answer_as_before, build, with_keys_of


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-2")
    for number, name in enumerate("abcdefg", 21):
        save(folder / f"extra/{name}.jpg", jpeg(number, 2))
    save(folder / "extra/c-copy.jpg", encoded(face(23, 2), quality=40))
    save(folder / "extra/d-copy.jpg", encoded(face(24, 2), quality=40))
    save(folder / "extra/blurred.jpg", face(29, 2).filter(ImageFilter.GaussianBlur(4)))
    save(folder / "spare.jpg", jpeg(30, 2))
    return build("79d1c2e", "format_2.py", folder, tmp_path_factory.mktemp("released"))


@pytest.fixture
def old(built, workspace):
    shutil.copytree(built[0] / "workspace", workspace.root)
    assert sql(workspace, "PRAGMA user_version") == [(2,)]
    return workspace


def assert_records(workspace, expected):
    assert with_keys_of(expected, curate.list_records(workspace)) == expected


def test_records_history_models_and_the_gallery_are_as_they_were(old, built):
    found = built[1]
    assert_records(old, found["records"])
    assert with_keys_of(found["history"], curate.history(old)) == found["history"]
    models = [
        run | {"folder": ""} for run in with_keys_of(found["models"], curate.list_models(old))
    ]
    assert models == [run | {"folder": ""} for run in found["models"]]
    assert_models_answer_as_before(old, built)
    assert curate.redecide(old).changes == []
    assert_records(old, found["records"])
    assert curate.check(old).problems == []


@pytest.mark.parametrize("order", ["backwards", "forwards"])
def test_each_step_is_undone_as_it_would_have_been(old, built, order):
    def own(records):
        """A manifest's row for one of our photos now follows the photo's own terms and subject."""
        return [record for record in records if "back" not in record["source"]]

    for step, expected in built[1]["undone"][order]:
        curate.undo(old, step)
        assert own(with_keys_of(expected, curate.list_records(old))) == own(expected), step


def test_what_it_barred_stays_out_and_what_it_set_aside_comes_back(old, built, tmp_path):
    for subject, photo in ("S05", 5), ("077", 38), ("someone", 27):
        save(tmp_path / "new" / subject / "1.jpg", jpeg(photo, 2))
    added = curate.add(old, tmp_path / "new", by_folder="subject")
    assert (added.forgotten, added.reasons) == (1, {"minor": 1})
    (overwritten,) = curate.list_records(old, "kept", source="someone")
    assert (overwritten.labels["thin_eyebrows"], overwritten.licence) == (True, "CC-BY-4.0")


def test_forget_names_its_exports_and_reaches_its_runs(old, built):
    erased = curate.forget(old, subjects="s02")
    assert [name in str(erased.left_behind) for name in ("there", "model.npz")] == [True, True]
    assert [(run.run, run.stale) for run in curate.list_models(old)] == [(2, True)]


def test_its_manifest_rebuilds_and_its_model_is_imported(built, workspace):
    added = curate.add(workspace, built[0] / "there")
    kept = sum(record["status"] == "kept" for record in built[1]["records"])
    assert (added.kept, added.problems) == (kept, ())
    assert curate.import_model(workspace, built[0] / "model.npz").current


def test_it_is_read_where_it_cannot_be_migrated(old, built):
    before = dump(old)
    with read_only(old):
        assert_records(old, built[1]["records"])
        assert len(curate.list_models(old)) == 2
    assert dump(old) == before


@pytest.mark.parametrize("statements", [3, 40, 400, 700])
def test_a_migration_that_is_killed_midway_loses_nothing(old, built, statements):
    before = dump(old)
    assert subprocess.run([sys.executable, "-c", KILLED, str(statements)]).returncode == -9
    assert (sql(old, "PRAGMA user_version"), dump(old)) == ([(2,)], before)
    assert_records(old, built[1]["records"])
