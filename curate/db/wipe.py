"""A program that zeroes the unused middle of a SQLite file's pages: `wipe.py FILE SIZE ROOT...`.

`secure_delete` zeroes a row, but not the copy that SQLite may have left there when it moved the
row. `VACUUM` would remove that, by writing the whole file again. The pages are as under "B-tree
Pages" in https://www.sqlite.org/fileformat.html, and no reader uses these bytes.

It needs a process of its own, since one that closes a file loses all its locks on it. The caller
has emptied the log, and keeps writers out.
"""

import os
import struct
import sys
import threading
from io import FileIO

_LEAVES, _BRANCHES = (10, 13), (2, 5)
# A page's kind, its number of cells, where the cells begin, and a branch's last child.
_HEADER = struct.Struct(">B2xHHxI")


def _zero_gaps(file: FileIO, size: int, waiting: list[int]) -> None:
    seen, zeros = set(), bytes(size)
    while waiting:
        number = waiting.pop()
        file.seek((number - 1) * size)
        page = file.read(size)
        kind, cells, end, last = _HEADER.unpack_from(page)
        begin = (8 if kind in _LEAVES else 12) + 2 * cells
        if kind not in _LEAVES + _BRANCHES or not begin <= end <= size or number in seen:
            sys.exit(f"page {number} is damaged")
        seen.add(number)
        if kind in _BRANCHES:
            places = struct.unpack_from(f">{cells}H", page, 12)
            waiting += [last, *(int.from_bytes(page[at : at + 4]) for at in places)]
        if not zeros.startswith(page[begin:end]):
            file.seek((number - 1) * size + begin)
            file.write(zeros[begin:end])


def _leave_with_caller() -> None:
    """If the caller dies, nobody keeps writers out any longer."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_leave_with_caller, daemon=True).start()
    page_size, *roots = map(int, sys.argv[2:])
    with open(sys.argv[1], "r+b", buffering=0) as opened:  # noqa: PTH123 - pathlib is slow to load.
        _zero_gaps(opened, page_size, roots)
        os.fsync(opened.fileno())
