"""Erasing and exporting, when something goes wrong halfway."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from PIL import ImageChops

import curate
from curate.corpus import clusters
from tests.curate.erasure.test_forget import all_bytes
from tests.support.faces import face, jpeg, save
from tests.support.fake_finder import fake_finder


def stop(*_, **__):
    raise KeyboardInterrupt


@pytest.fixture
def exported(workspace):
    save(Path("p/Zebedee/1.jpg"), jpeg(1))
    save(Path("p/lee/1.jpg"), jpeg(2))
    curate.add(workspace, "p/lee", by_folder="subject", licence="CC0")
    curate.export(workspace, "before")
    curate.add(workspace, "p", by_folder="subject", licence="CC0", creator="Studio")
    curate.add(workspace, "p/lee", creator="Another")
    curate.export(workspace, "release")
    return workspace


@pytest.mark.parametrize("by", ["subjects", "creators", "file", "gone file", "id"])
@pytest.mark.parametrize("place", [None, "_bar", "_delete_rows", "overwrite_deleted"])
def test_forget_ends_the_same_however_often_it_is_run(exported, monkeypatch, by, place):
    (record,) = curate.list_records(exported, source="Zebedee")
    request = {"subjects": {by: "Zebedee"}, "creators": {by: "Studio"}}.get(by) or {
        "targets": record.id[:7] if by == "id" else record.source
    }
    if by == "gone file":
        Path(record.source).unlink()
    if place:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(f"curate.erasure.delete.{place}", stop)
            curate.forget(exported, **request)
        assert bool(curate.check(exported).problems) == (place != "_bar")
    for _ in range(2):
        (sentence,) = curate.forget(exported, **request).left_behind
        assert str(Path("release").resolve()) in sentence
        assert b"Zebedee" not in all_bytes(exported.root)
    assert (len(curate.list_records(exported)), curate.check(exported).problems) == (1, [])


@pytest.mark.parametrize("place", ["Traces.remove", "_delete_rows", "overwrite_deleted"])
def test_repair_completes_an_erasure_and_nothing_leaves_until_then(exported, monkeypatch, place):
    curate.enroll(exported, "p")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"curate.erasure.delete.{place}", stop)
        curate.forget(exported, subjects="Zebedee")
    for use in (curate.export, curate.identify) if place != "overwrite_deleted" else ():
        with pytest.raises(curate.CurateError, match="was interrupted"):
            use(exported, "out" if use is curate.export else "p")
    checked = curate.check(exported, repair=True)
    assert (checked.problems, "release" in checked.left_behind[0]) == ([], True)
    assert b"Zebedee" not in all_bytes(exported.root)


def test_forget_fails_while_a_reader_keeps_the_data_on_the_disk(exported, monkeypatch):
    monkeypatch.setattr("curate.db.connection._WAIT_FOR_READERS_SECONDS", 0)
    with closing(sqlite3.connect(exported.database, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM sightings").fetchall()
        with pytest.raises(curate.CurateError, match="another program is reading"):
            curate.forget(exported, subjects="Zebedee")
    assert curate.forget(exported, subjects="Zebedee").left_behind
    assert b"Zebedee" not in all_bytes(exported.root)


@pytest.mark.parametrize("private", [False, True])
def test_a_face_that_is_excluded_during_an_export_does_not_leave(exported, private):
    def exclude(stage, done, total):
        if (stage, done) == ("Exporting", 2):
            curate.exclude_faces(curate.Workspace(exported.root), "p/Zebedee")

    busy = curate.Workspace(exported.root, progress=exclude)
    result = curate.export(busy, "out", private=private)
    assert (result.faces, len(list(Path("out").rglob("*.jpg")))) == (1, 4)
    assert b"Studio" not in all_bytes(Path("out"))
    assert result.fingerprint == curate.export(exported, "clean", private=private).fingerprint


def test_an_export_that_is_killed_among_its_last_renames_can_be_run_again(exported, monkeypatch):
    moved, rename = [], Path.rename

    def rename_two(path, target):
        if len(moved) == 2:
            patch.setattr("curate.release.folder.discard_drafts", stop)  # As a kill clears nothing.
            stop()
        moved.append(rename(path, target))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", rename_two)
        curate.export(exported, "out")
    assert all(path.exists() for path in moved)
    curate.export(exported, "out")
    names = [sorted(p.relative_to(f) for p in Path(f).rglob("*")) for f in ("out", "release")]
    assert names[0] == names[1]


def test_forget_spares_originals_that_the_database_does_not_know(exported):
    exported.close()
    exported.database.unlink()
    assert curate.check(exported).problems[0].problem == "it is missing"
    curate.add(exported, new := save(Path("new.jpg"), jpeg(3)))
    erased = curate.forget(exported, new)
    assert (len(exported.stored_originals()), "curate check" in erased.left_behind[0]) == (2, True)
    assert [found.kind for found in curate.check(exported, repair=True).problems] == ["unknown"]
    curate.add(exported, "p")
    assert curate.check(exported).problems == []


def test_an_original_that_an_interrupted_add_never_recorded_is_deleted(exported, monkeypatch):
    store = exported.store_original
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(exported, "store_original", lambda *given: stop(store(*given)))
        patch.setattr(exported, "_discard_uncommitted", lambda: None)
        curate.add(exported, save(Path("p/Zebedee/2.jpg"), jpeg(1, 6)))
    assert len(exported.stored_originals()) == 3
    curate.forget(exported, subjects="Zebedee")
    assert len(exported.stored_originals()) == 1


def test_runs_that_are_newer_than_a_restored_database_are_listed_and_erased(trained):
    trained.close()
    older = trained.database.read_bytes()
    for seed in 1, 2:
        curate.train_attributes(trained, seed=seed)
    trained.close()
    trained.database.write_bytes(older)
    assert [(run.run, run.current) for run in curate.list_models(trained)][1:] == [
        (2, False),
        (3, True),
    ]
    assert curate.forget(trained, subjects="1").stale == ["attributes"]
    assert [path.name for path in (trained.models / "attribute-runs").iterdir()] == ["3"]


def test_forgetting_many_alike_frames_compares_no_pairs(workspace, monkeypatch):
    frames = [ImageChops.blend(face(1), face(1, 3), n / 60) for n in range(20)]
    with fake_finder():
        for number, frame in enumerate(frames):
            save(Path(f"p/kim/{number}.jpg"), frame)
        curate.add(workspace, "p", by_folder="subject")
    monkeypatch.setattr(clusters.Clusters, "_compare", lambda *_: pytest.fail("All go anyway"))
    assert len(curate.forget(workspace, subjects="kim").sources) == 20
