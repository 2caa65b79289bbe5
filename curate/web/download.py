"""Downloading images within the limits and opt-outs of their hosts."""

import html
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urljoin

from protego import Protego
from requests import Response
from requests.utils import requote_uri

from curate.common.sources import RefusalError
from curate.common.urls import WikimediaFile
from curate.settings import Settings
from curate.web import opt_out
from curate.web.addresses import Origin, check_address, check_origin, configured_origins
from curate.web.retry import LONGEST_WAIT, TransientError, retrying
from curate.web.rotation import turned
from curate.web.transport import (
    ROBOT_NAME,
    DeadlineError,
    NetworkError,
    TooLargeError,
    Transport,
    goes_by_proxy,
    read_body,
    retry_after,
)

DOWNLOADS_AT_ONCE = 24
_POLICY_BYTES, _POLICY_SECONDS = 512_000, 24 * 3600
# A host that answers 429 this many times running, with pauses between, is left alone for an hour.
# Flickr's blocks last that long, and each further request prolongs them.
_MOST_REFUSALS, _BLOCK_SECONDS = 4, 3600
_REDIRECTS = (301, 302, 303, 307, 308)
# Wikimedia's robot policy, counted over all its hosts.
_WIKIMEDIA, _WIKIMEDIA_AT_ONCE, _WIKIMEDIA_BYTES_A_SECOND = "wikimedia.org", 2, 25e6 / 8


class _BusyError(RefusalError, TransientError):
    def __init__(self, reason: str, status: int = 0) -> None:
        super().__init__(reason, "passing")
        self.status = status


@dataclass
class _Host:
    """How many requests a host may get at once, and when it may get the next."""

    slots: threading.Semaphore
    bytes_a_second: float = float("inf")
    resume_at: float = 0
    refusals: int = 0
    refused_at: float = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def pause(self, seconds: float) -> None:
        self.resume_at = max(self.resume_at, time.monotonic() + seconds)

    def heed(self, response: Response, started: float) -> None:
        """Slow down and raise if the host is busy. `started` is when the request was sent."""
        status, wait = response.status_code, retry_after(response.headers) or 0
        if status == 429:
            # Requests that were under way together count as one refusal.
            if started >= self.refused_at:
                self.refusals, self.refused_at = self.refusals + 1, time.monotonic()
            gives_up = self.refusals >= _MOST_REFUSALS
            wait = max(wait, _BLOCK_SECONDS) if gives_up else wait or 2 ** (self.refusals - 1)
        elif status != 408 and status < 500:
            self.refusals = 0
            return
        self.pause(wait)
        raise _BusyError(f"HTTP {status}: the host is busy or broken", status)


@dataclass
class _Site:
    """What an origin allows: nothing if its rules could not be read, and then `closed` says why."""

    robots: Protego = field(default_factory=lambda: Protego.parse(""))
    tdm_rules: opt_out.TdmRules = field(default_factory=list)
    closed: str | None = None
    expires_at: float = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


