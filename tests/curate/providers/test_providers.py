from contextlib import closing

import pytest

import curate
from curate.providers import PROVIDERS
from curate.providers.base import ProviderError
from curate.web.transport import Transport
from tests.support.faces import jpeg
from tests.support.hosts import Reply, in_turn
from tests.support.providers import FLICKR_KEY, ROUTES, Hit, offer

PATHS = {name: route(None)[0] for name, route in ROUTES.items()}


def everything(name, query="brows", others=()):
    with closing(Transport("lab@example.org")) as transport:
        provider = PROVIDERS[name](transport, others)
        page = provider.search(query)
        results = page.results
        while page.cursor is not None:
            page = provider.search(query, page.cursor)
            results += page.results
    return results


@pytest.mark.parametrize(
    ("name", "depth"),
    [("openverse", 240), ("commons", 10_000), ("flickr", 4000), ("searxng", 1500)],
)
def test_paging_gives_each_result_once_and_in_order_down_to_the_cap(host, name, depth):
    hits = [Hit(f"{host.url}/{n}.jpg") for n in range(10_100)]
    offer(host, hits)
    assert [result.url for result in everything(name)] == [hit.url for hit in hits[:depth]]


@pytest.mark.parametrize("name", ROUTES)
def test_no_hits_is_no_error(host, name):
    offer(host, [])
    assert everything(name) == []


@pytest.mark.parametrize("name", ["openverse", "commons", "flickr"])
def test_results_carry_their_credit(host, name):
    offer(
        host,
        [
            Hit(
                f"{host.url}/a.jpg",
                "Brows",
                "Studio &amp; Co" if name == "commons" else "Studio & Co",
            )
        ],
    )
    (result,) = everything(name)
    assert (result.title, result.creator, result.licence) == ("Brows", "Studio & Co", "CC-BY-4.0")
    assert result.landing_page
    assert "lab@example.org" in host.requests[0].headers["User-Agent"]


@pytest.mark.parametrize("name", ["openverse", "flickr", "searxng"])
def test_safe_search_is_on(host, name):
    offer(host, [Hit(f"{host.url}/a.jpg", mature=True), Hit(f"{host.url}/b.jpg")])
    assert [result.url for result in everything(name)] == [f"{host.url}/b.jpg"]


@pytest.mark.parametrize("name", ROUTES)
@pytest.mark.parametrize("body", [b"<html>Sign in</html>", {"results": None}])
def test_an_answer_that_is_no_list_of_results_fails_the_command(host, cli, name, body):
    host.put(PATHS[name], body)
    assert f"{name} stopped" in cli.error(
        "crawl", "glasses", "--provider", name, "--allow-unlicensed"
    )


def test_one_providers_failure_does_not_stop_the_other(host, cli):
    offer(host, [Hit(host.put("/a.jpg", jpeg(1)))], ["commons"])
    result = cli("crawl", "glasses", "--limit", 5)
    assert "1 kept" in result.stdout
    assert "Warning: openverse stopped" in result.stderr


def test_a_spent_quota_says_when_to_come_back_and_the_crawl_goes_on_from_there(host, workspace):
    hits = [Hit(f"{host.url}/gone{n}.jpg") for n in range(20)] + [Hit(host.put("/a.jpg", jpeg(1)))]
    path, search = ROUTES["openverse"](lambda _: hits)
    throttled = Reply({"detail": "Request was throttled. Expected available in 7200 seconds."}, 429)
    host.put(path, lambda request: search(request) if request.query["page"] == "1" else throttled)
    plan = curate.plan_crawl(workspace, "glasses", providers=["openverse"], limit=5)
    assert "Try again in 2 h" in curate.crawl(workspace, plan).errors["openverse"]
    host.put(path, search)
    host.requests.clear()
    assert curate.crawl(workspace, plan).kept == 1
    assert [request.query["page"] for request in host.asked(path)] == ["2"]


def test_a_short_retry_after_is_waited_out(host):
    path, search = ROUTES["openverse"](lambda _: [Hit(f"{host.url}/a.jpg")])
    replies = in_turn(Reply(status=503, headers=[("Retry-After", 1)]), None)
    host.put(path, lambda request: replies(request) or search(request))
    assert len(everything("openverse")) == 1
    assert host.requests[1].time - host.requests[0].time >= 1


