"""Reading a file of gigabytes as a stream, from wherever an earlier try stopped."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from requests import Response

from curate.web.transport import NetworkError, Transport, retry_after

_DEADLINE, _LONGEST_SILENCE = 48 * 3600, 60
_CHUNK_BYTES = 1 << 20


class StatusError(Exception):
    """The host answered with something other than the file."""

    def __init__(self, response: Response) -> None:
        super().__init__(f"HTTP {response.status_code}")
        self.status, self.wait = response.status_code, retry_after(response.headers)


@dataclass(frozen=True)
class Stream:
    """`chunks` go on from byte `start` of a file of `size` bytes, if the host states a size.

    `start` is 0, whatever was asked for, if the file has changed or the host cannot resume.
    `version` lets the next request tell whether the file has changed.
    """

    start: int
    size: int | None
    version: str | None
    chunks: Iterator[bytes]


@contextmanager
def stream_from(
    transport: Transport, url: str, start: int, version: str | None
) -> Iterator[Stream]:
    # Offsets count the file's own bytes, so it must not be compressed on the way.
    headers = {"Accept-Encoding": "identity"}
    if start:
        headers |= {"Range": f"bytes={start}-"} | ({"If-Range": version} if version else {})
    with transport.get(
        url, _DEADLINE, longest_silence=_LONGEST_SILENCE, headers=headers
    ) as response:
        status, stated = response.status_code, response.headers
        if status == 416 and start:  # The earlier try had just read the last byte.
            yield Stream(start, start, version, iter(()))
            return
        if status not in (200, 206):
            raise StatusError(response)
        if status == 200:
            start = 0
        elif not stated.get("Content-Range", "").startswith(f"bytes {start}-"):
            raise NetworkError("it sent another part of the file than was asked for")
        length = stated.get("Content-Length", "")
        yield Stream(
            start,
            start + int(length) if length.isdecimal() else None,
            stated.get("ETag") or stated.get("Last-Modified"),
            # Unlike `iter_content`, this loses nothing that arrived before a connection broke.
            iter(lambda: response.raw.read1(_CHUNK_BYTES, decode_content=True), b""),
        )
