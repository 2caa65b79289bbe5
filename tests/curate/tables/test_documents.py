import io
import tracemalloc
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from curate.formats import grids
from curate.tables.table import read_table
from data_manifests.errors import CurateError
from tests.support.faces import save


def workbook(*far_cells):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["file", "old"])
    book.active.append(["a.jpg", 1])
    for cell in far_cells:
        book.active[cell] = "note"
    book.save(buffer)
    return buffer.getvalue()


def test_a_far_off_cell_costs_little_memory(tmp_path):
    path = save(tmp_path / "t.xlsx", workbook("XFD2", "XFD2000"))
    tracemalloc.start()
    rows = list(read_table(path, ["file"]).rows())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert rows == [(2, {"file": "a.jpg", "old": "1"})]
    assert peak < 20e6


def test_too_many_cells_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(grids, "MAX_CELLS", 20_000)
    with pytest.raises(CurateError, match="unpacks to over"):
        read_table(save(tmp_path / "t.xlsx", workbook("XFD2", "XFD3")), ["file"])


def test_a_zip_bomb_is_refused_unread(tmp_path):
    path = save(tmp_path / "t.xlsx", workbook())
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 30_000_000)
    with pytest.raises(CurateError, match="unpacks to 30 MB"):
        read_table(path, ["file"])


@pytest.mark.parametrize("in_a_list", [False, True])
def test_a_parquet_file_that_repeats_a_long_text_is_refused(tmp_path, in_a_list):
    texts = pa.DictionaryArray.from_arrays([0] * 10_000, ["x" * 100_000])
    column = pa.ListArray.from_arrays([0, 10_000], texts) if in_a_list else texts
    pq.write_table(pa.table({"url": column}), tmp_path / "t.parquet", store_schema=False)
    with pytest.raises(CurateError, match="unpacks to over"):
        read_table(tmp_path / "t.parquet", ["url"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (workbook()[:-100], "damaged workbook"),
        (b"PAR1 cut short", "damaged Parquet"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "not text, xlsx or Parquet"),
        (b'file,title\na.jpg,"Open\nb.jpg,Shut\n', "line 2.*quote"),
        (b"file,old,male\na.jpg,1,0\nfile,male,old\nb.jpg,1,0\n", "line 3 is a second header"),
    ],
    ids=["xlsx", "parquet", "xls", "quote", "headers"],
)
def test_a_file_that_cannot_be_read_whole_names_the_cause(tmp_path, content, cause):
    with pytest.raises(CurateError, match=cause):
        read_table(save(tmp_path / "table", content), ["file"])
