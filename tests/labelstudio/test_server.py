import sys
from pathlib import Path

import pytest

from data_manifests.errors import CurateError
from labelstudio.server import Server, base_python, python_in


@pytest.mark.parametrize(
    "file", ["notes.txt", "login.json", "address", "media/upload/1/a-face.jpg"]
)
def test_a_folder_of_the_users_own_is_never_written_into(tmp_path, file):
    folder = tmp_path / "label-studio"
    (folder / file).parent.mkdir(parents=True)
    (folder / file).write_text("{}")
    before, server = sorted(folder.rglob("*")), Server(folder)
    with pytest.raises(CurateError, match="not made by curate"), server.running():
        pass
    server.delete_uploads("face.jpg")
    assert server.url() is None
    assert (sorted(folder.rglob("*")), (folder / file).read_text()) == (before, "{}")


def test_a_save_that_was_cut_short_spoils_no_other(tmp_path):
    (tmp_path / "saves.jsonl").write_text('\n{"id": 1}\n{"id": 2, "res\n{"id": 3}')
    assert Server(tmp_path).saves() == [{"id": 1}, {"id": 3}]


def test_the_server_gets_a_python_that_it_supports():
    assert (base_python((3, 13)), base_python((3, 14))) == (sys.executable, "3.13")
    assert python_in(Path("env"), "win32") == Path("env/Scripts/python.exe")
