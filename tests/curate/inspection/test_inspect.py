import csv
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from PIL import Image, ImageOps
from skimage import data

import curate
from curate.inspection.scratch import scratch_workspace
from curate.tables.cells import write_csv
from data_manifests.demo_labels import demo_labels
from tests.support.archives import zipped
from tests.support.browsers import browser_page
from tests.support.database import dump
from tests.support.faces import encoded, face, jpeg, save
from tests.support.looks import looking
from tests.support.marks import mark_for_removal

FLIPPED = {"s10_3.jpg", "s06_4.jpg"}


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def dataset(pictures, header=(), rows=()):
    for name, content in pictures.items():
        save(Path("set", name), content)
    return save(Path("labels.csv"), write_csv(header, rows)) if header else ()


def names(sources):
    return [Path(source).name for source in sources]


def rows_of(found, table):
    with Path(found.page).with_name(f"{table}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def pictures_on(found):
    return Path(found.page).read_text().count("data:image/jpeg")


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("planted"), []
    for subject in range(1, 21):
        for photo in 1, 3, 4, 6, 7, 9:
            save(folder / "set" / (name := f"s{subject:02}_{photo}.jpg"), jpeg(subject, photo))
            glasses = demo_labels(subject, photo)["eyeglasses"] != (name in FLIPPED)
            is_test = subject > 16 or (subject, photo) == (3, 9)
            rows.append((name, subject, "test" if is_test else "train", glasses, subject % 2))
    save(folder / "set/<b>mirror.jpg", ImageOps.mirror(face(5, 4)))
    save(folder / "set/broken.jpg", b"not a picture")
    rows.append(("<b>mirror.jpg", "<i>21", "test", True, 1))
    header = "file", "subject", "split", "eyeglasses", "white"
    table = save(folder / "labels.csv", write_csv(header, rows))
    workspace = curate.Workspace(folder / "workspace")
    found = curate.inspect(workspace, folder / "set", labels=table, output=folder / "found")
    assert not workspace.root.exists()
    return found


def test_a_held_original_is_the_best_copy_beside_a_rejected_one(workspace):
    dataset({"a-small.jpg": face(2).resize((60, 73)), "b.jpg": jpeg(2)})
    with looking({2: "young"}):
        found = curate.inspect(workspace, "set", output="found")
    rows = [(row["file"], row["status"], row["copy_of"]) for row in rows_of(found, "files")]
    assert rows == [("a-small.jpg", "rejected", "b.jpg"), ("b.jpg", "held", "")]


def test_copies_and_subjects_that_cross_the_split_are_leaks(planted):
    copies, subject = planted.leaks
    assert (copies.kind, names(copies.sources)) == ("copies", ["s05_4.jpg", "<b>mirror.jpg"])
    assert copies.splits == ["train", "test"]
    assert (subject.subject, subject.splits) == ("3", ["train"] * 5 + ["test"])
    moved = [row for row in rows_of(planted, "files") if row["split"] != row["split_without_leaks"]]
    assert [row["file"] for row in moved] == ["<b>mirror.jpg", "s03_9.jpg"]


def test_copies_that_disagree_are_conflicts(planted):
    assert {c.attribute: c.values for c in planted.conflicts} == {
        "subject": ["<i>21", "5"],
        "eyeglasses": [True, False],
    }


def test_flipped_labels_are_found_and_ethnicity_is_never_predicted(planted):
    assert {error.attribute for error in planted.label_errors} == {"eyeglasses"}
    listed = set(names(error.source for error in planted.label_errors))
    assert listed >= FLIPPED
    assert len(listed) <= 5
    assert list(planted.unchecked) == ["white"]


def test_the_balance_counts_each_file_as_its_table_gives_it(planted):
    with Path(planted.page).parents[1].joinpath("labels.csv").open() as file:
        tests = [row["eyeglasses"] for row in csv.DictReader(file) if row["split"] == "test"]
    own = planted.balance["eyeglasses"]
    assert (own.by_split["test"].yes, own.by_split["test"].no) == (
        tests.count("True"),
        tests.count("False"),
    )
    assert list(own.by_group) == ["white", "not white"]
    assert "broken.jpg" in names(entry.source for entry in planted.unusable)


def test_the_page_shows_its_pictures_and_keeps_names_as_text(planted):
    with browser_page("chromium", address := Path(planted.page).as_uri()) as page:
        page.goto(address)
        assert "1 photo and 1 subject in more than one split" in page.inner_text(".verdict")
        assert "<b>mirror.jpg" in page.inner_text("body")
        assert "<i>21" in page.inner_text("body")
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) > 10
        assert min(widths) > 0


