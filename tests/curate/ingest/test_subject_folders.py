"""A folder that was once named as a subject's stays theirs."""

from pathlib import Path

import pytest

import curate
from tests.curate.erasure.test_forget import all_bytes
from tests.support.database import sql
from tests.support.faces import jpeg, save


def subjects(workspace):
    rows = sql(workspace, "SELECT source, subject FROM records WHERE status = 'kept'")
    return {Path(source).name: subject for source, subject in rows}


def table(workspace, text):
    curate.add(workspace, labels=save(Path("t.csv"), text.encode()))


@pytest.fixture
def step(workspace):
    save(Path("ph/Zebedee/z1.jpg"), jpeg(1))
    save(Path("ph/007/b1.jpg"), jpeg(2))
    return curate.add(workspace, "ph", by_folder="subject").step


def add_more(workspace, root="ph"):
    if root != "ph":
        Path("ph").rename(root)
    save(Path(root, "Zebedee/later/z2.jpg"), jpeg(1, 6))
    save(Path(root, "007/b2.jpg"), jpeg(2, 6))
    return curate.add(workspace, root)


@pytest.mark.parametrize("root", ["ph", "moved"])
def test_a_new_photo_is_its_folders_subjects(workspace, step, root):
    add_more(workspace, root)
    curate.add(workspace, save(Path(root, "007/b3.jpg"), jpeg(2, 4)))
    curate.add(workspace, save(Path("elsewhere/007/other.jpg"), jpeg(3)))
    assert subjects(workspace) == {
        **dict.fromkeys(("z1.jpg", "z2.jpg"), "Zebedee"),
        **dict.fromkeys(("b1.jpg", "b2.jpg", "b3.jpg"), "007"),
        "other.jpg": None,
    }


@pytest.mark.parametrize(("root", "undone"), [("ph", False), ("ph", True), ("moved", False)])
def test_new_photos_of_a_withdrawn_subject_and_of_a_minor_stay_out(workspace, step, root, undone):
    table(workspace, "file,age\nb1.jpg,15")
    curate.forget(workspace, subjects="Zebedee")
    if undone:
        curate.undo(workspace, step)
    added = add_more(workspace, root)
    assert (added.kept, added.forgotten, added.reasons) == (0, 2, {"minor": 2})
    assert b"Zebedee" not in all_bytes(workspace.root)
    curate.readmit(workspace, "Zebedee")
    assert curate.add(workspace, root).kept == 1
    assert subjects(workspace) == {"z2.jpg": None if undone else "Zebedee"}


def test_a_table_may_call_the_subject_otherwise(workspace, step):
    table(workspace, "file,subject\nz1.jpg,Z\nb1.jpg,7")
    curate.forget(workspace, subjects="7")
    Path("ph/Zebedee/z1.jpg").rename("ph/Zebedee/renamed.jpg")
    assert add_more(workspace).forgotten == 2
    assert subjects(workspace) == {"renamed.jpg": "Z", "z2.jpg": "Z"}


def test_undo_takes_back_that_folders_are_people(workspace, step):
    assert curate.add(workspace, "ph", by_folder="subject").step is None
    curate.undo(workspace)
    assert add_more(workspace).kept == 4
    assert set(subjects(workspace).values()) == {None}


def test_forget_names_the_photos_that_it_may_have_missed(workspace, cli):
    names = "a/1.jpg", "a/beside.jpg", "a/named.jpg", "b/P02/day/within.jpg", "b/far.jpg"
    paths = [save(Path(name).resolve(), jpeg(n)) for n, name in enumerate(names, 1)]
    curate.add(workspace, paths)
    assert "within.jpg" in cli.error("forget", "--subject", "p2", "--yes")
    table(workspace, "file,subject\na/1.jpg,p2\nnamed.jpg,p3")
    assert curate.forget(workspace, paths[0], dry_run=True).maybe_missed == []
    missed = curate.forget(workspace, subjects="p2", dry_run=True).maybe_missed
    assert missed == [str(paths[1]), str(paths[3])]
    assert "beside.jpg" in cli("forget", "--subject", "p2", "--yes").stdout
