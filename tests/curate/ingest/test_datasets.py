"""Sets in the forms in which they are published, from `add` to `export` and back."""

import json
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import curate
from curate.recognition.consent import portraits_in
from curate.tables.cells import write_csv
from tests.support import archives as made
from tests.support.faces import jpeg, save

PHOTOS = {"in/s1/a.jpg": jpeg(1), "in/s2/b.jpg": jpeg(2)}
TABLE = b"file,glasses\nin/s1/a.jpg,1\nin/s2/b.jpg,0"


def records(workspace):
    return sorted(curate.list_records(workspace), key=lambda record: record.source)


def glasses(workspace):
    return [record.labels["eyeglasses"] for record in records(workspace)]


def statuses(workspace):
    return [record.status for record in records(workspace)]


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_an_archive_is_added_as_its_folder_would_be(workspace, kind):
    path = save(Path(f"set.{kind}"), made.packed(kind, PHOTOS | {"t.csv": TABLE}))
    added = curate.add(workspace, path / "in", labels=path / "t.csv", by_folder="subject")
    assert (added.kept, added.problems, added.skipped) == (2, (), {})
    assert [r.subject for r in records(workspace)] == ["s1", "s2"]
    assert glasses(workspace) == [True, False]
    assert curate.add(workspace, path).new == 0
    assert sorted(file.name for file in Path().iterdir()) == ["curate-workspace", path.name]


def test_class_folders_in_an_archive(workspace):
    files = {"glasses/yes/a.jpg": jpeg(1), "glasses/no/b.jpg": jpeg(2)}
    curate.add(workspace, save(Path("set.zip"), made.zipped(files)), by_folder="attribute")
    assert glasses(workspace) == [False, True]


def test_subjects_in_the_one_folder_of_an_archive(workspace):
    curate.add(workspace, save(Path("set.zip"), made.zipped(PHOTOS)), by_folder="subject")
    assert [r.subject for r in records(workspace)] == ["s1", "s2"]


@pytest.mark.parametrize("name", ["set.tgz", "set.parquet"])
def test_lost_pictures_come_back_from_an_archive_and_can_be_forgotten(workspace, name):
    data = made.tarred(PHOTOS, "gz") if name == "set.tgz" else made.shard(PHOTOS.items())
    curate.add(workspace, save(Path(name), data))
    for original in workspace.stored_originals():
        original.unlink()
    assert curate.check(workspace).problems
    curate.check(workspace, repair=True)
    assert not curate.check(workspace).problems
    curate.forget(workspace, records(workspace)[0].source)
    assert (curate.add(workspace, name).forgotten, statuses(workspace)) == (1, ["kept"])
    with pytest.raises(curate.CurateError, match="is an archive"):
        curate.forget(workspace, name)
    assert Path(name).read_bytes() == data


def test_a_damaged_archive_fails_the_command(cli):
    save(Path("set.zip"), made.zipped(PHOTOS)[:-100])
    assert "set.zip is damaged" in cli.error("add", "set.zip")
    assert not Path("curate-workspace").exists()


def test_an_image_folder_of_hugging_face(workspace, tmp_path):
    for number, split in enumerate(["train", "validation", "test"], 1):
        save(tmp_path / f"set/{split}/a.jpg", jpeg(number))
        row = {"file_name": "a.jpg", "glasses": split == "train"}
        save(tmp_path / f"set/{split}/metadata.jsonl", json.dumps(row).encode())
    assert curate.add(workspace, "set").skipped == {}
    assert glasses(workspace) == [False, True, False]
    curate.export(workspace, "out", private=True)
    assert [len(list(Path("out", s).glob("*.jpg"))) for s in ("train", "val", "test")] == [1, 1, 1]


def test_a_metadata_file_of_another_kind_is_left_alone(workspace):
    save(Path("set/a.jpg"), jpeg(1))
    save(Path("set/metadata.csv"), b"camera,age of lens\nX,3")
    assert "no column file_name" in next(iter(curate.add(workspace, "set").skipped.values()))


