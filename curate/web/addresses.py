"""Keeping search results from pointing the crawler at the user's own network."""

import ipaddress
import os
import re
import socket
from collections.abc import Iterable
from typing import NamedTuple

from urllib3.util import parse_url

from curate.common.sources import RefusalError

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Some VPNs and proxies answer every name with an address from these ranges, and relay the traffic.
_STAND_INS = tuple(map(ipaddress.ip_network, ("198.18.0.0/15", "100.64.0.0/10")))
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> "Origin":
        """Parsed as the HTTP client parses it, so that both see the same host."""
        try:
            parts = parse_url(url)
        except ValueError as error:
            raise RefusalError("bad address: it is not a valid URL") from error
        if parts.scheme not in ("http", "https") or not parts.host:
            raise RefusalError("bad address: it is not an http or https URL")
        if parts.auth:
            raise RefusalError("bad address: it holds a user name")
        return cls(parts.scheme, parts.host, parts.port or (443 if parts.scheme == "https" else 80))

    @property
    def is_numeric(self) -> bool:
        """Whether the host is an IP address, in any of its notations, and not a name."""
        last = self.host.rstrip(".").rpartition(".")[2]
        return self.host.startswith("[") or bool(re.fullmatch(r"\d+|0x[0-9a-f]*", last))

    def __str__(self) -> str:
        usual = self.port == (443 if self.scheme == "https" else 80)
        return f"{self.scheme}://{self.host}" + ("" if usual else f":{self.port}")


def configured_origins(allowed: Iterable[str]) -> set[tuple[str, int]]:
    """The hosts and ports that the user named, in settings or as a provider's address."""
    providers = [v for k, v in os.environ.items() if k.startswith("CURATE_") and k.endswith("_URL")]
    urls = [parse_url(url.strip()) for url in (*allowed, *providers) if "://" in url]
    return {(u.host or "", u.port or (443 if u.scheme == "https" else 80)) for u in urls}


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def check_origin(origin: Origin, by_proxy: bool) -> None:
    """Refuse an origin that is not public. Behind a proxy, a name need not resolve here."""
    try:
        found = socket.getaddrinfo(origin.host.strip("[]"), origin.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        name = origin.host.rstrip(".")
        if by_proxy and "." in name and not (origin.is_numeric or name.endswith(_LOCAL_SUFFIXES)):
            return
        raise RefusalError(f"unreachable: {origin.host} has no address", "passing") from error
    for entry in found:
        check_address(origin, str(entry[4][0]), by_proxy)


def check_address(origin: Origin, address: str, by_proxy: bool = False) -> None:
    """Refuse a private address.

    A name's stand-in passes where it cannot lead to a private machine: a proxy looks the name up
    again, and over TLS no request is sent until the peer has proved to be that host.
    """
    is_relayed = not origin.is_numeric and (by_proxy or origin.scheme == "https")
    ip = ipaddress.ip_address(address.partition("%")[0])
    if not (is_public(address) or (is_relayed and any(ip in block for block in _STAND_INS))):
        raise RefusalError(
            f"private address: {origin} is not public; allowed_origins in curate.toml can admit it",
            "passing",
        )
