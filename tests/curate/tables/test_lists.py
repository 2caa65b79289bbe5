import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from curate.common.sources import Provenance
from curate.tables.cells import write_csv
from curate.tables.labels import read_labels
from curate.tables.lists import read_list
from data_manifests.attributes import Catalogue
from data_manifests.errors import CurateError
from tests.support.faces import save

URL, PAGE = "https://example.org/a.jpg", "https://example.org/page"
DEED = "https://creativecommons.org/licenses/by/2.0/"
CREDIT = Provenance(
    title="Ann", creator="Bo", licence="CC-BY-2.0", licence_url=DEED, landing_page=PAGE
)
OPEN_IMAGES = {
    "ImageID": "000a",
    "Subset": "train",
    "OriginalURL": URL,
    "OriginalLandingURL": PAGE,
    "License": DEED,
    "AuthorProfileURL": "https://example.org/bo",
    "Author": "Bo",
    "Title": "Ann",
    "OriginalSize": 1000,
    "OriginalMD5": "AA==",
    "Thumbnail300KURL": "https://example.org/small.jpg",
    "Rotation": 0.0,
}
FLICKR = {"author": "Bo", "license": "Attribution License", "license_url": DEED}
YFCC = {"unickname": "Bo", "title": "Ann", "licenseurl": DEED, "pageurl": PAGE, "downloadurl": URL}


@pytest.fixture(params=["csv", "parquet"])
def write(request, tmp_path):
    def write(row):
        path = tmp_path / "list"
        if request.param == "csv":
            return save(path, write_csv(list(row), [list(row.values())]))
        pq.write_table(pa.Table.from_pylist([row]), path)
        return path

    return write


@pytest.mark.parametrize(
    "row",
    [OPEN_IMAGES, YFCC, FLICKR | {"photo_title": "Ann", "photo_url": PAGE, "file_url": URL}],
)
def test_public_lists_give_their_credits(write, row):
    table = read_list(write(row), Catalogue())
    assert [(row.name, row.provenance) for row in table.rows] == [(URL, CREDIT)]
    assert table.problems == []


def test_captions_tags_and_labels(write):
    cells = {"URL": URL, "TEXT": "A man", "usertags": "hat,red", "Glasses": True, "status": "ok"}
    table = read_list(write(cells), Catalogue())
    (row,) = table.rows
    assert (row.caption, row.tags, row.claims) == ("A man", ("hat", "red"), {"eyeglasses": True})
    assert table.problems == []


def test_parquet_with_lists_nulls_and_pictures(tmp_path):
    columns = {
        "file": ["a.jpg", "b.jpg", "c.jpg"],
        "url": [URL, None, None],
        "tags": [["x", "y"], None, ["z"]],
        "age": [12.0, float("nan"), 40.0],
        "subject": [7.0, None, 8.0],
        "jpg": [b"\xff\xd8"] * 3,
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet", row_group_size=2)
    rows = read_labels(tmp_path / "t.parquet", Catalogue()).rows
    assert [(r.name, r.url, r.tags, r.is_minor, r.provenance.subject) for r in rows] == [
        ("a.jpg", URL, ("x", "y"), True, "7"),
        ("b.jpg", None, (), None, None),
        ("c.jpg", None, ("z",), False, "8"),
    ]


@pytest.mark.parametrize("top", ["", "# url\n", "URL\n", "# My list\n\n"])
def test_a_url_on_each_line(tmp_path, top):
    urls = [URL, "https://example.org/w_100,h_100/b.jpg"]
    path = save(tmp_path / "urls.txt", (top + "\r\n".join(urls)).encode())
    assert [row.name for row in read_list(path, Catalogue()).rows] == urls


@pytest.mark.parametrize("content", [b"Some notes\n", bytes(range(256)), b"PK\x03\x04", b""])
def test_other_files_are_no_lists(tmp_path, content):
    assert read_list(save(tmp_path / "other", content), Catalogue()) is None


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("list.txt", f"url,old\n{URL},0\n{URL}2,-1\n", "both 0"),
        ("list.csv", f"{URL},1\n", "no header"),
    ],
)
def test_a_faulty_table_is_not_taken_for_something_else(tmp_path, name, text, cause):
    with pytest.raises(CurateError, match=cause):
        read_list(save(tmp_path / name, text.encode()), Catalogue())


@pytest.mark.parametrize("top", ["", "url\n"])
def test_a_comment_may_follow_a_url(tmp_path, top):
    text = f'{top}{URL} # Ann, 2019\n# More\n"{URL}2"\t#note; x\n{URL}#rotate=90  # a, b\n'
    table = read_list(save(tmp_path / "urls.txt", text.encode()), Catalogue())
    assert [row.name for row in table.rows] == [URL, f"{URL}2", f"{URL}#rotate=90"]
    assert table.problems == []
