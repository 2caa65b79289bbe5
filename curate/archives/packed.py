"""Zip and tar archives."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, cast

from curate.archives.base import Archive, ArchiveError, check_growth, member_name

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_STEP = 1 << 22


class Zip(Archive):
    def __init__(self, path: Path, file: IO[bytes]) -> None:
        super().__init__()
        try:  # macOS writes names in UTF-8 without saying so.
            self._zip = zipfile.ZipFile(file, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            self._zip = zipfile.ZipFile(file)
        self._members = [m for m in self._zip.infolist() if not m.filename.endswith(("/", "\\"))]
        self.files = [(member_name(m.filename), m.file_size) for m in self._members]
        check_growth(path, file.seek(0, io.SEEK_END), sum(size for _, size in self.files))
        if any(member.flag_bits & 1 for member in self._members):
            raise ArchiveError(f"{path} needs a password. Unpack it, and add the folder.")
        # With the other methods, zipfile puts no bound on what one read inflates to.
        if {m.compress_type for m in self._members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise ArchiveError(
                f"{path} is not compressed by Deflate. Unpack it, and add the folder."
            )

    def open(self, number: int) -> IO[bytes]:
        return self._zip.open(self._members[number])


class Tar(Archive):
    def __init__(self, path: Path, file: IO[bytes]) -> None:
        super().__init__()
        start = file.read(6)
        file.seek(0)
        unpack = next((f for magic, f in _DECOMPRESSORS.items() if start.startswith(magic)), None)
        self._stream: IO[bytes] = unpack(file) if unpack else file
        self.one_way = unpack is not None
        # By name, where each file begins and its size.
        places: dict[str, tuple[int, int]] = {}
        guarded = _Guarded(path, file, self._stream)
        with tarfile.open(fileobj=cast(IO[bytes], guarded), mode="r:") as tar:
            while member := tar.next():
                vars(tar)["members"].clear()  # tarfile would keep a large object for each file.
                if member.isreg() and not member.issparse():
                    places[member_name(member.name)] = member.offset_data, member.size
                elif member.islnk() and (target := places.get(member_name(member.linkname))):
                    places[member_name(member.name)] = target
        # tarfile takes a damaged or missing header for the end.
        if guarded.last_read != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("it ends too soon")
        in_order = sorted(places.items(), key=lambda item: item[1])
        self._offsets = [offset for _, (offset, _) in in_order]
        self.files = [(name, size) for name, (_, size) in in_order]

    def open(self, number: int) -> IO[bytes]:
        self._stream.seek(self._offsets[number])
        return io.BufferedReader(_Part(self._stream, self.files[number][1]))


class _Guarded:
    """What tarfile reads the headers through. It stops a stream that grows without end."""

    def __init__(self, path: Path, packed: IO[bytes], unpacked: IO[bytes]) -> None:
        self._path, self._packed, self._unpacked = path, packed, unpacked
        self.tell, self.last_read = unpacked.tell, b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _STEP:
            raise tarfile.ReadError(f"a header claims {size:,} bytes")
        check_growth(self._path, self._packed.tell(), self.tell())
        self.last_read = self._unpacked.read(size)
        return self.last_read

    def seek(self, position: int) -> None:
        while self._packed is not self._unpacked and position - self.tell() > _STEP:
            if not self.read(_STEP):
                break
        self._unpacked.seek(position)


class _Part(io.RawIOBase):
    """The next `size` bytes of a stream."""

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream, self._left = stream, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(min(len(buffer), self._left))
        buffer[: len(data)] = data
        self._left -= len(data)
        return len(data)
