import sys

import pytest

from curate.providers import PROVIDERS
from tests.support.faces import jpeg

MUSEUM = """
from curate.providers import Page, Provider, Result

class Museum(Provider):
    name = "city-museum"

    def fetch_page(self, query, cursor):
        rows = self.ask("/works", {"q": query}).document
        return Page([Result(url=row["image"], licence=row["rights"]) for row in rows], None)
"""


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    about = tmp_path / "site/city_museum-1.0.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Name: city-museum\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(
        "[curate.providers]\ncity-museum = city_museum:Museum\nbroken = no_such_module:X\n"
        "plain = json:loads\nmisnamed = city_museum:Museum\ncommons = city_museum:Museum\n"
    )
    (about.parent / "city_museum.py").write_text(MUSEUM)
    monkeypatch.syspath_prepend(about.parent)
    yield
    sys.modules.pop("city_museum", None)


def test_a_plug_in_is_crawled_under_the_same_licence_rule(host, cli, monkeypatch):
    monkeypatch.setenv("CURATE_CITY_MUSEUM_URL", host.url)
    rights = {1: "https://creativecommons.org/licenses/by/4.0/", 2: "All rights reserved"}
    rows = [{"image": host.put(f"/{n}.jpg", jpeg(n)), "rights": rights[n]} for n in rights]
    host.put("/works", rows)
    result = cli.json("crawl", "glasses", "--provider", "city-museum", "--limit", 5)
    assert (result["by_provider"], result["reasons"]) == (
        {"city-museum": 1},
        {"no open licence": 1},
    )


@pytest.mark.parametrize(
    ("name", "cause"), [("broken", "no_such_module"), ("plain", "subclass"), ("misnamed", "`name`")]
)
def test_a_faulty_plug_in_is_explained(cli, name, cause):
    assert cause in cli.error("crawl", "glasses", "--provider", name, "--dry-run")


def test_a_plug_in_cannot_replace_a_built_in_provider():
    assert PROVIDERS["commons"].__name__ == "Commons"
    assert list(PROVIDERS).count("commons") == 1