@pytest.mark.parametrize(
    "edit",
    [
        lambda picture: picture.resize((120, 120)),
        lambda picture: picture.crop((30, 20, 370, 280)),
        lambda picture: ImageOps.expand(picture, 40, "white"),
        ImageOps.mirror,
    ],
)
def test_a_picture_with_no_face_leaks_too(workspace, edit):
    coins = Image.fromarray(data.coins())
    others = {"test/text.jpg": Image.fromarray(data.text()), "test/face.jpg": jpeg(1)}
    blanks = {f"{s}/blank.jpg": Image.new("L", (99, 99), len(s) * 40) for s in ("train", "test")}
    dataset({"train/a.jpg": coins, "test/b.jpg": edit(coins), **others, **blanks})
    found = curate.inspect(workspace, "set")
    assert found.splits_from == "folders"
    assert [names(leak.sources) for leak in found.leaks] == [["a.jpg", "b.jpg"]]


def test_a_copy_too_poor_to_keep_leaks_too(workspace):
    dataset(
        {"train/a.jpg": jpeg(1), "val/b.jpg": face(1).resize((46, 56)), "val/c.jpg": jpeg(1, 3)}
    )
    found = curate.inspect(workspace, "set")
    assert names(entry.source for entry in found.unusable) == ["b.jpg"]
    assert [leak.splits for leak in found.leaks] == [["train", "val"]]


def test_one_file_in_the_tables_of_two_splits_is_a_leak_and_may_conflict(workspace, cli):
    dataset({"a.jpg": jpeg(1), "b.jpg": jpeg(2)})
    Path("train.csv").write_text("file,gender\na.jpg,male\nb.jpg,male\n")
    Path("test.csv").write_text("file,gender\na.jpg,female\n")
    found = cli.json("inspect", "set", "--labels", "train.csv", "--labels", "test.csv")
    assert [names(leak["sources"]) for leak in found["leaks"]] == [["a.jpg", "a.jpg"]]
    assert [conflict["attribute"] for conflict in found["conflicts"]] == ["male"]


def test_subjects_are_not_taken_for_splits_and_leak_however_they_are_spelt(workspace):
    dataset({f"{name}/a.jpg": jpeg(n) for n, name in enumerate(("Val", "Test", "Al", "Bo"), 1)})
    assert curate.inspect(workspace, "set").splits == {}
    rows = [("Al/a.jpg", "007", "train"), ("Bo/a.jpg", "7", "test")]
    found = curate.inspect(workspace, "set", labels=dataset({}, ("file", "subject", "split"), rows))
    assert [leak.subject for leak in found.leaks] == ["007"]


def test_an_archive_is_read_and_what_was_not_checked_is_said(cli, temporary):
    Path("set.zip").write_bytes(zipped({"a.jpg": jpeg(1), "b.jpg": encoded(face(1), quality=60)}))
    output = cli("inspect", "set.zip").stdout
    assert re.search("Leaks: +Not checked", output)
    assert re.search("Copies: +1 extra file, repeating 1 photo", output)
    assert not any(temporary.iterdir())


def test_minors_and_held_faces_are_named_and_never_shown(workspace):
    pictures = {
        f"{n}{side}.jpg": encoded(face(n), quality=q)
        for n in (1, 2, 3)
        for side, q in (("a", 95), ("b", 70))
    }
    ages = {"1a.jpg": 12, "3a.jpg": 30}
    rows = [(name, "train" if "a" in name else "test", ages.get(name), 1) for name in pictures]
    table = dataset(pictures, ("file", "split", "age", "eyeglasses"), rows)
    with looking({2: "young"}):
        found = curate.inspect(workspace, "set", labels=table)
        assert len(found.leaks) == 3
        assert [entry.status for entry in found.unusable] == ["rejected"] * 2 + ["held"] * 2
        assert (pictures_on(found), found.balance["eyeglasses"].all.yes) == (2, 4)
        assert pictures_on(curate.inspect(workspace, "set", labels=table, adults=True)) == 4