@pytest.mark.parametrize(("other", "splits"), [("test", ["test", "train"]), ("train", [None] * 2)])
def test_the_names_of_shards_give_splits_unless_all_are_train(workspace, other, splits):
    for number, split in enumerate([other, "train"]):
        shard = made.shard([("a.jpg", jpeg(number + 1))])
        save(Path(f"set/data/{split}-0000{number}-of-00002.parquet"), shard)
    tables = curate.add(workspace, "set", dry_run=True).tables
    assert [table.examples[0].split for table in tables] == splits


def test_an_embedded_picture_with_a_url_counts_as_crawled_and_is_not_downloaded(workspace):
    urls = ["https://example.invalid/a.jpg", None]
    save(Path("s.parquet"), made.shard(PHOTOS.items(), url=urls, subject=["s1", "s2"]))
    assert curate.add(workspace, "s.parquet").kept == 2
    own, crawled = records(workspace)
    assert (crawled.source, crawled.subject, own.subject) == (urls[0], None, "s2")


def test_names_give_labels_and_without_a_pattern_a_hint(workspace):
    stamp = "_20170101120000001.jpg.chip.jpg"
    save(Path(f"in/34_1_2{stamp}"), jpeg(1))
    save(Path(f"in/7_0_0{stamp}"), jpeg(2))
    (hint,) = curate.add(workspace, "in").hints
    assert "UTKFace" in hint and "--names '{age}_{gender}_{race}_{}'" in hint
    assert statuses(workspace) == ["kept", "held"]
    save(Path("in/other.jpg"), jpeg(3))
    added = curate.add(workspace, "in", names="{age}_{gender}_{race}_{}")
    assert (added.hints, [Path(p.table).name for p in added.problems]) == ([], ["other.jpg"])
    assert statuses(workspace) == ["kept", "rejected", "held"]
    assert {name for name, yes in records(workspace)[0].labels.items() if yes} == {
        "female",
        "asian",
    }
    curate.add(workspace, "in")
    assert statuses(workspace) == ["kept", "rejected", "held"]


def test_a_dry_run_shows_the_reading_and_changes_nothing(cli):
    save(Path("set.zip"), made.zipped(PHOTOS))
    save(Path("t.csv"), b"Bild,Brille,age,hat\na.jpg,ja,34,1\nb.jpg,nein,Oct-19,0\nc.jpg,ja,9,0")
    command = "add", "set.zip", "--labels", "t.csv", "--dry-run", "--column", "file=Bild"
    assert "No table has a column 'Brile'" in cli.error(*command, "--column", "glasses=Brile")
    command += "--column", "glasses=Brille:ja/nein"
    shown = cli.json(*command)
    (table,) = shown["tables"]
    assert [c["role"] for c in table["columns"]] == ["file", "eyeglasses", "age", "ignore"]
    assert (table["rows"], table["matched"], shown["ages"]) == (3, 2, {"adult": 1, "unclear": 1})
    assert "unclear (Oct-19)" in cli(*command).stdout
    assert not Path("curate-workspace").exists()


def test_a_subject_in_two_splits_is_moved_and_that_is_said(cli):
    rows = [
        (f"{s}{p}.jpg", s, split) for s, p, split in [(1, 1, "val"), (1, 4, "test"), (2, 1, "test")]
    ]
    for name, subject, _ in rows:
        save(Path("in", name), jpeg(subject, int(name[1])))
    save(Path("t.csv"), write_csv(["file", "subject", "split"], rows))
    assert "1 from test to val" in cli("add", "in", "--labels", "t.csv").stderr


@pytest.mark.parametrize("form", ["zip", "shards", "shards of paths"])
def test_what_export_writes_comes_back(workspace, tmp_path, form):
    rows = [(f"{n}.jpg", n % 2, ["train", "val", "test"][n % 3]) for n in range(1, 7)]
    for name, *_ in rows:
        save(Path("in", name), jpeg(int(name[0])))
    save(Path("t.csv"), write_csv(["file", "glasses", "split"], rows))
    curate.add(workspace, "in", labels="t.csv", licence="CC-BY-4.0", creator="Bo")
    curate.export(workspace, "out")
    if form == "zip":
        files = {p.as_posix(): p.read_bytes() for p in Path("out").rglob("*") if p.is_file()}
        save(Path("back/out.zip"), made.zipped(files))
    else:
        import datasets

        for split, part in datasets.load_dataset("out", cache_dir=str(tmp_path / "cache")).items():
            if form == "shards":  # As `push_to_hub` writes them.
                part = part.with_format("arrow").map(
                    datasets.table.embed_table_storage, batched=True
                )
            part.to_parquet(f"back/{split}.parquet")
    first = manifest(Path("out/manifest.csv"))
    if form != "shards of paths":
        Path("out").rename("gone")
    with closing(curate.Workspace(tmp_path / "other")) as other:
        assert curate.add(other, "back").problems == ()
        curate.export(other, "again")
    assert manifest(Path("again/manifest.csv")) == first


