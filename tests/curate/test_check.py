"""Damage is named, and mended where it can be."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import curate
from tests.support.database import sql
from tests.support.faces import face, jpeg, save, subject_folders
from tests.support.read_only import read_only


@pytest.fixture
def added(workspace, host):
    curate.add(workspace, [save(Path("mine.jpg"), jpeg(1)), host.put("/theirs.jpg", jpeg(2))])
    return workspace


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"\xff\xd8")])
@pytest.mark.parametrize("command", ["export --private", "rank thick_eyebrows"])
def test_a_lost_original_is_named_and_restored_from_its_file_or_url(added, cli, harm, command):
    assert "sound" in cli("check").stdout
    for path in added.stored_originals():
        harm(path)
    error = cli.error(*command.split())
    assert "curate check --repair" in error
    assert "mine.jpg" in error or "theirs.jpg" in error
    problems = json.loads(cli("check", "--json", status=1).stdout)["problems"]
    assert sorted(Path(found["name"]).name for found in problems) == ["mine.jpg", "theirs.jpg"]
    assert "Repaired 2" in cli("check", "--repair").stdout
    cli(*command.split())


def test_an_original_whose_file_has_changed_stays_a_problem_until_it_is_removed(added, cli):
    for path in added.stored_originals():
        path.unlink()
    save(Path("mine.jpg"), jpeg(3))
    assert "curate remove" in cli("check", "--repair", status=1).stdout
    cli("remove", "mine.jpg", "--yes")
    cli("check")


def test_a_lost_original_is_restored_from_where_its_file_has_moved(added):
    for path in added.stored_originals():
        path.write_bytes(b"")
    curate.add(added, Path("mine.jpg").rename("moved.jpg"))
    assert curate.check(added, repair=True).problems == []


def spoil_page(workspace, name):
    ((page,),) = sql(workspace, "SELECT rootpage FROM sqlite_schema WHERE name = ?", (name,))
    workspace.close()
    with workspace.database.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize("name", ["thumbnails", "features", "labels", "sightings_by_image"])
def test_damaged_pages_of_what_can_be_made_again_are_mended(trained, name):
    before = curate.list_records(trained), curate.history(trained), curate.list_models(trained)
    spoil_page(trained, name)
    assert [found.kind for found in curate.check(trained).problems] == ["database"]
    assert curate.check(trained, repair=True).problems == []
    assert (curate.list_records(trained), curate.history(trained)) == before[:2]
    assert curate.train_attributes(trained).fitted == []


def test_damage_to_what_the_user_said_is_not_papered_over(trained, cli):
    spoil_page(trained, "statements")
    before = trained.database.read_bytes()
    assert "curate check" in cli.error("filter")
    assert "Restore a backup" in cli("check", "--repair", status=1).stdout
    with closing(sqlite3.connect(trained.database)) as db:
        assert db.execute("SELECT count(*) FROM sightings").fetchone() == (120,)
    assert len(trained.database.read_bytes()) == len(before)


def test_damaged_models_and_galleries_are_found(trained, cli):
    curate.enroll(trained, subject_folders(Path("people"), (21, 22), [1]))
    described = curate.describe(trained, face(27))
    for path in trained.attributes_file, trained.gallery_file:
        path.write_bytes(path.read_bytes()[:-900])
    assert "curate check" in cli.error("identify", "people")
    assert len(curate.check(trained).problems) == 2
    (left,) = curate.check(trained, repair=True).problems
    assert (Path(left.name), "curate enroll" in left.remedy) == (trained.gallery_file, True)
    assert curate.describe(trained, face(27)) == described


def test_a_read_only_workspace_can_be_read_and_says_why_it_cannot_be_changed(trained, cli):
    curate.enroll(trained, subject_folders(Path("people"), (21, 22), [1]))
    curate.add(trained, "people")  # These have no side yet, so a table must derive one.
    record = curate.list_records(trained)[0].id
    with read_only(trained):
        for command in "status", "list", "history", "check", "models list", "identify people":
            cli(*command.split())
        assert len(curate.to_dataframe(trained)) == len(curate.FaceDataset(trained)) == 122
        for command in "add people", f"exclude {record}", "undo", "export", f"forget {record} -y":
            assert "is read-only" in cli.error(*command.split())


def test_remeasure_takes_a_measure_that_stored_faces_lack(added, configure):
    sql(added, "UPDATE images SET measures = json_remove(measures, '$.focus')")
    configure("[quality]\nmin_focus = 0.99")
    assert curate.redecide(added).unmeasured == 2
    result = curate.remeasure(added)
    assert (result.measured, result.reasons, curate.redecide(added).unmeasured) == (
        2,
        {"blurred": 2},
        0,
    )
