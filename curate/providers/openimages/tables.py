"""Reducing a huge CSV file on the web to a few of its rows, without ever holding all of it.

The rows that are wanted go into numbered Parquet files as they arrive. A note beside them says how
far the reading has come, so a run that is killed loses only its last few seconds.
"""

import csv
import io
import math
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from pydantic import BaseModel

from curate.providers.base import ATTEMPTS, BusyError, ProviderError
from curate.web.large_files import StatusError, stream_from
from curate.web.retry import retrying
from curate.web.transport import DeadlineError, NetworkError, Transport
from periocular.storage import replacing

_PART_BYTES, _PART_SECONDS = 16_000_000, 2
# Titles may hold line breaks, so a row's start is known by its picture's id.
_ROW_START = re.compile(rb'\n"?[0-9a-f]{16}"?,')
_LONGEST_ROW = 100_000_000


class MissingTableError(ProviderError):
    """The host has no such table."""


class _Position(BaseModel):
    header: list[str] = []
    offset: int = 0
    parts: int = 0
    version: str | None = None
    is_done: bool = False


@dataclass
class RemoteTable:
    """`select` takes a batch of rows with these `columns`, and gives those to keep in `folder`.

    `report` is called with the bytes read, and the bytes in all where that is known.
    """

    transport: Transport
    url: str
    folder: Path
    columns: Mapping[str, pa.DataType]
    select: Callable[[pa.Table], pa.Table]
    report: Callable[[int, int | None], None]
    skips_broken_rows: bool = False

    def __post_init__(self) -> None:
        self._name, self._note = self.url.rpartition("/")[2], self.folder / "position.json"
        self.folder.mkdir(parents=True, exist_ok=True)
        self._at = (
            _Position.model_validate_json(self._note.read_bytes())
            if self._note.exists()
            else _Position()
        )

    def read(self) -> pa.Table:
        """Download what is still missing, and give all the selected rows."""
        furthest = self._at.offset
        while not self._at.is_done:
            try:
                retrying(self._download, ATTEMPTS, self.transport.closed)
            except BusyError as error:
                # A long download may break many times, so go on while the tries get further.
                if self._at.offset <= furthest:
                    raise error.final() from None
                furthest = self._at.offset
        return pa.concat_tables(map(pq.read_table, map(self._part, range(self._at.parts))))

    def _download(self) -> None:
        # The first bytes are saved at once, which also finds out a wrong file before it is long.
        waiting, saved_at = bytearray(), -math.inf
        try:
            with stream_from(self.transport, self.url, self._at.offset, self._at.version) as stream:
                if not stream.start:
                    self._at = _Position(version=stream.version)
                for chunk in stream.chunks:
                    waiting += chunk
                    self.report(self._at.offset + len(waiting), stream.size)
                    if len(waiting) >= _PART_BYTES or time.monotonic() > saved_at + _PART_SECONDS:
                        self._save_whole_rows(waiting)
                        saved_at = time.monotonic()
        except (NetworkError, DeadlineError) as error:
            self._save_whole_rows(waiting)
            raise BusyError(
                f"{self._name} could not be read ({error}); check the network"
            ) from None
        except StatusError as error:
            if error.status in (408, 429) or error.status >= 500:
                raise BusyError(f"it is busy or down ({error})", error.wait) from None
            kind = MissingTableError if error.status == 404 else ProviderError
            raise kind(f"it does not serve {self._name} ({error}). Check its address.") from None
        self._save(bytes(waiting), is_last=True)

    def _save_whole_rows(self, waiting: bytearray) -> None:
        end = len(waiting)
        while (end := waiting.rfind(b"\n", 0, end)) >= 0:
            if _ROW_START.match(waiting, end):
                self._save(bytes(waiting[: end + 1]))
                del waiting[: end + 1]
                return
        if len(waiting) > _LONGEST_ROW:
            raise self._not_a_table("its rows do not start with pictures' ids")

    def _save(self, data: bytes, is_last: bool = False) -> None:
        header, rows = self._at.header, data
        if not header:
            first, _, rows = data.partition(b"\n")
            line = first[:10_000].decode("utf-8-sig", "replace")
            header = next(csv.reader(line.splitlines()), [])
            if missing := [name for name in self.columns if name not in header]:
                raise self._not_a_table(f"it has no column {missing[0]}")
        selected = self.select(self._parse(rows, header))
        self._at = _Position(
            header=header,
            offset=self._at.offset + len(data),
            parts=self._at.parts + 1,
            version=self._at.version,
            is_done=is_last,
        )
        try:
            with replacing(self._part(self._at.parts - 1)) as file:
                pq.write_table(selected, file)
            with replacing(self._note) as file:
                file.write(self._at.model_dump_json().encode())
        except OSError as error:  # Or the transport would take it for a fault of the network.
            raise ProviderError(f"its index cannot be written to {self.folder}: {error}.") from None

    def _parse(self, rows: bytes, header: list[str]) -> pa.Table:
        if not rows.strip():
            return pa.schema(self.columns).empty_table()
        on_broken_row = (lambda _: "skip") if self.skips_broken_rows else None
        try:
            return pyarrow.csv.read_csv(
                io.BytesIO(rows),
                pyarrow.csv.ReadOptions(column_names=header, use_threads=False),
                pyarrow.csv.ParseOptions(
                    newlines_in_values=True, invalid_row_handler=on_broken_row
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=self.columns, include_columns=list(self.columns), check_utf8=False
                ),
            )
        except pa.ArrowInvalid as error:
            raise self._not_a_table(str(error)[:200]) from None

    def _part(self, number: int) -> Path:
        return self.folder / f"{number}.parquet"

    def _not_a_table(self, why: str) -> ProviderError:
        return ProviderError(
            f"{self._name} is not one of its tables: {why}. Check its address, and that no login "
            "page is in the way."
        )