def test_commons_reports_errors_under_http_200(host):
    host.put(PATHS["commons"], {"error": {"code": "badvalue", "info": "No such thing"}})
    with pytest.raises(ProviderError, match="badvalue"):
        everything("commons")


def test_searxng_without_json_says_how_to_turn_it_on(host):
    host.put(PATHS["searxng"], Reply(b"Forbidden", 403))
    with pytest.raises(ProviderError, match=r"search\.formats"):
        everything("searxng")


def test_a_query_cannot_command_the_provider(host):
    offer(host, [])
    everything("searxng", "!!google :fr brows")
    everything("commons", "insource:/x/")
    assert host.requests[0].query["q"] == "google fr brows"
    assert host.requests[1].query["gsrsearch"] == "filetype:bitmap insource /x/"


def test_a_provider_without_licences_needs_the_flag(host, cli):
    assert "--allow-unlicensed" in cli.error("crawl", "glasses", "--provider", "searxng")
    assert not host.requests


@pytest.mark.parametrize("key", [FLICKR_KEY, "wrongwrongwrong"])
def test_the_key_reaches_neither_output_nor_workspace(host, cli, workspace, monkeypatch, key):
    monkeypatch.setenv("CURATE_FLICKR_KEY", key)
    offer(host, [Hit(host.put("/a.jpg", jpeg(1)))])
    result = cli(
        "crawl", "glasses", "--provider", "flickr", "--limit", 3, status=int(key != FLICKR_KEY)
    )
    stored = b"".join(path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())
    assert key not in result.output
    assert key.encode() not in stored


@pytest.mark.parametrize("name", ROUTES)
def test_results_carry_their_tags_and_description(host, name):
    offer(host, [Hit(f"{host.url}/a.jpg", tags=("park", "toddler"), description="On a swing")])
    (result,) = everything(name)
    assert " ".join(sorted(" ".join(result.tags).split())) == "On a park swing toddler"


@pytest.mark.parametrize(
    "outage",
    [
        {"stat": "fail", "code": 0},
        {"stat": "fail", "code": 201},
        b'{"stat":"fail","message":"Not available.","code":201},',
    ],
)
def test_flickrs_outages_are_waited_out(host, outage):
    path, search = ROUTES["flickr"](lambda _: [Hit(f"{host.url}/a.jpg")])
    replies = in_turn(outage, None)
    host.put(path, lambda request: replies(request) or search(request))
    assert len(everything("flickr")) == 1


def test_openverse_leaves_wikimedia_to_commons_and_else_takes_thumbnails(host):
    row = {"url": "https://upload.wikimedia.org/wikipedia/commons/a/ab/A.jpg", "width": 4000}
    host.put(PATHS["openverse"], {"results": [row], "page_count": 1})
    (result,) = everything("openverse")
    assert result.url.endswith("/commons/thumb/a/ab/A.jpg/1280px-A.jpg")
    everything("openverse", others=["commons"])
    assert [r.query.get("excluded_source") for r in host.requests] == [None, "wikimedia"]


def test_openverses_firewall_is_not_taken_for_a_wrong_address(host):
    host.put(PATHS["openverse"], Reply(b"<title>Just a moment...</title>", 403))
    with pytest.raises(ProviderError, match="firewall"):
        everything("openverse")


def test_a_plan_says_when_it_outruns_openverses_day(workspace):
    assert "200 pages a day" in " ".join(curate.plan_crawl(workspace).notices)
    assert "Openverse" not in " ".join(curate.plan_crawl(workspace, "glasses").notices)


@pytest.mark.parametrize(("has_config", "wanted"), [(True, "ab"), (False, "abe")])
def test_searxng_keeps_only_what_a_safe_search_found_and_no_barred_site(host, has_config, wanted):
    found_by = {
        "https://x.example/a": ["bing images"],
        "https://x.example/b": ["flickr", "bing images"],
        "https://x.example/c": ["flickr"],
        "https://images.pexels.com/d": ["bing images"],
        "https://x.example/e": ["imgur"],
        "https://x.example/f": ["unsplash"],
    }
    rows = [{"img_src": url, "engines": engines} for url, engines in found_by.items()]
    host.put(PATHS["searxng"], in_turn({"results": rows}, {"results": []}))
    if has_config:
        safe = {"bing images": True, "flickr": False, "imgur": False, "unsplash": True}
        host.put("/config", {"engines": [{"name": n, "safesearch": s} for n, s in safe.items()]})
    assert "".join(result.url[-1] for result in everything("searxng")) == wanted