def manifest(path):
    columns = ["id", "split", "eyeglasses", "creator", "licence"]
    return sorted(pd.read_csv(path, dtype=str)[columns].values.tolist())


def test_a_folder_of_packed_pictures_with_its_tables(workspace):
    save(Path("set/images.zip"), made.zipped(PHOTOS))
    save(Path("set/metadata.csv"), TABLE.replace(b"file", b"file_name"))
    save(Path("set/more.7z"), b"7z")
    pd.DataFrame({"url": ["https://example.invalid/a.jpg"]}).to_parquet("set/urls.parquet")
    skipped = curate.add(workspace, "set").skipped
    assert glasses(workspace) == [True, False]
    assert "unpack it" in skipped[str(Path("set/more.7z").resolve())]
    assert "no pictures" in skipped[str(Path("set/urls.parquet").resolve())]


def test_celeba_lfw_and_maad_face_by_their_documented_commands(workspace):
    def reading(archive, names, **tables):
        save(Path(archive), made.packed(archive.partition(".")[2], dict.fromkeys(names, b"")))
        labels = [save(Path(f"{name}.txt"), text.encode()) for name, text in tables.items()]
        shown = curate.add(workspace, archive, labels=labels, dry_run=True)
        return [
            [Path(row.source).relative_to(Path.cwd() / archive).as_posix() for row in t.examples]
            for t in shown.tables
        ]

    files = ["img_align_celeba/000001.jpg"]
    assert reading("c.zip", files, list_eval_partition="000001.jpg 1\n000002.jpg 2") == [files]
    files = ["lfw/Ann_Able/Ann_Able_0002.jpg", "lfw/Ann_Able/Ann_Able_0001.jpg"]
    scores = "#\tperson\timagenum\tYouth\tMiddle Aged\nAnn Able\t2\t0.5\t-1"
    assert reading("l.tar.gz", files, lfw_attributes=scores) == [files[:1]]
    files = ["test/n000001/0001_01.jpg", "test/n000009/0001_01.jpg"]
    rows = "Filename,Male\nn000002/0001_01.jpg,1\nn000009/0001_01.jpg,1"
    assert reading("v.tar.gz", files, MAAD_Face=rows) == [files[1:]]


@pytest.mark.parametrize("labels", [(), "set/train/metadata.csv"])
def test_the_card_of_an_image_folder_names_its_classes(workspace, labels):
    import datasets
    from datasets.info import DatasetInfosDict

    features = datasets.Features({"eyeglasses": datasets.ClassLabel(names=["yes", "no"])})
    save(Path("set/train/a.jpg"), b"")
    save(Path("set/train/metadata.csv"), b"file_name,eyeglasses\na.jpg,1")
    DatasetInfosDict(default=datasets.DatasetInfo(features=features)).write_to_directory("set")
    (table,) = curate.add(workspace, "set", labels=labels, dry_run=True).tables
    assert table.examples[0].labels == {"eyeglasses": False}


def test_corrections_take_the_same_word_on_columns(cli):
    save(Path("a.jpg"), jpeg(1))
    save(Path("t.csv"), b"file,glasses,age of lens\na.jpg,1,3")
    cli("add", "a.jpg")
    assert "--column 'ignore=age of lens'" in cli.error("label", "--table", "t.csv")
    cli("label", "--table", "t.csv", "--column", "ignore=age of lens")
    assert cli.json("list")[0]["labels"]["eyeglasses"] is True


