"""What the released version stored opens whole."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from PIL import Image

import curate
from curate.db.migrations import backups, scripts
from curate.tables.cells import write_csv
from data_manifests.demo_labels import demo_labels
from tests.support.database import dump, sql
from tests.support.faces import encoded, face, save, subject_folders

RELEASED, PROJECT = "5cea6ce", Path(__file__).parents[3]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    code, folder = tmp_path_factory.mktemp("released"), tmp_path_factory.mktemp("format-1")
    archive = subprocess.run(["git", "-C", PROJECT, "archive", RELEASED], capture_output=True)
    if archive.returncode and not os.environ.get("CI"):
        pytest.skip("It takes a clone with the project's history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(code, filter="data")
    subjects, photos = range(1, 15), (1, 4, 9)
    subject_folders(folder / "photos", subjects, photos)
    rows = [
        (f"photos/s{s:02}/{p}.jpg", f"s{s:02}", 12 if (s, p) == (12, 9) else 30, split, glasses)
        for s in subjects
        for p in photos
        for split, glasses in [
            ("test" if s in (1, 13) else "train", demo_labels(s, p)["eyeglasses"])
        ]
    ]
    save(folder / "labels.csv", write_csv(("file", "subject", "age", "split", "eyeglasses"), rows))
    save(folder / "photos/copy.jpg", encoded(face(3), quality=50))
    save(folder / "faceless.png", encoded(Image.radial_gradient("L"), "PNG"))
    subject_folders(folder / "training", range(21, 33), (1, 3, 5))
    subject_folders(folder / "enrolled", range(33, 38), (1, 3, 5))
    subject_folders(folder / "probes", range(33, 40), [2])
    script = shutil.copy(PROJECT / "tests/support/format_1.py", code)
    subprocess.run([sys.executable, script], cwd=folder, check=True)
    found = json.loads((folder / "found.json").read_text())
    assert found["module"].startswith(str(code))
    return folder, found


@pytest.fixture
def old(built, workspace):
    shutil.copytree(built[0] / "workspace", workspace.root)
    assert sql(workspace, "PRAGMA user_version") == [(1,)]
    return workspace


def with_keys_of(before, now):
    """Later versions add fields, and keep those that there were."""
    now = json.loads(json.dumps(now, default=vars))
    return [{key: new[key] for key in old} for old, new in zip(before, now, strict=True)]


def scores_of(identified):
    return [
        {c["subject"]: pytest.approx(c["score"], abs=1e-3) for c in e["candidates"]}
        for e in identified
    ]


def assert_models_answer_as_before(workspace, built):
    folder, found = built
    described = with_keys_of(found["described"], curate.describe(workspace, [folder / "probes"]))
    assert [d["scores"] for d in described] == [
        pytest.approx(d["scores"], abs=1e-3) for d in found["described"]
    ]
    identified = with_keys_of(found["identified"], curate.identify(workspace, [folder / "probes"]))
    names = [entry["match"] for entry in identified]
    assert names == [entry["match"] for entry in found["identified"]]
    assert any(names)
    assert [{c["subject"]: c["score"] for c in e["candidates"]} for e in identified] == scores_of(
        found["identified"]
    )
    verdict = curate.verify(workspace, folder / "probes/s33/2.jpg", folder / "enrolled/s33/1.jpg")
    assert verdict.score == pytest.approx(found["verified"]["score"], abs=1e-3)
    assert with_keys_of([found["gallery"]], [curate.list_gallery(workspace)]) == [found["gallery"]]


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


KILLED = """
import os, sqlite3, sys, curate
connect, left = sqlite3.connect, [int(sys.argv[1])]
def die_in_time(statement):
    if left[0] != int(sys.argv[1]) or statement.lstrip().startswith("BEGIN"):
        left[0] -= 1
    if not left[0]:
        os.kill(os.getpid(), 9)
def watched(*arguments, **options):
    db = connect(*arguments, **options)
    db.execute("PRAGMA cache_size = 1")  # So that changes reach the file before the end.
    db.set_trace_callback(die_in_time)
    return db
sqlite3.connect = watched
curate.status(curate.Workspace())
"""


@pytest.mark.parametrize("statements", [2, 9, 17])
def test_a_migration_that_is_killed_midway_loses_nothing(old, built, statements):
    before = dump(old)
    assert subprocess.run([sys.executable, "-c", KILLED, str(statements)]).returncode == -9
    assert (sql(old, "PRAGMA user_version"), dump(old)) == ([(1,)], before)
    assert with_keys_of(built[1]["records"], curate.list_records(old)) == built[1]["records"]
