import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import typer.main

import curate
from curate.cli import app
from curate.tables.cells import write_csv
from data_manifests.demo_labels import demo_labels
from docs import reference
from tests.support.faces import jpeg, save, subject_folders

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/*.md"))]


def test_the_python_examples_run(capsys):
    subjects, photos = range(1, 17), (1, 4, 9)
    subject_folders(Path("photos"), subjects, photos)
    rows = [
        (f"photos/s{s:02}/{p}.jpg", "test" if s in (2, 9, 13, 16) else "train", glasses)
        for s in subjects
        for p in photos
        for glasses in [demo_labels(s, p)["eyeglasses"]]
    ]
    save(Path("labels.csv"), write_csv(("file", "split", "eyeglasses"), rows))
    subject_folders(Path("training"), range(21, 31), (1, 3))
    subject_folders(Path("enrolled"), (33, 34, 35), (1, 3))
    save(Path("probe.jpg"), jpeg(34, 2))
    features = np.random.default_rng(0).normal(size=(60, 8))
    names = {"features": features, "labels": features[:, 0] > 0, "people": np.arange(60) // 2}
    names["new_features"] = 3 * np.eye(8)[:1]
    for example in re.findall(
        r"```python\n(.*?)```", (PROJECT / "docs/python.md").read_text("utf-8"), re.S
    ):
        exec(example, names)
    assert "balanced_accuracy" in capsys.readouterr().out
    assert names["found"].candidates[0].subject == "s34"
    assert names["auc"] > 0.8
    assert names["model"].predict(names["new_features"]).all()


def test_every_public_function_gives_its_parameters_and_an_example():
    names = set(curate.__all__) - {"CurateError"}
    docs = {name: getattr(curate, name).__doc__ for name in sorted(names)}
    assert [name for name, doc in docs.items() if "Parameters" not in doc or ">>>" not in doc] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", reference.PAGES)
def test_the_reference_is_up_to_date(page):
    written = (PROJECT / "docs" / page).read_text("utf-8")
    assert written == reference.render(page), "Run `make docs`."


def test_every_command_in_the_guides_exists_with_its_options():
    text = "".join(page.read_text("utf-8") for page in PAGES if page.name != "CHANGELOG.md")
    blocks = "".join(re.findall(r"```(?:sh|console)\n(.*?)```", text, re.S))
    lines = re.findall(r"^(?:\$ )?curate (.+)", blocks, re.M) + re.findall("`curate (.+?)`", text)
    assert lines
    root = typer.main.get_command(app)
    for line in lines:
        command, words = root, shlex.split(line, comments=True)
        while hasattr(command, "commands") and words and words[0] != "--help":
            command = command.commands[words.pop(0)]
        known = {"--help", *(name for parameter in command.params for name in parameter.opts)}
        assert {word for word in words if word.startswith("--")} <= known, line
