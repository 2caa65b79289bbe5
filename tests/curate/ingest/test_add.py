from pathlib import Path

import numpy as np
import pytest

import curate
from tests.support.faces import encoded, face, jpeg, save, subject_folders


def table(text, name="t.csv"):
    return [save(Path(name), text.encode())]


def statuses(workspace):
    return {
        Path(r.source).name: r.reason[:5] if r.reason else r.status
        for r in curate.list_records(workspace)
    }


def originals(workspace):
    return list(workspace.originals.glob("*/*"))


def test_a_minor_stays_out_under_any_name_until_a_table_gives_an_adult_age(workspace):
    for name in "a.jpg", "copy.jpg":
        save(Path("p", name), jpeg(1))
    curate.add(workspace, ["p"], labels=table("file,age\np/a.jpg,12"))
    curate.add(workspace, ["p"], labels=table("file,glasses\np/a.jpg,no", "other.csv"))
    assert statuses(workspace) == {"a.jpg": "minor", "copy.jpg": "minor"}
    assert not originals(workspace)
    curate.add(workspace, ["p"], labels=table("file,age\np/a.jpg,21"))
    assert statuses(workspace) == {"a.jpg": "kept", "copy.jpg": "duplicate"}


def test_a_face_found_to_be_a_minors_takes_its_copies_along_and_can_be_forgotten(workspace):
    save(Path("p/a.jpg"), jpeg(1))
    save(Path("p/b.jpg"), encoded(face(1), quality=50))
    curate.add(workspace, ["p"])
    curate.add(workspace, ["p"], labels=table("file,age\np/a.jpg,12"))
    assert statuses(workspace) == {"a.jpg": "minor", "b.jpg": "minor"}
    assert "<img" not in curate.report(workspace).read_text()
    curate.forget(workspace, [curate.list_records(workspace)[0].id])
    assert not originals(workspace)


def test_a_file_that_is_only_saved_again_keeps_its_labels_and_credit(workspace):
    path = save(Path("a.jpg"), jpeg(1))
    curate.add(workspace, [path], attribute="old", licence="CC0")
    curate.label(workspace, curate.list_records(workspace)[0].id, "male", True)
    save(path, encoded(face(1), comment="Tagged"))
    curate.add(workspace, [path])
    (record,) = curate.list_records(workspace)
    assert (record.status, record.labels["old"], record.labels["male"], record.licence) == (
        "kept",
        True,
        True,
        "CC0-1.0",
    )


def test_another_photo_at_the_same_path_inherits_nothing(workspace):
    path = save(Path("a.jpg"), jpeg(1))
    curate.add(
        workspace, [path], labels=table("file,old,subject\na.jpg,1,Jose\u0301"), licence="CC0"
    )
    save(path, jpeg(2))
    curate.add(workspace, [path])
    curate.forget(workspace, subjects=["Jos\u00e9"])
    (record,) = curate.list_records(workspace)
    assert (record.status, record.labels["old"], record.licence) == ("kept", None, None)
    assert [path.read_bytes() for path in originals(workspace)] == [jpeg(2)]


def test_a_new_licence_brings_its_own_link(workspace):
    for licence in "CC-BY-4.0", "CC-BY-NC":
        curate.add(workspace, [save(Path("~a.jpg"), jpeg(1))], licence=licence)
    assert curate.list_records(workspace)[0].licence_url is None


def test_a_table_leaves_a_manifests_keyword_labels_alone(workspace):
    save(Path("a.jpg"), jpeg(1))
    curate.add(workspace, table("file,old,keyword_labels\na.jpg,yes,old", "manifest.csv"))
    curate.add(workspace, ["a.jpg"], labels=table("file,male\na.jpg,1"))
    assert curate.status(workspace).labels["old"].from_keywords == 1


@pytest.mark.parametrize("name", ["models/gallery.npz.partial", "report.html.partial"])
def test_forget_sweeps_what_an_interruption_left_and_nothing_of_the_users(workspace, name):
    curate.add(workspace, [save(Path("a.jpg"), jpeg(1))])
    left, mine = (save(workspace.root / path, b"x") for path in (name, "movies/a.mp4.partial"))
    curate.forget(workspace, ["a.jpg"])
    assert (left.exists(), mine.exists()) == (False, True)