def test_what_the_workspace_has_forgotten_is_not_shown(workspace):
    curate.add(workspace, save(Path("gone.jpg"), jpeg(1)))
    curate.forget(workspace, "gone.jpg")
    dataset({f"{s}/a.jpg": encoded(face(1), quality=q) for s, q in (("train", 80), ("test", 60))})
    found = curate.inspect(workspace, "set")
    assert [entry.reason[:9] for entry in found.unusable] == ["forgotten"] * 2
    assert pictures_on(found) == 0


def test_the_corpus_is_inspected_as_it_was_given_and_stays_as_it_is(workspace):
    rows = [("a.jpg", "train", 1), ("b.jpg", "test", 0)]
    pictures = {"a.jpg": jpeg(1), "b.jpg": encoded(face(1), quality=60), "c.jpg": jpeg(2)}
    curate.add(workspace, "set", labels=dataset(pictures, ("file", "split", "eyeglasses"), rows))
    before = dump(workspace)
    found = curate.inspect(workspace)
    assert dump(workspace) == before
    assert (len(found.leaks), len(found.conflicts)) == (1, 1)
    curate.label(workspace, "set/a.jpg", "eyeglasses", False)
    assert curate.inspect(workspace).conflicts == []


@pytest.mark.parametrize("bar", [curate.forget, mark_for_removal])
def test_a_barred_face_leaves_every_page_in_the_workspace(workspace, bar):
    dataset({"train/a.jpg": jpeg(1), "test/b.jpg": jpeg(1), "test/c.jpg": jpeg(2)})
    curate.add(workspace, "set")
    both = curate.inspect(workspace), curate.inspect(workspace, "set", output=workspace.root / "x")
    assert list(map(pictures_on, both)) == [2, 2]
    own = save(Path(both[1].tables.pop()), b"edited, and so mine")
    bar(workspace, "set/train/a.jpg")
    if bar is curate.forget:
        assert not any(Path(path).exists() for f in both for path in (f.page, *f.tables))
    assert own.exists()
    assert pictures_on(curate.inspect(workspace)) == 0
    assert pictures_on(curate.inspect(workspace, "set")) == 0
    with pytest.raises(curate.CurateError, match="`forget` would miss"):
        curate.inspect(workspace, "set", output=workspace.root / "x/deeper")


def test_no_file_of_the_users_is_replaced(workspace, cli):
    dataset({"a.jpg": jpeg(1)})
    for _ in range(2):
        table = Path(curate.inspect(workspace, "set").tables[0])
    table.write_text("my corrections")
    assert "you have changed it" in cli.error("inspect", "set")
    assert table.read_text() == "my corrections"
    save(Path("mine/inspection.html"), b"mine")
    assert "is yours" in cli.error("inspect", "set", "--output", "mine")
    assert "Name the dataset" in cli.error("inspect", "--labels", table)
    assert "holds no faces" in cli.error("inspect")
    assert not workspace.root.exists()


def test_an_interruption_leaves_nothing(temporary):
    def interrupt(stage, done, total):
        if done == total:
            assert list(temporary.rglob("originals/*/*"))
            raise KeyboardInterrupt

    dataset({"a.jpg": jpeg(1)})
    with pytest.raises(KeyboardInterrupt):
        curate.inspect(curate.Workspace(progress=interrupt), "set")
    assert not any(temporary.iterdir())
    assert not Path("curate-inspection").exists()


def test_what_a_killed_inspection_left_goes_and_a_running_one_stays(workspace, temporary):
    with scratch_workspace(workspace) as running:
        left = shutil.copytree(running.root.parent, temporary / "curate-inspecting-killed")
        with scratch_workspace(workspace):
            assert (running.root.exists(), left.exists()) == (True, False)
