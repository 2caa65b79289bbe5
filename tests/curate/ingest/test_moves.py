"""Labels, credits, subjects and ages follow a photo, whatever happens to its name."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import curate
from tests.support.faces import jpeg, save


def table(text):
    return save(Path("t.csv"), text.encode())


def statuses(workspace):
    return {
        str(Path(r.source).relative_to(Path.cwd())): (r.reason or r.status).partition(":")[0]
        for r in curate.list_records(workspace)
    }


@settings(max_examples=12)
@given(st.permutations(range(5)), st.booleans())
def test_any_renaming_keeps_each_photos_own_facts(tmp_path_factory, names, one_by_one):
    folder = Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))
    workspace, paths = curate.Workspace(folder / "w"), [folder / f"p/{n}.jpg" for n in range(5)]
    rows = "".join(f"{save(paths[n], jpeg(n + 1))},{n % 2},s{n},by {n}\n" for n in range(4))
    labels = save(folder / "t.csv", f"file,old,subject,creator\n{rows}".encode())
    curate.add(workspace, folder / "p", labels=labels)
    for path in paths[:4]:
        path.unlink()
    moved = [save(paths[names[n]], jpeg(n + 1)) for n in range(4)]
    for given_paths in moved if one_by_one else [moved]:
        curate.add(workspace, given_paths)
    assert {r.source: (r.labels["old"], r.creator) for r in curate.list_records(workspace)} == {
        str(path): (n % 2, f"by {n}") for n, path in enumerate(moved)
    }
    assert curate.forget(workspace, moved[0], dry_run=True).sources == [str(moved[0])]
    assert curate.forget(workspace, subjects="s1").sources == [str(moved[1])]
    workspace.close()


@pytest.mark.parametrize("order", [("inbox", "batch"), ("batch", "inbox")])
@pytest.mark.parametrize(("first", "second"), [(12, 40), (40, 12)])
def test_an_age_is_of_the_photo_and_not_of_its_path(workspace, order, first, second):
    save(Path("inbox/1.jpg"), jpeg(1))
    curate.add(workspace, "inbox", labels=table(f"file,age\ninbox/1.jpg,{first}"))
    Path("inbox").rename("batch")
    save(Path("inbox/1.jpg"), jpeg(2))
    for folder in order:
        labels = [table(f"file,age\ninbox/1.jpg,{second}")] * (folder == "inbox")
        assert curate.add(workspace, folder, labels=labels).readmitted == []
    outcome = {12: "minor", 40: "kept"}
    assert statuses(workspace) == {"batch/1.jpg": outcome[first], "inbox/1.jpg": outcome[second]}
    assert len(workspace.stored_originals()) == 1


def test_what_replaces_a_childs_file_stays_out_until_it_has_an_age(workspace, cli):
    cli("add", save(Path("a.jpg"), jpeg(1)), "--labels", table("file,age\na.jpg,12"))
    cli("add", save(Path("a.jpg"), jpeg(1, 6)))
    assert statuses(workspace) == {"a.jpg": "minor"}
    assert "possible minors" in cli("add", "--labels", table("file,age\na.jpg,30")).stderr
    assert statuses(workspace) == {"a.jpg": "kept"}


def test_undoing_a_new_sorting_brings_the_old_label_back(workspace):
    path = save(Path("p/eyeglasses/a.jpg"), jpeg(1))
    curate.add(workspace, "p", by_folder="attribute")
    path.parent.rename("p/no_eyeglasses")
    curate.undo(workspace, curate.add(workspace, "p", by_folder="attribute").step)
    assert curate.list_records(workspace)[0].labels["eyeglasses"] is True


@pytest.mark.parametrize(
    ("place", "is_replaced"), [("p/a.jpg", False), ("moved/a.jpg", False), ("moved/a.jpg", True)]
)
def test_undoing_a_removal_follows_a_file_that_was_added_again(workspace, place, is_replaced):
    old = save(Path("p/a.jpg"), jpeg(1))
    labels = table("file,eyeglasses,subject\np/a.jpg,yes,s1")
    first = curate.add(workspace, old, labels=labels, licence="CC0").step
    step = curate.remove(workspace, old).step
    old.unlink()
    others = [save(old, jpeg(2))] if is_replaced else []
    curate.add(workspace, [save(Path(place), jpeg(1)), *others])
    curate.undo(workspace, step)
    assert statuses(workspace) == dict.fromkeys(map(str, (place, *others)), "kept")
    (record,) = curate.list_records(workspace, source=place)
    assert (record.labels["eyeglasses"], record.licence) == (True, "CC0-1.0")
    assert curate.forget(workspace, subjects="s1", dry_run=True).sources == [record.source]
    if not others:
        curate.undo(workspace, first)
        assert curate.list_records(workspace)[0].labels["eyeglasses"] is None
