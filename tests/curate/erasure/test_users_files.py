"""curate deletes or replaces only what it made."""

import subprocess
import sys
from pathlib import Path

import pytest

import curate
from tests.support.faces import jpeg, save, subject_folders

MINE = (
    "originals/notes/todo.txt",
    "originals/ab/abcdef",
    "models/mine.npz.partial",
    "models/gallery.npz",
    "runs/pilot/protocol.csv",
    "runs/pilot/results.json",
    "report.html",
    "corpus.sqlite.bak",
)


def contents(paths):
    return {path: Path(path).read_bytes() for path in paths}


def test_forget_spares_the_users_files_in_a_folder_that_is_the_workspace(cli):
    photos = list(subject_folders(Path("originals"), (1, 2), (1, 2)).glob("*/*"))
    before = contents([*photos, *(save(Path(name), b"path,subject\nmine") for name in MINE)])
    assert cli.json("-w", ".", "add", "originals")["kept"] == 4
    assert cli.json("-w", ".", "add", ".")["sources"] == 4
    assert len(cli.json("-w", ".", "forget", photos[0], "--yes")["sources"]) == 1
    assert contents(before) == before
    assert len(curate.Workspace(".").stored_originals()) == 3


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("report.html", "report"),
        ("models/attributes.md", "train-attributes"),
        ("models/attributes.npz", "train-attributes"),
        ("models/matcher.npz", "train-matcher people"),
        ("models/gallery.npz", "enroll people"),
    ],
)
def test_a_file_of_the_users_is_not_overwritten(trained, cli, name, command):
    subject_folders(Path("people"), (21, 22), (1, 2))
    mine = trained.root / name
    mine.unlink(missing_ok=True)
    save(mine, b"mine")
    assert "not made by curate" in cli.error(*command.split())
    assert mine.read_bytes() == b"mine"


def test_export_fills_the_current_folder_in_place_and_refuses_one_in_use(trained, monkeypatch):
    Path("out").mkdir()
    monkeypatch.chdir("out")
    inode = Path().stat().st_ino
    curate.export(trained, ".")
    assert (trained.root.parent / "out").stat().st_ino == inode
    assert Path("manifest.csv").exists()
    mine = save(Path("../mine/.notes"), b"mine")
    with pytest.raises(curate.CurateError, match="not empty"):
        curate.export(trained, mine.parent)
    assert list(mine.parent.iterdir()) == [mine]


KILLED_EXPORT = """
import os, curate
def die(stage, done, total):
    if stage == "Exporting" and done > 20:
        os.kill(os.getpid(), 9)
curate.export(curate.Workspace(progress=die), "elsewhere/release")
"""


def test_forget_removes_what_a_killed_export_left(trained):
    assert subprocess.run([sys.executable, "-c", KILLED_EXPORT]).returncode in (-9, 9)
    assert list(Path("elsewhere").rglob("*.jpg"))
    mine = save(Path("elsewhere/release/mine.txt"), b"mine")
    curate.forget(trained, [curate.list_records(trained)[0].id])
    assert [path for path in Path("elsewhere").rglob("*") if path.is_file()] == [mine]


def test_forget_lists_what_a_killed_export_of_the_first_version_left(trained):
    left = save(Path("tmpa1b2.partial/release/train/a.jpg"), jpeg(1))
    (sentence,) = curate.forget(trained, [curate.list_records(trained)[0].id]).left_behind
    assert "tmpa1b2.partial" in sentence
    assert left.exists()


@pytest.mark.parametrize(
    ("name", "other"), [("007", "7"), ("S101", "s101"), ("12", "12.0"), ("José K", "jose_k")]
)
def test_forget_names_a_subject_that_may_be_the_same(cli, name, other):
    subject_folders(Path("p"), (1, 2, 3), [1])
    rows = f"file,subject\np/s01/1.jpg,{name}\np/s02/1.jpg,{other}\np/s03/1.jpg,70"
    cli("add", "p", "--labels", save(Path("t.csv"), rows.encode()))
    assert repr(other) in cli("forget", "--subject", name, "--dry-run").stdout
    erased = cli.json("forget", "--subject", name, "--yes")
    assert (len(erased["sources"]), erased["similar_subjects"]) == (1, [other])
    assert "Did you mean '70'" in cli.error("forget", "--subject", "070", "--yes")


def test_forget_names_a_creator_who_may_be_the_same(cli):
    curly = "Bo O\N{RIGHT SINGLE QUOTATION MARK}Neil"
    for n, creator in enumerate(["Bo O'Neil", curly, "bo  o'neil"], 1):
        cli("add", save(Path(f"{n}.jpg"), jpeg(n)), "--creator", creator)
    erased = cli.json("forget", "--creator", "Bo O'Neil", "--yes")
    assert (len(erased["sources"]), erased["similar_creators"]) == (2, [curly])
