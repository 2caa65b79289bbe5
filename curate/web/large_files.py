"""Reading a file of gigabytes as a stream, from wherever an earlier try stopped."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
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
    # Cloud Storage does not promise to obey `If-Range`, so the versions are compared here.
    if start:
        with _get(transport, url, {"Range": f"bytes={start}-"}) as response:
            if response.status_code == 416:
                # The earlier try had just read the last byte, unless the file has shrunk.
                size = response.headers.get("Content-Range", f"bytes */{start}")
                if size == f"bytes */{start}" and _version(response) in (None, version):
                    yield Stream(start, start, version, iter(()))
                    return
            elif response.status_code != 206:
                yield _stream(response, 0)
                return
            elif _version(response) == version:
                if not response.headers.get("Content-Range", "").startswith(f"bytes {start}-"):
                    raise NetworkError("it sent another part of the file than was asked for")
                yield _stream(response, start)
                return
    with _get(transport, url, {}) as response:
        yield _stream(response, 0)


def _get(
    transport: Transport, url: str, headers: dict[str, str]
) -> AbstractContextManager[Response]:
    # Offsets count the file's own bytes, so it must not be compressed on the way.
    headers = headers | {"Accept-Encoding": "identity"}
    return transport.get(url, _DEADLINE, longest_silence=_LONGEST_SILENCE, headers=headers)


def _version(response: Response) -> str | None:
    return response.headers.get("ETag") or response.headers.get("Last-Modified")


def _stream(response: Response, start: int) -> Stream:
    if response.status_code != (206 if start else 200):
        raise StatusError(response)
    length = response.headers.get("Content-Length", "")
    return Stream(
        start,
        start + int(length) if length.isdecimal() else None,
        _version(response),
        # Unlike `iter_content`, this loses nothing that arrived before a connection broke.
        iter(lambda: response.raw.read1(_CHUNK_BYTES, decode_content=True), b""),
    )
