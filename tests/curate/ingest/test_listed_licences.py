"""The licences that a list of URLs states."""

from pathlib import Path

import pytest

import curate
from curate.tables.cells import write_csv
from tests.support.faces import jpeg, save


@pytest.fixture
def url(host):
    return host.put("/1.jpg", jpeg(1))


def listed(url, licence, column="license"):
    return save(Path("l.csv"), write_csv(["url", column], [[url, licence]]))


@pytest.mark.parametrize(
    ("column", "terms"),
    [
        ("license", "All rights reserved"),
        ("license", "Copyright 2020 Bo"),
        ("license", "not CC BY"),
        ("license_url", "https://example.org/terms"),
    ],
)
def test_terms_that_are_not_open_keep_a_picture_out(workspace, url, column, terms):
    assert curate.add(workspace, listed(url, terms, column)).reasons == {"no open licence": 1}
    assert terms in curate.list_records(workspace)[0].reason
    assert not workspace.stored_originals()


@pytest.mark.parametrize("terms", ["", "?", "NA", "CC BY-NC-ND 4.0"])
def test_a_url_with_an_open_licence_or_none_is_kept(workspace, url, terms):
    assert curate.add(workspace, listed(url, terms)).kept == 1


def test_the_latest_stated_licence_decides(workspace, url):
    assert curate.add(workspace, url).kept == 1
    assert curate.add(workspace, labels=listed(url, "All rights reserved")).kept == 0
    assert curate.add(workspace, url).kept == 0
    assert curate.add(workspace, listed(url, "CC BY 2.0")).kept == 1


def test_the_users_own_permission_holds_and_rebuilds(workspace, url, tmp_path):
    curate.add(workspace, listed(url, "All rights reserved"))
    assert curate.add(workspace, url, licence="By permission").kept == 1
    curate.export(workspace, "mine", private=True)
    assert curate.add(curate.Workspace(tmp_path / "other"), "mine").kept == 1
