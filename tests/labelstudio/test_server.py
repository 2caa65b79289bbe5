import subprocess
import sys
from pathlib import Path

import pytest

from data_manifests.errors import CurateError
from labelstudio import launcher, server
from labelstudio.server import Server, base_python, python_in


@pytest.mark.parametrize(
    "file", ["notes.txt", "login.json", "address", "media/upload/1/a-face.jpg"]
)
def test_a_folder_of_the_users_own_is_never_written_into(tmp_path, file):
    folder = tmp_path / "label-studio"
    (folder / file).parent.mkdir(parents=True)
    (folder / file).write_text("{}")
    before, theirs = sorted(folder.rglob("*")), Server(folder)
    with pytest.raises(CurateError, match="not made by curate"), theirs.running():
        pass
    theirs.delete_uploads("face.jpg")
    assert theirs.url() is None
    assert (sorted(folder.rglob("*")), (folder / file).read_text()) == (before, "{}")


def test_a_save_that_was_cut_short_spoils_no_other(tmp_path):
    (tmp_path / "saves.jsonl").write_text('\n{"id": 1}\n{"id": 2, "res\n{"id": 3}')
    assert Server(tmp_path).saves() == [{"id": 1}, {"id": 3}]


def test_the_launcher_leaves_standard_input_free_and_ends_with_its_parent():
    script = (
        f"import runpy, sys, time; runpy.run_path({launcher.__file__!r})['_end_with_parent']()\n"
        "print(repr(sys.stdin.read()), flush=True); time.sleep(600)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as process:
        assert process.stdout.readline() == "''\n"
        assert process.poll() is None
        process.stdin.close()
        assert process.wait(120) == 0


def test_a_server_that_hangs_is_given_up_on_and_killed(tmp_path, monkeypatch):
    stubborn = tmp_path / "stubborn.py"
    stubborn.write_text("import signal, time; signal.signal(15, signal.SIG_IGN); time.sleep(6000)")
    monkeypatch.setattr(launcher, "__file__", str(stubborn))
    monkeypatch.setattr(server, "python_in", lambda _: sys.executable)
    monkeypatch.setattr(server, "_START_SECONDS", 0.5)
    monkeypatch.setattr(server, "_STOP_SECONDS", 0.1)
    with pytest.raises(CurateError, match="could not make its database"):
        server._make_empty_database(tmp_path)


def test_the_server_gets_a_python_that_it_supports():
    assert (base_python((3, 13)), base_python((3, 14))) == (sys.executable, "3.13")
    assert python_in(Path("env"), "win32") == Path("env/Scripts/python.exe")
