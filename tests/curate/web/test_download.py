import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from curate.common.sources import RefusalError
from curate.settings import Settings
from curate.web.addresses import is_public
from curate.web.download import Downloader
from curate.web.opt_out import robots_tag_refusal
from tests.support.hosts import Reply, in_turn, redirect

BODY = b"pixels"


def get(url, allowed=(), **limits):
    with closing(Downloader(Settings(allowed_origins=allowed, download=limits))) as downloader:
        return downloader.get(url)


def refusal(url, **options):
    with pytest.raises(RefusalError) as caught:
        get(url, **options)
    return caught.value


def drip(_):
    return Reply(time.sleep(0.05) or b"x" for _ in itertools.count())


def test_a_dripping_body_ends_at_the_deadline_and_is_not_tried_again(host):
    error = refusal(host.put("/a", redirect(host.put("/live", drip))), deadline=0.5)
    assert (error.reason[:9], error.kind) == ("timed out", "passing")
    assert len(host.asked("/live")) == 1


def test_an_endless_body_ends_at_the_cap(host):
    url = host.put("/a", lambda _: Reply(itertools.repeat(b"x" * 65_536)))
    assert refusal(url, max_bytes=1_000_000).reason.startswith("too large")


def test_redirects_are_capped(host):
    assert refusal(host.put("/a", redirect("/a"))).reason.startswith("too many redirects")
    assert len(host.asked("/a")) == 6


def test_robots_txt_keeps_requests_from_being_made_even_after_a_redirect(host):
    host.put("/robots.txt", b"User-agent: *\nAllow: /\nDisallow: /private/\nDisallow: /*.png$")
    hidden = host.put("/private/a.jpg", BODY)
    for url in hidden, host.put("/b.jpg", redirect(hidden)), host.put("/c.png", BODY):
        assert "robots.txt" in refusal(url).reason
    assert not host.asked("/private/a.jpg") + host.asked("/c.png")
    assert get(host.put("/d.jpg", BODY)) == BODY


def test_a_broken_robots_txt_means_not_now(host):
    host.put("/robots.txt", Reply(status=500))
    assert refusal(host.put("/a", BODY), attempts=1).kind == "passing"
    assert not host.asked("/a")


@pytest.mark.parametrize(
    "headers",
    [
        [("X-Robots-Tag", "noml")],
        [("X-Robots-Tag", "NoAI")],
        [("X-Robots-Tag", "nofollow"), ("X-Robots-Tag", "noimageai")],
        [("TDM-Reservation", "1")],
    ],
)
def test_opt_out_headers_are_obeyed(host, headers):
    assert refusal(host.put("/a", Reply(BODY, headers=headers))).kind == "rejected"


@pytest.mark.parametrize(
    ("lines", "directive"),
    [
        (["otherbot: noai"], None),
        (["otherbot: nofollow, noai"], None),
        (["otherbot: noai", "none"], "none"),
        (["curate: noai"], "noai"),
        (["max-image-preview:large, noai"], "noai"),
    ],
)
def test_a_robots_tag_binds_only_whom_it_addresses(lines, directive):
    assert robots_tag_refusal(lines, "curate") == directive


def test_the_first_tdmrep_rule_decides(host):
    rules = [{"location": "/free/", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}]
    host.put("/.well-known/tdmrep.json", rules)
    assert get(host.put("/free/a", BODY)) == BODY
    assert "TDMRep" in refusal(host.put("/b", BODY)).reason


@pytest.mark.parametrize("written", ["/niño 1.jpg", "/ni%C3%B1o%201.jpg"])
def test_urls_are_encoded_once(host, written):
    host.put("/ni%C3%B1o%201.jpg", BODY)
    assert get(host.url + written) == BODY


def test_html_entities_in_a_url_are_undone(host):
    get(host.put("/a", BODY) + "?w=1&amp;h=2&copy=3")
    assert host.asked("/a")[0].query == {"w": "1", "h": "2", "copy": "3"}


def test_a_busy_host_is_asked_again_after_its_pause(host):
    url = host.put("/a", in_turn(Reply(status=429, headers=[("Retry-After", 1)]), BODY))
    assert get(url) == BODY
    first, second = host.asked("/a")
    assert second.time - first.time >= 1


def test_a_missing_image_is_a_lasting_failure(host):
    assert refusal(f"{host.url}/gone").kind == "failed"


def test_a_private_host_is_reached_only_if_it_is_configured(host, new_host):
    other = new_host()
    private = other.put("/a", BODY)
    for url in private, host.put("/hop", redirect(private)):
        assert refusal(url).reason.startswith("private address")
    assert not other.requests
    assert get(private, allowed=[other.url]) == BODY


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "10.1.2.3", "169.254.1.1", "100.64.0.1", "::1", "::ffff:10.0.0.1", "fd00::1"],
)
def test_which_addresses_are_private(address):
    assert not is_public(address)
    assert is_public("93.184.216.34")


def test_a_host_gets_few_downloads_at_once(host):
    lock, open_now, counts = threading.Lock(), [], []

    def slow(_):
        with lock:
            open_now.append(1)
            counts.append(len(open_now))
        time.sleep(0.1)
        open_now.pop()
        return BODY

    url = host.put("/a", slow)
    with (
        closing(Downloader(Settings(download={"per_host": 2}))) as downloader,
        ThreadPoolExecutor(8) as threads,
    ):
        list(threads.map(downloader.get, [url] * 8))
    assert max(counts) == 2