class Downloader:
    """Safe to use from many threads, which share its limits for each host."""

    def __init__(self, settings: Settings) -> None:
        self._limits = settings.download
        self._allowed = configured_origins(settings.allowed_origins)
        self._transport = Transport(settings.contact)
        self._hosts: dict[str, _Host] = {}
        self._wikimedia_slots = threading.Semaphore(_WIKIMEDIA_AT_ONCE)
        self._sites: dict[Origin, _Site] = {}

    def get(self, url: str) -> bytes:
        """The body at `url`, or a `RefusalError` that says why not."""
        # Only complete entities: "&copy=1" is a parameter.
        url = re.sub(r"&(amp|#38|#x26);", lambda entity: html.unescape(entity[0]), url.strip())
        url, _, fragment = url.partition("#")
        return turned(self._fetch(url, self._read_image, polite=True), fragment)

    def left_alone(self) -> dict[str, float]:
        """The hosts that get no more requests for now, with the seconds that this will last."""
        waits = {
            name: host.resume_at - time.monotonic() for name, host in self._hosts.copy().items()
        }
        return {name: wait for name, wait in waits.items() if wait > LONGEST_WAIT}

    def close(self) -> None:
        self._transport.close()

    def _fetch(self, url: str, read: Callable[[Response], bytes], polite: bool) -> bytes:
        """With `polite`, the site's robots.txt and TDMRep file are consulted first."""
        attempt = partial(self._follow, url, read, polite)
        return retrying(attempt, self._limits.attempts, self._transport.closed)

    def _follow(self, url: str, read: Callable[[Response], bytes], polite: bool) -> bytes:
        """Every hop is checked as the first is, and all share one deadline."""
        remaining = self._limits.deadline
        for _ in range(1 + (self._limits.max_redirects if polite else 5)):
            origin = Origin.of(url)
            if origin[1:] not in self._allowed:
                check_origin(origin, goes_by_proxy(url))
            delay = self._ask_permission(origin, url) if polite else 0
            with self._turn(origin, url, delay) as host:
                started = time.monotonic()
                with self._request(origin, url, remaining) as response:
                    if response.status_code in _REDIRECTS and "Location" in response.headers:
                        url = _redirect_target(url, response)
                        remaining -= time.monotonic() - started
                        continue
                    host.heed(response, started)
                    body = read(response)
                due = started + len(body) * _WIKIMEDIA_AT_ONCE / host.bytes_a_second
                self._transport.closed.wait(due - time.monotonic())
                return body
        raise RefusalError("too many redirects: it never arrives")

    @contextmanager
    def _turn(self, origin: Origin, url: str, delay: float) -> Iterator[_Host]:
        """Wait until the host may get another request."""
        if f".{origin.host}".endswith(f".{_WIKIMEDIA}"):
            name, new = _WIKIMEDIA, _Host(self._wikimedia_slots, _WIKIMEDIA_BYTES_A_SECOND)
        else:
            name, new = str(origin), _Host(threading.Semaphore(self._limits.per_host))
        # Wikimedia throttles originals while thumbnails still flow, so they pause apart.
        if (file := WikimediaFile.at(url)) and not file.is_thumbnail:
            name += " (original files)"
        host = self._hosts.setdefault(name, new)
        with host.slots:
            with host.lock:
                while (wait := host.resume_at - time.monotonic()) > 0:
                    if wait > LONGEST_WAIT or self._transport.closed.wait(wait):
                        raise RefusalError(f"busy: {origin} asks to wait {wait:.0f} s", "passing")
                host.pause(delay)
            yield host

    @contextmanager
    def _request(self, origin: Origin, url: str, deadline: float) -> Iterator[Response]:
        def check_peer(address: str) -> None:
            if origin[1:] not in self._allowed:
                check_address(origin, address)

        try:
            with self._transport.get(url, deadline, check_peer=check_peer) as response:
                yield response
        except DeadlineError:
            reason = f"timed out: it took longer than the deadline of {self._limits.deadline:g} s"
            raise RefusalError(reason, "passing") from None
        except TooLargeError:
            raise RefusalError(f"too large: over {self._limits.max_bytes:,} bytes") from None
        except NetworkError as error:
            raise _BusyError(f"unreachable: {error}") from None

    def _read_image(self, response: Response) -> bytes:
        if response.status_code != 200:
            raise RefusalError(f"HTTP {response.status_code}: the host does not serve it")
        tags = response.raw.headers.getlist("X-Robots-Tag")
        if directive := opt_out.robots_tag_refusal(tags, ROBOT_NAME):
            raise RefusalError(f"opted out: X-Robots-Tag says {directive}", "rejected")
        if response.headers.get("tdm-reservation", "").strip() == "1":
            raise RefusalError("opted out: its TDM-Reservation header reserves it", "rejected")
        return read_body(response, self._limits.max_bytes)

    def _ask_permission(self, origin: Origin, url: str) -> float:
        """Refuse what the site forbids. Returns the seconds that it wants between requests."""
        site = self._sites.get(origin) or self._sites.setdefault(origin, _Site())
        with site.lock:
            if time.monotonic() >= site.expires_at:
                self._read_policies(origin, site)
        if site.closed:
            raise RefusalError(site.closed, "passing")
        if not site.robots.can_fetch(requote_uri(url), ROBOT_NAME):
            raise RefusalError("opted out: robots.txt disallows it", "rejected")
        if opt_out.is_reserved(site.tdm_rules, url):
            raise RefusalError("opted out: the site's TDMRep file reserves it", "rejected")
        return site.robots.crawl_delay(ROBOT_NAME) or 0

    def _read_policies(self, origin: Origin, site: _Site) -> None:
        def read(response: Response) -> bytes:
            found = 200 <= response.status_code < 300
            return read_body(response, _POLICY_BYTES, cut=True) if found else b""

        def fetch(path: str) -> bytes:
            return self._fetch(f"{origin}/{path}", read, polite=False)

        name = "robots.txt"
        try:
            text = fetch(name).decode("utf-8-sig", "replace")
            site.robots = Protego.parse(opt_out.under_one_name(text, ROBOT_NAME))
            name = ".well-known/tdmrep.json"
            try:
                site.tdm_rules = opt_out.parse_tdm_rules(fetch(name))
            except _BusyError as error:
                if error.status < 500:  # To TDMRep, a server error means "not implemented".
                    raise
            site.closed, lifetime = None, _POLICY_SECONDS
        except RefusalError as error:
            site.closed = f"unreachable: its {name} could not be read ({error.reason})"
            lifetime = 5 * LONGEST_WAIT
        site.expires_at = time.monotonic() + lifetime


def _redirect_target(url: str, response: Response) -> str:
    # Header bytes are read as Latin-1, but hosts send UTF-8.
    location = response.headers["Location"].encode("latin-1").decode("utf-8", "replace")
    try:
        return urljoin(url, location)
    except ValueError:
        raise RefusalError("bad address: it redirects to no valid URL") from None
