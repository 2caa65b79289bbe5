"""What all kinds of archive have in common, and the limit on what they unpack to."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import IO

from data_manifests.errors import CurateError

# Photos hardly shrink, and tables about 20 times. A small archive is harmless at any ratio.
_MAX_RATIO, _SMALL_BYTES = 100, 100_000_000
# What a one-way reader keeps of the files that it passes, since threads ask a little out of order.
_KEPT_FILES, _KEPT_BYTES = 256, 100_000_000


class ArchiveError(CurateError):
    """An archive that cannot be read, or that is over a limit."""


def check_growth(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > _SMALL_BYTES + _MAX_RATIO * packed:
        raise ArchiveError(
            f"{path} unpacks to over {_MAX_RATIO} times its size, as no set of photos does. "
            "If you trust it, unpack it and add the folder."
        )


def member_name(written: str) -> str:
    """A name that stays inside its archive."""
    return "/".join(p for p in written.replace("\\", "/").split("/") if p not in ("", ".", ".."))


class Archive(ABC):
    """`files` has each file's name and size, in the order in which they are stored.

    One that is `one_way` can go back only by starting again.
    """

    files: list[tuple[str, int]]
    one_way = False

    def __init__(self) -> None:
        self._passed: dict[int, bytes] = {}
        self._passed_bytes = self._next = 0

    @abstractmethod
    def open(self, number: int) -> IO[bytes]: ...

    def read(self, number: int) -> bytes:
        if number in self._passed:
            return self._take(number)
        start = max(number - _KEPT_FILES, self._next if self._next <= number else 0)
        for earlier in range(start, number) if self.one_way else ():
            if earlier not in self._passed and self.files[earlier][1] < _KEPT_BYTES:
                self._passed[earlier] = self._read(earlier)
                self._passed_bytes += len(self._passed[earlier])
            while len(self._passed) > _KEPT_FILES or self._passed_bytes > _KEPT_BYTES:
                self._take(next(iter(self._passed)))
        self._next = number + 1
        return self._read(number)

    def _read(self, number: int) -> bytes:
        with self.open(number) as file:
            # Without a size, zipfile inflates all that there is, whatever the header says.
            return file.read(self.files[number][1])

    def _take(self, number: int) -> bytes:
        self._passed_bytes -= len(self._passed[number])
        return self._passed.pop(number)
