"""Paths that may run through an archive, and the few archives that are open."""

import errno
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from curate.archives.base import Archive, ArchiveError, check_growth
from curate.archives.packed import Tar, Zip
from data_manifests.errors import CurateError

_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".tar.gz", ".tar.bz2", ".tar.xz")
# An archive in an archive is usual, as in a download of a whole shared folder.
_MAX_DEPTH = 2
_MOST_OPEN = 4


@dataclass
class _Listing:
    """By name, each file's number and size. `size` is that of the outermost archive."""

    stamp: str
    size: int
    depth: int
    files: dict[str, tuple[int, int]]
    # For the outermost archive: the bytes of all that was listed in it, at any depth.
    unpacked: int = 0

    @cached_property
    def folders(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for folder in {name.rpartition("/")[0] for name in self.files}:
            while folder:
                folder, _, last = folder.rpartition("/")
                found.setdefault(folder, set()).add(last)
        return found


_lock = threading.RLock()
_listings: dict[Path, _Listing] = {}
# By path and stamp, so that a damaged archive is not read again for each file that is sought in it.
_faults: dict[tuple[Path, str], str] = {}
_open: dict[Path, tuple[Archive, ExitStack]] = {}


def is_archive(path: Path) -> bool:
    """Whether it is named as a zip or tar archive."""
    return path.name.lower().endswith(_SUFFIXES)


def is_file(path: Path) -> bool:
    return size_of(path) is not None


def size_of(path: Path) -> int | None:
    """None if there is no such file, or its archive cannot be read."""
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        return path.stat().st_size
    with _lock, suppress(ArchiveError, OSError):
        if (place := _locate(path)) and place[2] in place[1].files:
            return place[1].files[place[2]][1]
    return None


def stamp_of(path: Path) -> str | None:
    """What changes whenever the file does. In an archive, it is the archive's."""
    if not is_file(path):
        return None
    status = (path if path.is_file() else _outermost(path) or path).stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def files_in(path: Path) -> list[Path]:
    """The files of an archive, or of a folder in one, in the order that is quickest to read."""
    with _lock:
        archive, listing, rest = _locate(path / "any") or (path, None, "")
        prefix = rest.removesuffix("any")
        return (
            [archive / name for name in listing.files if name.startswith(prefix)] if listing else []
        )


def in_reading_order(paths: Iterable[Path]) -> list[Path]:
    """The ordinary files as they come, and then each archive's in the order that it stores them."""

    def place(path: Path) -> tuple[str, int]:
        archive, listing, name = _locate(path) or ("", None, "")
        return str(archive), listing.files.get(name, (0, 0))[0] if listing else 0

    with _lock:
        return sorted(paths, key=place)


def subfolders(folder: Path) -> set[str]:
    with _lock, suppress(ArchiveError, OSError):
        if place := _locate(folder / "any"):
            return place[1].folders.get(place[2].rpartition("/")[0], set())
    return set(next(os.walk(folder), ("", [], []))[1])


def top_folder(path: Path) -> Path:
    """Most archives wrap all their files in one folder."""
    folders = subfolders(path) - {"__MACOSX"} if is_archive(path) else set()
    return path / folders.pop() if len(folders) == 1 else path


def read_file(path: Path) -> bytes:
    """A picture's bytes. Raises UnreadableImageError with a short reason. Threads may share it."""
    from periocular import image  # It loads NumPy, which commands such as `status` do not need.

    if os.path.isfile(path):  # noqa: PTH113
        return image.read_file(path)
    try:
        with _lock:
            if not (place := _locate(path)) or place[2] not in place[1].files:
                return image.read_file(path)
            number, size = place[1].files[place[2]]
            image.check_file_size(size)
            with _reading(place[0]):
                return _archive(place[0]).read(number)
    except (ArchiveError, OSError) as error:
        raise image.UnreadableImageError(f"unreadable: {error}") from error


@contextmanager
def open_file(path: Path, *, seekable: bool = False) -> Iterator[IO[bytes]]:
    """To be `seekable`, a file in an archive is copied to a temporary one that has no name."""
    with ExitStack() as stack:
        if os.path.isfile(path):  # noqa: PTH113
            yield stack.enter_context(path.open("rb"))
            return
        with _lock:
            if not (place := _locate(path)) or place[2] not in place[1].files:
                raise CurateError(f"There is no file {path}. Check the path.")
            with _reading(place[0]), _archive(place[0]).open(place[1].files[place[2]][0]) as file:
                if not seekable:
                    yield file
                    return
                copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(file, copy)
        copy.seek(0)
        yield copy


def close_archives() -> None:
    """Let go of the open archives, and of what they list."""
    with _lock:
        _listings.clear()
        _faults.clear()
        while _open:
            _open.popitem()[1][1].close()


def _outermost(path: Path) -> Path | None:
    for parent in path.parents:
        if os.path.exists(parent):  # noqa: PTH110
            return parent if parent.is_file() else None
    return None


def _locate(path: Path) -> tuple[Path, _Listing, str] | None:
    """The innermost archive that a path runs through, its listing, and the rest of the path."""
    if not (archive := _outermost(path)):
        return None
    stamp = stamp_of(archive) or ""
    if archive in _listings and _listings[archive].stamp != stamp:
        close_archives()
    outer = listing = _listing(archive, stamp, None)
    inside: list[str] = []
    for part in path.parts[len(archive.parts) :]:
        if "/".join(inside) in listing.files:
            archive, inside = archive.joinpath(*inside), []
            listing = _listing(archive, stamp, outer, listing.depth + 1)
        inside.append(part)
    return archive, listing, "/".join(inside)


def _listing(path: Path, stamp: str, outer: _Listing | None, depth: int = 1) -> _Listing:
    if path not in _listings:
        if depth > _MAX_DEPTH and is_archive(path):
            raise ArchiveError(f"{path} lies in an archive in an archive. Unpack the outer one.")
        if (path, stamp) in _faults:
            raise ArchiveError(_faults[path, stamp])
        try:
            files = {name: (n, size) for n, (name, size) in enumerate(_archive(path).files) if name}
        except ArchiveError as error:
            _faults[path, stamp] = str(error)
            raise
        listing = _Listing(stamp, size_of(path) or 0, depth, files)
        outer = outer or listing
        outer.unpacked += sum(size for _, size in files.values())
        check_growth(path, outer.size, outer.unpacked)
        _listings[path] = listing
    return _listings[path]


def _archive(path: Path) -> Archive:
    if path not in _open:
        with ExitStack() as stack:
            file = stack.enter_context(open_file(path, seekable=True))
            start = file.read(4)
            file.seek(0)
            kind: Callable[[Path, IO[bytes]], Archive] = Zip if start.startswith(b"PK") else Tar
            if start == b"PAR1":
                from curate.archives.shards import Shard  # pyarrow is slow to load.

                kind = Shard
            with _reading(path):
                archive = kind(path, file)
            _open[path] = archive, stack.pop_all()
    _open[path] = _open.pop(path)  # The last used comes last.
    if len(_open) > _MOST_OPEN:
        _open.pop(next(iter(_open)))[1].close()
    return _open[path][0]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (CurateError, MemoryError):
        raise
    except Exception as error:  # Each decompressor has errors of its own.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise ArchiveError(
            f"{path} is damaged, or no archive ({error}). Fetch it again."
        ) from error