def labels_of(workspace, attribute):
    return {
        Path(r.source).relative_to(Path.cwd()).as_posix(): r.labels[attribute]
        for r in curate.list_records(workspace)
    }


@pytest.mark.parametrize("in_one_go", [True, False])
def test_labels_follow_a_file_when_its_folder_is_renamed(workspace, in_one_go):
    for name, subject in ("a", 1), ("b", 2):
        save(Path(f"study/p/{name}.jpg"), jpeg(subject))
    labels = table("file,old\np/a.jpg,yes\np/b.jpg,yes", "study/t.csv")
    curate.add(workspace, ["study/p"], labels=labels, attribute="male", licence="CC0")
    Path("study").rename("renamed")
    if not in_one_go:
        assert curate.add(workspace, ["renamed/p"]).kept == 2
    labels = table("file,old\np/a.jpg,no\np/b.jpg,yes", "renamed/t.csv")
    assert curate.add(workspace, ["renamed/p"], labels=labels).disputed == {}
    assert labels_of(workspace, "old") == {"renamed/p/a.jpg": False, "renamed/p/b.jpg": True}
    assert {(r.labels["male"], r.licence) for r in curate.list_records(workspace)} == {
        (True, "CC0-1.0")
    }


def test_a_table_that_contradicts_another_is_reported_and_can_be_undone(workspace, cli):
    save(Path("a.jpg"), jpeg(1))
    cli("add", "a.jpg", "--labels", *table("file,old\na.jpg,yes", "first/t.csv"))
    result = cli("add", "a.jpg", "--labels", *table("file,old\na.jpg,no", "second/t.csv"))
    assert "made 1 label unknown (old 1)" in result.stderr
    assert "old disputed" in cli("list", "--value", "disputed").stdout
    cli("undo")
    assert labels_of(workspace, "old") == {"a.jpg": True}


@pytest.mark.parametrize(
    "written",
    [
        "/content/drive/study/p/a01.jpg",
        r"C:\study\p\a01.jpg",
        "a01",
        "/data/upload/1/0a1b2c3d-a01.jpg",
    ],
)
def test_a_path_from_another_machine_matches_a_unique_name(workspace, written):
    save(Path("p/a01.jpg"), jpeg(1))
    curate.add(workspace, ["p"], labels=table(f"file,old\n{written},yes"))
    assert labels_of(workspace, "old") == {"p/a01.jpg": True}


def test_a_table_labels_urls(workspace, host):
    url = host.put("/a.jpg", jpeg(1))
    curate.add(workspace, table(url, "urls.txt"), labels=table(f"file,old\n{url},yes"))
    assert curate.status(workspace).labels["old"].yes == 1


def test_what_is_skipped_or_read_in_part_is_mentioned(cli):
    save(Path("p/pages.tif"), encoded(face(1), "TIFF", save_all=True, append_images=[face(2)]))
    for name in "clip.mp4", "new.jxl", ".hidden/a.jpg", ".DS_Store":
        save(Path("p", name), b"\xff\x0a..." if name == "new.jxl" else b"...")
    rows = "".join(f"{n}.jpg,1\n" for n in range(50))
    result = cli("add", "p", "--labels", *table(f"file,old\npages.tif,1\n{rows}", "p/t.csv"))
    assert all(name in result.stderr for name in ("clip.mp4", ".hidden", "first of its 2 pages"))
    assert "Skipped 2:" in result.stderr
    assert "1 failed" in result.stdout
    assert result.stderr.count("matches no images, and so do 49 more rows") == 1


def test_the_users_sorting_gives_labels_as_a_table_does(workspace, cli):
    names = "Eyeglasses", "no_eyeglasses", "thick eyebrows/no", "old/male"
    for subject, name in enumerate(names, 1):
        save(Path("p", name, "a.jpg"), jpeg(subject))
    cli("add", "p", "--by-folder", "attribute")
    cli("add", "p/old", "--attribute", "narrow_eyes=no")
    direct = "eyeglasses", "thick_eyebrows", "old", "male", "narrow_eyes"
    assert [[r.labels[name] for name in direct] for r in curate.list_records(workspace)] == [
        [True, None, None, None, None],
        [False, None, None, None, None],
        [None, None, True, True, False],
        [None, False, None, None, None],
    ]
    assert {o for r in curate.list_records(workspace) for o in r.origins.values()} == {"table"}
    save(Path("p/misc/a.jpg"), jpeg(9))
    assert "misc" in cli.error("add", "p", "--by-folder", "attribute")


