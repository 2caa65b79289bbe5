"""The pictures that are embedded in a Parquet file, as the Hugging Face Hub publishes sets."""

import io
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from curate.archives.base import Archive, check_growth, member_name


class Shard(Archive):
    """A picture is called `COLUMN/NAME`. Its size is not known until it is read.

    `cells` has, for each column of pictures, every row's picture as a path relative to the shard's
    folder. `datasets` may also write a mere path, and no bytes.
    """

    one_way = True

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        super().__init__()
        # Without these settings a whole row group is loaded, which may be the whole file.
        self.parquet = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        metadata = self.parquet.metadata
        groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
        self._starts = [0, *accumulate(group.num_rows for group in groups)]
        self._chunks: dict[str, list[Any]] = {
            leaf.path: [group.column(place) for group in groups]
            for place, leaf in enumerate(self.parquet.schema)
        }
        self.files, self.cells = [], {}
        self._places: list[tuple[str, int]] = []
        for column in self.parquet.schema_arrow:
            if leaf := _picture_leaf(column):
                unpacked = sum(chunk.total_uncompressed_size for chunk in self._chunks[leaf])
                # Empty rows take no room, but each gets a name.
                check_growth(path, file.seek(0, io.SEEK_END), unpacked + 100 * metadata.num_rows)
                self.cells[column.name] = list(self._list(path, column.name, leaf))
        self._values: Iterator[bytes | None] = iter(())
        self._at = "", 0

    def _list(self, path: Path, column: str, leaf: str) -> Iterator[str]:
        paths = [""] * self._starts[-1]
        if (path_leaf := f"{column}.path") in self._chunks:
            paths = [
                p or "" for p in self.parquet.read([path_leaf]).flatten().column(0).to_pylist()
            ]
        names = [member_name(written).rpartition("/")[2] for written in paths]
        are_distinct = len(set(names)) == len(names)
        for chunk, start, end in zip(
            self._chunks[leaf], self._starts, self._starts[1:], strict=False
        ):
            if chunk.physical_type != "BYTE_ARRAY":  # Its statistics would abort the process.
                raise ValueError(f"{column} is not stored as its schema says")
            if chunk.statistics and chunk.statistics.null_count == end - start:
                yield from paths[start:end]
                continue
            for row in range(start, end):
                name = names[row] if are_distinct and names[row] else f"row-{row}/{names[row]}"
                self.files.append((member_name(f"{column}/{name}"), 0))
                self._places.append((leaf, row))
                yield f"{path.name}/{self.files[-1][0]}"

    def open(self, number: int) -> IO[bytes]:
        return io.BytesIO(self._read(number))

    def _read(self, number: int) -> bytes:
        leaf, row = self._places[number]
        group = bisect_right(self._starts, row) - 1
        if self._at[0] != leaf or not self._starts[group] < self._at[1] <= row:
            batches = self.parquet.iter_batches(4, [group], [leaf], use_threads=False)
            self._values = chain.from_iterable(map(_bytes_in, batches))
            self._at = leaf, self._starts[group]
        skipped, self._at = row - self._at[1], ("", 0)  # Start again after an error.
        value = next(islice(self._values, skipped, None))
        self._at = leaf, row + 1
        return value or b""


def _picture_leaf(column: Any) -> str | None:
    """Where a column's bytes lie: in itself, or in the struct that `datasets` writes."""
    kind, leaf = column.type, column.name
    if pa.types.is_struct(kind) and kind.get_field_index("bytes") >= 0:
        kind, leaf = kind.field("bytes").type, f"{leaf}.bytes"
    return leaf if kind in (pa.binary(), pa.large_binary(), pa.binary_view()) else None


def _bytes_in(batch: Any) -> list[bytes | None]:
    values = batch.column(0)
    return (values.flatten()[0] if pa.types.is_struct(values.type) else values).to_pylist()
