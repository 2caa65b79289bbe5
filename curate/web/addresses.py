"""Keeping search results from pointing the crawler at the user's own network."""

import ipaddress
import os
import socket
from collections.abc import Iterable
from typing import NamedTuple

from urllib3.util import parse_url

from curate.common.sources import RefusalError

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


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


def refuse_private(origin: Origin, addresses: Iterable[str]) -> None:
    if not all(map(is_public, addresses)):
        raise RefusalError(
            f"private address: {origin} is not public; allowed_origins in curate.toml can admit it",
            "passing",
        )


def resolve(origin: Origin) -> list[str]:
    try:
        found = socket.getaddrinfo(origin.host.strip("[]"), origin.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise RefusalError(f"unreachable: {origin.host} has no address", "passing") from error
    return [str(entry[4][0]) for entry in found]
