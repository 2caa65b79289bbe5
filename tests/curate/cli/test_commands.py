import json
import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

import curate
from curate.cli import app
from curate.settings import Settings, load_settings, settings_template
from tests.support.database import sql
from tests.support.faces import jpeg, save


def test_help_lists_every_command_under_a_stage_with_its_whole_sentence(cli):
    shown = " ".join(cli("--help").stdout.split())
    for name, command in typer.main.get_command(app).commands.items():
        sentence = " ".join(command.help.split()).partition(". ")[0]
        assert f"{name} {sentence}" in shown
    assert "Build a corpus: crawl" in shown


def test_any_name_is_printed_to_a_stream_of_any_encoding(workspace, tmp_path):
    curate.add(workspace, save(tmp_path / "Łukasz.jpg", jpeg(1)))
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    listed = subprocess.check_output([sys.executable, "-m", "curate", "list"], env=environment)
    assert "Łukasz.jpg" in listed.decode()


def test_help_loads_no_heavy_library():
    script = (
        "import sys, curate.cli; print(sorted({'numpy', 'pydantic', 'cv2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_common_options_go_before_or_after_the_command(cli, tmp_path, monkeypatch):
    cli("--workspace", "here", "add", save(tmp_path / "a.jpg", jpeg(1)))
    assert json.loads(cli("--json", "status", "-w", "here").stdout)["kept"] == 1
    monkeypatch.setenv("CURATE_WORKSPACE", "here")
    assert cli.json("status")["kept"] == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_workspace_is_its_owners_alone(cli, workspace):
    cli("add", save(Path("a.jpg"), jpeg(1)))
    assert stat.S_IMODE(workspace.root.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    "command",
    [
        "train-attributes",
        "audit",
        "report",
        "export",
        "review pull",
        "review push old",
        "add nowhere",
        "identify .",
        "label 123456 old yes",
        "forget 123456 --yes",
        "evaluate nowhere.csv",
        "crawl",
        "filter --dry-run",
        "dedup",
        "remeasure",
        "undo",
        "keep 123456",
        "gallery remove s01",
        "gallery readmit s01",
        "review restore",
    ],
)
def test_a_command_that_cannot_work_says_why_and_makes_no_workspace(cli, workspace, command):
    assert re.fullmatch(r"Error: .+\.\n", cli.error(*command.split()))
    assert not workspace.root.exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_a_file_name_cannot_control_the_terminal(cli, tmp_path):
    cli("add", save(tmp_path / "\x1b[2J\udcff.jpg", jpeg(1)).parent)
    assert r"\x1b[2J\xff.jpg" in cli("list").stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[quality]\nmax_yow = 3", "max_yow"),
        ("max = ", "TOML"),
        ('disabled_attributes = ["x"]', "no attribute"),
    ],
)
def test_a_wrong_setting_is_named(cli, configure, text, cause):
    configure(text)
    assert cause in cli.error("status")


def test_the_settings_template_holds_the_defaults(tmp_path):
    uncommented = re.sub(r"^# (?=\[|\w+ = )", "", settings_template(), flags=re.M)
    loaded = load_settings(save(tmp_path / "curate.toml", uncommented.encode()))
    assert loaded.model_copy(update={"attributes": {}}) == Settings()


def test_a_newer_or_damaged_workspace_is_refused(cli, workspace):
    with workspace.writing():
        sql(workspace, "PRAGMA user_version = 99")
    assert "newer" in cli.error("status")
    workspace.close()
    save(Path("broken/corpus.sqlite"), b"junk" * 999)
    assert "backup" in cli.error("status", "-w", "broken")
