import re
import shlex
from pathlib import Path

import pytest
import typer.main

from curate.cli import app
from docs import reference

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/*.md"))]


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
