"""What version 0.1 stored opens whole."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import curate
from curate.db.migrations import backups, scripts
from tests.support.database import dump, sql
from tests.support.faces import face, save
from tests.support.releases import KILLED, assert_models_answer_as_before, build, with_keys_of


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build("5cea6ce", "format_1.py", *map(tmp_path_factory.mktemp, ("format-1", "released")))


@pytest.fixture
def old(built, workspace):
    shutil.copytree(built[0] / "workspace", workspace.root)
    assert sql(workspace, "PRAGMA user_version") == [(1,)]
    return workspace


def test_records_answers_models_and_the_gallery_are_as_they_were(old, built):
    found = built[1]
    assert {record["status"] for record in found["records"]} == {"kept", "duplicate", "rejected"}
    assert with_keys_of(found["records"], curate.list_records(old)) == found["records"]
    assert_models_answer_as_before(old, built)
    assert curate.review_status(old).attributes["old"].answered == 3
    assert curate.redecide(old).changes == []
    assert with_keys_of(found["records"], curate.list_records(old)) == found["records"]
    assert (old.finder, sql(old, "PRAGMA user_version")) == ("dlib", [(max(scripts()),)])
    assert "Matching" in curate.report(old).read_text()


def test_its_model_is_the_first_run_and_knows_its_photos(old, built):
    card = (old.models / "attributes.md").read_text()
    predictions = sql(old, "SELECT * FROM predictions ORDER BY 1, 2")
    curate.train_attributes(old, reducer="lda")
    first = curate.use_model(old, 1)
    assert (first.origin, first.reducer, first.fingerprint) == ("trained", "pls", None)
    assert (old.models / "attributes.md").read_text() == card
    assert sql(old, "SELECT * FROM predictions ORDER BY 1, 2") == predictions
    erased = curate.forget(old, built[0] / "photos/s02/1.jpg")
    assert (erased.stale, len(erased.left_behind)) == (["attributes", "matcher"], 1)


def test_a_stale_model_stays_stale_until_it_is_replaced(old):
    sql(old, """REPLACE INTO notes VALUES ('stale', '["attributes"]')""")
    assert curate.list_models(old)[0].stale
    curate.train_attributes(old)
    assert ([run.run for run in curate.list_models(old)], curate.status(old).stale) == ([2], [])


def test_its_model_file_is_imported(built, workspace):
    run = curate.import_model(workspace, built[0] / "workspace/models/attributes.npz")
    assert (run.finder, run.attributes) == ("dlib", ["eyeglasses"])


def test_what_was_forgotten_or_a_minors_stays_out(old, built, tmp_path):
    resized = save(tmp_path / "resized.jpg", face(5).resize((150, 183)))
    added = curate.add(old, [built[0] / "photos", resized])
    assert (added.forgotten, added.reasons) == (2, {"minor": 1})


def test_its_export_displaces_no_original(old, built):
    before = curate.list_records(old, "kept")
    added = curate.add(old, built[0] / "release")
    assert (added.kept, added.duplicate, added.skipped) == (0, len(before), {})
    after = curate.list_records(old, "kept")
    assert [(r.source, r.labels) for r in after] == [(r.source, r.labels) for r in before]


@pytest.mark.parametrize("name", ["release", "release/manifest.csv"])
def test_its_export_still_rebuilds(built, workspace, name):
    added = curate.add(workspace, built[0] / name)
    assert {record.licence for record in curate.list_records(workspace)} == {"CC0-1.0"}
    kept = sum(record["status"] == "kept" for record in built[1]["records"])
    assert (added.kept, added.problems) == (kept, ())
    assert curate.status(workspace).labels["eyeglasses"].yes >= 8


def test_a_missing_value_that_was_stored_as_a_subject_is_none(old):
    sql(old, "UPDATE sources SET subject = ? WHERE subject = ?", ("NA", "s07"), ("Na", "s08"))
    subjects = {Path(r.source).parent.name: r.subject for r in curate.list_records(old)}
    assert (subjects["s07"], subjects["s08"]) == (None, "Na")


def test_remeasure_keeps_labels_answers_decisions_and_splits(old, built, tmp_path, cli):
    def state():
        labels = {r.source: (r.labels, r.origins) for r in curate.list_records(old, "kept")}
        return labels, sql(old, "SELECT sha256, split FROM images WHERE kept_id = id ORDER BY id")

    curate.exclude_faces(old, built[0] / "photos/s07/4.jpg")
    before = state()
    result = cli.json("remeasure")
    assert (result["finder"], result["unavailable"]) == ("mediapipe", 0)
    assert result["retrain"] == ["attributes", "matcher", "gallery"]
    assert result["reasons"]["excluded"] == 1
    assert state() == before
    assert sql(old, "SELECT DISTINCT finder FROM images") == [("mediapipe",)]
    assert cli.json("remeasure")["measured"] == 0
    assert_models_answer_as_before(old, built)
    resized = save(tmp_path / "resized.jpg", face(5).resize((150, 183)))
    assert curate.add(old, [resized]).forgotten == 1
    curate.train_attributes(old)
    assert curate.remeasure(old).retrain == ["matcher", "gallery"]


def test_a_finder_in_the_settings_waits_for_remeasure(old, configure, cli, built):
    configure('finder = "mediapipe"')
    assert "curate remeasure" in cli.error("add", built[0] / "probes")
    assert cli.json("status")["kept"] > 30


def test_the_backup_is_whole_and_forget_reaches_it(old, built):
    before = dump(old)
    curate.status(old)
    (backup,) = backups(old.database)
    assert dump(type("Copy", (), {"database": backup})) == before
    curate.forget(old, subjects=["s07"])
    stored = b"".join(path.read_bytes() for path in old.root.rglob("*") if path.is_file())
    assert b"s07/" not in stored
    assert b"s08/" in stored


@pytest.mark.parametrize("statements", [2, 9, 17])
def test_a_migration_that_is_killed_midway_loses_nothing(old, built, statements):
    before = dump(old)
    assert subprocess.run([sys.executable, "-c", KILLED, str(statements)]).returncode == -9
    assert (sql(old, "PRAGMA user_version"), dump(old)) == ([(1,)], before)
    assert with_keys_of(built[1]["records"], curate.list_records(old)) == built[1]["records"]