def test_subject_folders_name_subjects(workspace, cli):
    cli("add", subject_folders(Path("p"), (1, 2), (1, 4)), "--by-folder", "subject")
    assert len(curate.forget(workspace, subjects="s01").sources) == 2


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (("noglasses", "neg", "0_no", "absent", "1_yes"), [False, False, False, False, True]),
        (("unknown", "not sure", "pos"), [None, None, True]),
        (("ann", "bo", "cy", "di"), [True] * 4),
        (("train", "test"), [True] * 2),
    ],
)
def test_the_subfolders_of_an_attributes_folder(workspace, names, expected):
    for subject, name in enumerate(names, 1):
        save(Path("p/eyeglasses", name, "a.jpg"), jpeg(subject))
    added = curate.add(workspace, "p", by_folder="attribute")
    found = labels_of(workspace, "eyeglasses")
    assert [found[f"p/eyeglasses/{name}/a.jpg"] for name in names] == expected
    assert added.sorted_as["eyeglasses=yes"] == expected.count(True)


@pytest.mark.parametrize("names", [("mit", "ohne"), ("yes", "no", "other", "rejected")])
def test_a_subfolder_that_may_be_a_class_is_not_taken_for_a_yes(cli, names):
    for name in names:
        save(Path("p/eyeglasses", name, "a.jpg"), jpeg(1))
    assert "unclear" in cli.error("add", "p", "--by-folder", "attribute")


def test_a_table_alone_labels_what_was_added_before(workspace, cli):
    cli("add", save(Path("a.jpg"), jpeg(1)))
    cli("add", "--labels", *table("file,old\na.jpg,yes"))
    assert labels_of(workspace, "old") == {"a.jpg": True}


def test_undo_takes_back_a_licence_and_a_subject(workspace):
    subject_folders(Path("p"), [1], [1])
    curate.add(workspace, "p", licence="CC-BY-NC-4.0")
    curate.add(workspace, "p", licence="CC0", by_folder="subject")
    curate.undo(workspace)
    assert "by-nc" in curate.list_records(workspace)[0].licence_url
    assert curate.to_dataframe(workspace).subject.isna().all()
    curate.undo(workspace)
    with pytest.raises(curate.CurateError, match="no licence"):
        curate.export(workspace, "release")


def test_an_exports_crops_are_not_taken_for_photos(workspace):
    curate.add(workspace, subject_folders(Path("study/p"), (1, 2), [1]))
    curate.export(workspace, "study/mine", private=True)
    assert list(curate.add(workspace, "study").skipped) == [str(Path("study/mine").resolve())]
    rebuilt = curate.add(curate.Workspace("other"), "study/mine")
    assert (rebuilt.sources, rebuilt.kept) == (2, 2)


@pytest.mark.parametrize("photo", [face(1), np.asarray(face(1)), jpeg(1), None])
def test_a_picture_in_memory_is_refused_plainly(workspace, photo):
    for given in photo, [photo]:
        with pytest.raises(curate.CurateError, match="takes paths and URLs"):
            curate.add(workspace, given)


def test_each_file_of_a_group_gets_its_own_outcome(workspace):
    curate.add(workspace, save(Path("known.jpg"), jpeg(1)))
    blank = encoded(face(1).point(lambda _: 128))
    contents = jpeg(2), jpeg(1), jpeg(3)[:900], blank, jpeg(4), jpeg(5)
    curate.add(workspace, [save(Path(f"{n}.jpg"), data) for n, data in enumerate(contents)])
    found = statuses(workspace)
    assert {found.pop("known.jpg"), found.pop("1.jpg")} == {"kept", "duplicate"}
    assert [found[name] for name in sorted(found)] == ["kept", "damag", "no fa", "kept", "kept"]
