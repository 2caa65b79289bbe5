import pytest

from curate.tables.positions import COLUMNS, read_positions
from data_manifests.errors import CurateError
from tests.support.faces import save


def read(tmp_path, *rows):
    text = "\n".join([";".join(["File name", *COLUMNS]), *rows])
    photos = [tmp_path / "in/a.jpg", tmp_path / "in/b.jpg"]
    found = read_positions(save(tmp_path / "eyes.csv", text.encode()), photos)
    return {photo.name: pupils for photo, pupils in found.items()}


def test_foreign_paths_decimal_commas_and_unknowns(tmp_path):
    rows = "C:\\study\\in\\a.jpg;10,5;20;50;21", "b.jpg;NaN;NaN;NaN;NaN"
    assert read(tmp_path, *rows) == {"a.jpg": ((10.5, 20), (50, 21))}


@pytest.mark.parametrize("number", ["1,200", "1.200"])
def test_what_may_be_thousands_is_refused(tmp_path, number):
    with pytest.raises(CurateError, match=r"line 2.*two things"):
        read(tmp_path, f"a.jpg;500;{number};800;{number}")
