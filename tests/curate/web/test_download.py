import itertools
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress

import pytest

from curate.common.sources import RefusalError
from curate.settings import Settings
from curate.web import download
from curate.web.addresses import Origin, check_origin, is_public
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
    url = host.put("/a", redirect(host.put("/live", drip)))
    for deadline in 0.5, 5, 50:  # A slow machine takes longer to get as far as the body.
        error = refusal(url, deadline=deadline)
        if host.asked("/live"):
            break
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
    in_pairs = threading.Barrier(2, timeout=60)

    def slow(_):
        with lock:
            open_now.append(1)
            counts.append(len(open_now))
        in_pairs.wait()
        time.sleep(0.1)  # Time for a third to come, if it could.
        open_now.pop()
        return BODY

    url = host.put("/a", slow)
    with (
        closing(Downloader(Settings(download={"per_host": 2}))) as downloader,
        ThreadPoolExecutor(8) as threads,
    ):
        list(threads.map(downloader.get, [url] * 8))
    assert max(counts) == 2


def test_a_host_that_keeps_refusing_is_left_alone(host, monkeypatch):
    monkeypatch.setattr(download, "_MOST_REFUSALS", 2)
    url = host.put("/a", Reply(status=429))
    with closing(Downloader(Settings())) as downloader:
        for _ in range(20):
            with suppress(RefusalError):
                downloader.get(url)
        assert list(downloader.left_alone()) == [host.url]
    assert len(host.asked("/a")) == 2


def test_a_throttle_on_wikimedias_originals_does_not_stop_its_thumbnails(host):
    later = Reply(status=429, headers=[("Retry-After", 600)])
    original = host.put("/wikipedia/commons/a/ab/A.jpg", later)
    thumbnail = host.put("/wikipedia/commons/thumb/a/ab/B.jpg/960px-B.jpg", BODY)
    with closing(Downloader(Settings())) as downloader:
        with pytest.raises(RefusalError, match="asks to wait"):
            downloader.get(original)
        assert downloader.get(thumbnail) == BODY


@pytest.mark.parametrize("name", ["curate", "periocular-curate", "Periocular-Curate"])
def test_robots_txt_binds_under_either_of_our_names(host, name):
    rules = f"User-agent: curate\nDisallow: /a\n\nUser-agent: {name}\nDisallow: /b\n"
    host.put("/robots.txt", f"User-agent: *\nDisallow: /\n\n{rules}".encode())
    assert [refusal(host.put(path, BODY)).kind for path in ("/a", "/b")] == ["rejected"] * 2
    assert get(host.put("/c", BODY)) == BODY


def test_a_server_error_on_the_tdmrep_file_reserves_nothing(host):
    host.put("/.well-known/tdmrep.json", Reply(status=500))
    assert get(host.put("/a", BODY), attempts=1) == BODY


@pytest.fixture
def resolver(monkeypatch):
    """Stands in for DNS: only the names put in it, and the loopback address, resolve."""
    names, real = {}, socket.getaddrinfo

    def look_up(name, port, *arguments, **options):
        if name == "127.0.0.1":
            return real(name, port, *arguments, **options)
        if name not in names:
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (names[name], port))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return names


def test_behind_a_proxy_a_name_need_not_resolve_here(host, resolver, monkeypatch):
    host.put("/a", BODY)
    monkeypatch.setenv("http_proxy", host.url)
    monkeypatch.setenv("no_proxy", "")
    assert get("http://pictures.example/a") == BODY
    assert host.requests[-1].target == "http://pictures.example/a"


@pytest.mark.parametrize(
    ("url", "address", "by_proxy", "is_allowed"),
    [
        ("https://a.example", "198.18.0.7", False, True),
        ("https://a.example", "100.64.0.7", False, True),
        ("http://a.example", "198.18.0.7", True, True),
        ("http://a.example", "100.64.0.7", False, False),
        ("https://100.64.0.7", "100.64.0.7", True, False),
        ("https://a.example", "10.0.0.7", True, False),
        ("https://a.example", None, False, False),
        ("https://intranet", None, True, False),
        ("https://printer.local", None, True, False),
    ],
)
def test_stand_in_addresses_pass_and_private_ones_do_not(
    resolver, url, address, by_proxy, is_allowed
):
    origin = Origin.of(url)
    resolver.update({origin.host: address} if address else {})
    with nullcontext() if is_allowed else pytest.raises(RefusalError):
        check_origin(origin, by_proxy)
