"""One HTTP request with a deadline for the whole of it, and a cap on its body.

The timeouts of `requests` restart with each byte, so a host that drips would hold a thread for
ever. Here a timer shuts the socket instead.
"""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from http.cookiejar import DefaultCookiePolicy
from importlib.metadata import version
from typing import Any

import requests
import truststore
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies, select_proxy
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError

ROBOT_NAME = "curate"

_this_thread = threading.local()


class DeadlineError(Exception):
    """The request as a whole took too long, or the transport was closed."""


class TooLargeError(Exception):
    """The body is over its limit."""


class NetworkError(Exception):
    """Its message never holds the URL, which may carry a key."""


def user_agent(contact: str) -> str:
    about = f"periocular-curate research bot{'; ' + contact if contact else ''}"
    return f"{ROBOT_NAME}/{version('periocular-curate')} ({about}) requests/{requests.__version__}"


def goes_by_proxy(url: str) -> bool:
    return bool(select_proxy(url, get_environ_proxies(url)))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a Retry-After header asks for, whether as a number or as a date."""
    value = headers.get("Retry-After", "").strip()
    with suppress(ValueError, OverflowError):
        wait = (
            int(value)
            if value.isdecimal()
            else parsedate_to_datetime(value).timestamp() - time.time()
        )
        return float(min(max(wait, 0), 365 * 86400))
    return None


class _Watch:
    """Lets a timer's thread end one request, by shutting its socket."""

    def __init__(self, check_peer: Callable[[str], None] | None) -> None:
        self.check_peer = check_peer
        self.expired = False
        self._socket: socket.socket | None = None
        self._lock = threading.Lock()

    def follow(self, connected: socket.socket | None) -> None:
        """Hold a socket of our own on the connection: TLS takes over the one it was given."""
        with self._lock:
            if self._socket:
                self._socket.close()
            self._socket = connected and socket.socket(fileno=socket.dup(connected.fileno()))
        if self.expired:
            self.expire()

    def expire(self) -> None:
        with self._lock, suppress(OSError):
            self.expired = True
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)


class _WatchedConnection(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        connected, watch = super()._new_conn(), _this_thread.watch
        # A name may resolve to one address when it is checked, and to another now.
        if watch.check_peer and not self.proxy:
            watch.check_peer(connected.getpeername()[0])
        watch.follow(connected)
        return connected

    def request(self, *arguments: Any, **options: Any) -> None:
        _this_thread.watch.follow(self.sock)
        super().request(*arguments, **options)


class _WatchedTlsConnection(_WatchedConnection, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls = _WatchedConnection


class _TlsPool(HTTPSConnectionPool):
    ConnectionCls = _WatchedTlsConnection


class _Adapter(HTTPAdapter):
    def __init__(self, **options: Any) -> None:
        # A company's proxy has a certificate that only the system trusts. requests adds its own.
        self._trusted = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        super().__init__(**options)

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {**pool, "ssl_context": self._trusted}

    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, **options)
        self.poolmanager.pool_classes_by_scheme = {"http": _Pool, "https": _TlsPool}

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        manager = super().proxy_manager_for(proxy, **options)
        if not proxy.startswith("socks"):
            manager.pool_classes_by_scheme = self.poolmanager.pool_classes_by_scheme
        return manager


class _Session(requests.Session):
    def resolve_redirects(self, *arguments: Any, **options: Any) -> Any:
        """Even with redirects off, this would read a redirect's body, with no cap."""
        return iter(())


class Transport:
    """Safe to use from many threads. It follows no redirect and keeps no cookie."""

    def __init__(self, contact: str) -> None:
        self.contact = contact
        self.closed = threading.Event()
        self._watches: set[_Watch] = set()
        self._session = _Session()
        self._session.headers["User-Agent"] = user_agent(contact)
        self._session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
        self._session.auth = lambda request: request  # Or it would send what ~/.netrc holds.
        adapter = _Adapter(pool_connections=64, pool_maxsize=32)
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, adapter)

    @contextmanager
    def get(
        self,
        url: str,
        deadline: float,
        *,
        check_peer: Callable[[str], None] | None = None,
        longest_silence: float | None = None,
        **options: Any,
    ) -> Iterator[requests.Response]:
        """The response, with its body still to be read, for `deadline` seconds."""
        if deadline <= 0 or self.closed.is_set():
            raise DeadlineError
        watch = _this_thread.watch = _Watch(check_peer)
        timer = threading.Timer(deadline, watch.expire)
        timer.daemon = True
        self._watches.add(watch)
        timer.start()
        try:
            timeout = (min(deadline, 10), longest_silence or deadline + 1)
            with self._session.get(
                url, stream=True, allow_redirects=False, timeout=timeout, **options
            ) as response:
                yield response
                if watch.expired:  # A body with no stated length just seems to end.
                    raise DeadlineError
        except (OSError, HTTPError, ValueError) as error:
            raise DeadlineError if watch.expired else NetworkError(_describe(error)) from None
        finally:
            timer.cancel()
            watch.follow(None)
            self._watches.discard(watch)

    def close(self) -> None:
        """End every request and wait now, so that an interrupted command exits at once."""
        self.closed.set()
        for watch in list(self._watches):
            watch.expire()
        self._session.close()


def read_body(response: requests.Response, limit: int, *, cut: bool = False) -> bytes:
    """The decoded body. Past `limit` bytes it is refused or, if `cut`, ends there."""
    stated = response.headers.get("Content-Length", "")
    if not cut and stated.isdecimal() and int(stated) > limit:
        raise TooLargeError
    body = bytearray()
    for chunk in response.iter_content(65_536):
        body += chunk
        if len(body) > limit:
            if not cut:
                raise TooLargeError
            break
    return bytes(body)


def _describe(error: Exception) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return "its TLS certificate or handshake is bad"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection broke before the end"
    if isinstance(error, requests.Timeout):
        return "it did not answer in time"
    return "the connection failed"
