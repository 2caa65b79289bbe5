from contextlib import closing

import pytest

import curate
from curate.providers.base import ProviderError
from curate.providers.commons import Commons
from curate.web.transport import Transport
from tests.support.faces import jpeg
from tests.support.hosts import Reply
from tests.support.providers import offer

FILES = "https://upload.wikimedia.org/wikipedia/commons"


def serve_file(host, url=f"{FILES}/a/ab/A.jpg", width=900, thumburl=None, **metadata):
    """As the API does, a file no wider than the thumbnail asked for is its own thumbnail."""
    values = {key: {"value": text} for key, text in ({"License": "cc0"} | metadata).items()}
    info = {"url": url, "width": width, "thumburl": thumburl or url, "extmetadata": values}
    host.put("/w/api.php", {"query": {"pages": [{"title": "File:A.jpg", "imageinfo": [info]}]}})


def search(contact="lab@example.org"):
    with closing(Transport(contact)) as transport:
        return Commons(transport).search("brows").results


@pytest.mark.parametrize(("width", "taken"), [(1280, 960), (961, 960), (960, 500), (400, 330)])
def test_a_small_file_is_fetched_as_its_widest_thumbnail(host, width, taken):
    serve_file(host, f"{FILES}/a/ab/A.jpg?utm_content=original", width)
    assert search()[0].url == f"{FILES}/thumb/a/ab/A.jpg/{taken}px-A.jpg"


def test_a_file_too_small_for_a_thumbnail_is_left(host):
    serve_file(host, width=200)
    assert search() == []


def test_a_credit_is_what_a_browser_shows(host):
    artist = (
        "<style>.fn{color:red}</style><div>Unknown author"
        '<span style="display: none;">Unknown <span>author</span><br>!</span></div><p>of Paris</p>'
    )
    serve_file(host, Artist=artist)
    assert search()[0].creator == "Unknown author of Paris"


def test_the_licensors_credit_line_is_recorded_and_the_artist_can_still_be_forgotten(
    host, workspace
):
    serve_file(
        host, host.put("/a.jpg", jpeg(1)), Artist="Ann", Attribution="Archive 7 / <i>Ann</i>"
    )
    plan = curate.plan_crawl(workspace, "glasses", providers=["commons"], limit=2)
    curate.crawl(workspace, plan)
    assert [record.creator for record in curate.list_records(workspace)] == ["Archive 7 / Ann"]
    curate.forget(workspace, creators="Ann")
    assert curate.crawl(workspace, plan).sources == 0


@pytest.mark.parametrize(
    ("metadata", "terms"),
    [
        ({"License": "", "LicenseShortName": "No restrictions"}, "No restrictions"),
        ({"DeletionReason": "Not own work"}, "nominated for deletion"),
        ({"NonFree": "true"}, "non-free"),
    ],
)
def test_terms_that_are_not_open_are_named(host, workspace, metadata, terms):
    serve_file(host, f"{host.url}/a.jpg", **metadata)
    curate.crawl(workspace, curate.plan_crawl(workspace, "glasses", providers=["commons"], limit=2))
    assert (
        curate.list_records(workspace)[0].reason == f"no open licence: the provider says {terms!r}"
    )


@pytest.mark.parametrize(("contact", "a_minute"), [("", 10), ("Ann", 10), ("a@example.org", 200)])
def test_the_pace_and_the_notice_follow_the_contact(host, workspace, configure, contact, a_minute):
    configure(f'contact = "{contact}"')
    with closing(Transport(contact)) as transport:
        assert 0.8 * a_minute < 60 / Commons(transport).interval < a_minute
    notices = " ".join(curate.plan_crawl(workspace, "glasses").notices)
    assert ("`contact`" in notices) == (a_minute == 10)


def test_a_429_without_a_contact_names_that_cause(host):
    host.put("/w/api.php", Reply(status=429, headers=[("Retry-After", 600)]))
    with pytest.raises(ProviderError, match="`contact`"):
        search(contact="")


def test_operators_go_to_commons_alone_and_do_not_hide_the_attribute(host, cli):
    offer(host, [])
    query = 'thick eyebrows incategory:"Men: bearded" -haswbstatement:P180=Q5 filew:>1280'
    assert cli.json("crawl", query, "--limit", 2)["yields"][0]["claims"] == {"thick_eyebrows": True}
    assert [request.query["gsrsearch"] for request in host.requests] == [f"filetype:bitmap {query}"]
