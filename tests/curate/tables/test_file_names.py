from pathlib import Path

import pytest

from curate.tables import file_names
from curate.tables.file_names import FileMatcher
from tests.support.faces import save


@pytest.fixture
def match(tmp_path):
    def match(files, rows):
        matcher = FileMatcher(str(save(tmp_path / file, b"")) for file in files)
        found = matcher.match_all(tmp_path / "t.csv", rows)
        return [[Path(s).relative_to(tmp_path).as_posix() for s in sources] for sources in found]

    return match


@pytest.mark.parametrize(
    "written",
    [
        "in/a01.jpg",
        "IN\\A01.JPG",
        "a01.jpg",
        "a01",
        "in\0/a01.jpg\0",
        "in/a01.png",
        "images/a01.jpg",
        "study/in/a01.jpg",
        "C:\\study\\in\\a01.jpg",
        "C:\\Users\\ann\\study\\a01.jpg",
        "/content/drive/MyDrive/study/in/a01.jpg",
        "file:///C:/my%20study/in/a01.jpg",
        "s3://bucket/a01.jpg",
        "/data/upload/1/0a1b2c3d-a01.jpg",
        "http://localhost:8080/data/upload/1/01234567-a01.jpg",
        "/data/local-files/?d=study/in/a01.jpg",
    ],
)
def test_a_path_from_elsewhere_finds_its_file(match, written):
    assert match(["in/a01.jpg", "in/a02.jpg"], [written]) == [["in/a01.jpg"]]


def test_a_pasted_name(match):
    assert match(["in/Jo's cafe\u0301.jpg"], ["Jo\u2019s\xa0caf\xe9.jpg"]) == [
        ["in/Jo's cafe\u0301.jpg"]
    ]


def test_names_that_a_spreadsheet_or_an_upload_rewrote(match):
    rows = ["7", "/data/upload/3/0a1b2c3d-my_photo.jpg"]
    assert match(["in/007.jpg", "in/my photo.jpg"], rows) == [["in/007.jpg"], ["in/my photo.jpg"]]


@pytest.mark.parametrize(
    ("file", "written"),
    [
        ("s2/1.jpg", "s1/1.jpg"),
        ("s2/1.jpg", "s1/1"),
        ("s2/a01.jpg", "C:\\study\\s1\\a01.jpg"),
        ("bob/img1.jpg", "alice/img1.jpg"),
        ("bob/front.jpg", "/mnt/alice/front.jpg"),
        ("bob/left/1.jpg", "alice/left/1.jpg"),
        ("val/12345.jpg", "/content/fairface/train/12345.jpg"),
        ("in/1.jpg", "000001.jpg"),
        ("in/1.jpg", "000001"),
        ("in/000001.jpg", "1.jpg"),
        ("in/a01.jpg", "20240101-a01.jpg"),
        ("in/a01.jpg", "https://example.org/in/a01.jpg"),
    ],
)
def test_another_photo_of_the_same_name_is_not_matched(match, file, written):
    assert match([file], [written]) == [[]]


def test_a_file_that_is_there_but_was_not_added_keeps_its_row(match, tmp_path):
    save(tmp_path / "a.jpg", b"")
    assert match(["in/a.jpg"], ["a.jpg"]) == match(["in/a.jpg"], ["a"]) == [[]]


def test_two_rows_never_fall_on_one_file(match):
    rows = ["C:/alice/img1.jpg", "C:/bob/img1.jpg"]
    assert match(["in/img1.jpg"], rows) == [[], []]
    assert match(["bob/img1.jpg"], rows) == [[], ["bob/img1.jpg"]]
    assert match(["bob/img2.jpg"], ["C:/alice/img2.jpg", "C:/bob/img1.jpg"]) == [[], []]
    assert match(["a.jpg"], ["a.png", "a.jpg", "a.jpg"]) == [[], ["a.jpg"], ["a.jpg"]]


def test_namesakes_are_told_apart_by_their_folders(match):
    files = ["s1/1.jpg", "s2/1.jpg"]
    assert match(files, ["D:\\old\\s2\\1.jpg", "1.jpg", "s3/1.jpg"]) == [["s2/1.jpg"], files, []]


def test_urls_match_exactly(tmp_path):
    url = "https://example.org/a.jpg"
    rows = [url, "https://example.org/A.jpg", "a.jpg"]
    assert FileMatcher([url]).match_all(tmp_path / "t.csv", rows) == [[url], [], []]


def test_the_work_is_linear_where_photos_share_a_name(monkeypatch):
    calls, fold = [], file_names._fold
    monkeypatch.setattr(file_names, "_fold", lambda text: calls.append(text) or fold(text))
    sources = [f"/photos/s{number}/1.jpg" for number in range(500)]
    rows = [f"s{number}/1.jpg" for number in range(500)]
    assert FileMatcher(sources).match_all(Path("/tables/t.csv"), rows) == [[s] for s in sources]
    assert len(calls) < 20 * len(rows)


@pytest.mark.parametrize(
    ("table", "own", "other"),
    [
        ("train.csv", "train", "test"),
        ("labels/test_labels.csv", "images/testing/a", "images/training/a"),
        ("Monday.csv", "monday", "tuesday"),
    ],
)
def test_a_table_is_about_the_folder_that_it_is_named_after(tmp_path, table, own, other):
    top = tmp_path / "test" / "train"
    files = [str(top / name) for name in (f"{own}/1.jpg", f"{other}/1.jpg", f"{other}/2.jpg")]
    matcher = FileMatcher(files)
    assert matcher.match_all(top / table, ["1.jpg", "2.jpg"]) == [files[:1], []]
    assert matcher.match_all(top / table, ["2.jpg"]) == [files[2:]]
    assert matcher.match_all(top / "all.csv", ["1.jpg"]) == [sorted(files[:2])]


def test_a_table_does_not_take_another_split_for_its_own_that_was_not_added(tmp_path):
    save(tmp_path / "train/1.jpg", b"")
    matcher = FileMatcher([test := str(save(tmp_path / "test/1.jpg", b""))])
    assert matcher.match_all(tmp_path / "train.csv", ["1.jpg"]) == [[]]
    assert matcher.match_all(tmp_path / "test.csv", ["1.jpg"]) == [[test]]