def test_two_tables_use_the_same_names_for_the_files_of_their_folders(workspace):
    for number, (split, answer) in enumerate({"test": "no", "train": "yes"}.items(), 1):
        save(Path("set", split, "1.jpg"), jpeg(number))
        save(Path(f"{split}.csv"), f"file,glasses\n1.jpg,{answer}".encode())
    assert curate.add(workspace, "set", labels=["train.csv", "test.csv"]).problems == ()
    assert glasses(workspace) == [False, True]


def test_folders_of_ages_hold_the_children_until_they_are_read(workspace):
    for number, name in enumerate(("age_10-19", "age_20-29", "age_3-9"), 1):
        save(Path("set", name, "female", "1.jpg"), jpeg(number))
    (hint,) = curate.add(workspace, "set", adults=True).hints
    assert statuses(workspace) == ["held", "kept", "held"]
    assert "--names '{age}/{}/{}'" in hint
    curate.add(workspace, "set", names="{age}/{}/{}")
    assert statuses(workspace) == ["rejected", "kept", "rejected"]


def test_folders_that_only_look_like_ages_can_be_let_in(workspace):
    curate.add(workspace, save(Path("1-10/a.jpg"), jpeg(1)))
    assert statuses(workspace) == ["held"]
    curate.keep(workspace, "1-10/a.jpg")
    curate.add(workspace, save(Path("1-10/b.jpg"), jpeg(2)), names="{ignore}/{}")
    assert statuses(workspace) == ["kept", "kept"]


@pytest.mark.parametrize(
    ("folders", "held"),
    [
        (["0-2", "3-9", "10-19", "20-29", "more than 70"], 3),
        (["(0, 2)", "(15, 20)", "(25, 32)"], 2),
        (["under 18", "18+"], 1),
        (["children", "adults"], 1),
        (["face_age/007", "face_age/030"], 1),
        (["001", "002", "s3", "2019-03", "1-500"], 0),
        (["03-15", "04-20"], 0),
        (["1_1", "1_2", "2_1", "2_2"], 0),
        (["baseline", "6 months", "2 years"], 0),
    ],
)
def test_which_folders_may_give_a_childs_age(workspace, folders, held):
    for name in folders:
        save(Path("set", name, "1.jpg"), b"")
    assert curate.add(workspace, "set", dry_run=True).ages.get("unclear", 0) == held


@pytest.mark.parametrize("kind", ["tar", "tar.gz"])
def test_a_webdataset_shard_is_read_with_its_sidecars(workspace, kind):
    said = [
        {"age": 30},
        {"age": 9},
        {"age": 60, "url": "https://example.org/c.jpg"},
        [],
        {"age": "x"},
    ]
    files = {}
    for number, own in enumerate(said):
        files[f"{number}.cls"] = b"%d\n" % (number // 2 % 2)
        files |= {f"{number}.jpg": jpeg(number + 1), f"{number}.json": json.dumps(own).encode()}
    shard = save(Path("set", f"shard-000.{kind}"), made.packed(kind, files))
    added = curate.add(workspace, shard.parent, column="glasses=cls")
    assert [Path(name).name for name in added.skipped] == ["3.json"]
    assert [Path(problem.table).name for problem in added.problems] == ["4.jpg"]
    assert statuses(workspace) == ["kept", "rejected", "kept", "held", "kept"]
    kept = [(r.labels["eyeglasses"], r.labels["old"]) for r in records(workspace)[::2]]
    assert kept == [(False, False), (True, None), (True, True)]
    assert records(workspace)[-1].source == said[2]["url"]


def test_describe_and_enroll_read_archives(trained):
    loose = [save(Path(name), content) for name, content in PHOTOS.items()]
    expected = [face.scores for face in curate.describe(trained, loose)]
    archive = save(Path("set.tgz"), made.tarred(PHOTOS, "gz"))
    shard = save(Path("set.parquet"), made.shard(PHOTOS.items()))
    for packed in archive, shard:
        assert [face.scores for face in curate.describe(trained, packed)] == expected
        with pytest.raises(curate.CurateError, match="an archive"):
            curate.EyeFeatures().transform([packed])
    portraits = portraits_in(trained, archive, curate.Capture())
    assert [portrait.subject for portrait in portraits] == ["s1", "s2"]
