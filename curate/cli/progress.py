"""Progress on stderr: a bar on a terminal, and else a line now and then."""

import sys
import time
from typing import Any

_SECONDS_A_LINE = 10


class ProgressDisplay:
    def __init__(self) -> None:
        self._stage: str | None = None
        self._bar: Any = None
        self._next_line = 0.0

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if stage != self._stage:
            self.close()
            self._stage, self._next_line = stage, 0
        if sys.stderr.isatty():
            self._bar = self._bar or _start_bar(stage)
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)
        elif time.monotonic() >= self._next_line:
            print(f"{stage}: {done:,} of {total:,}" if total else stage, file=sys.stderr)
            self._next_line = time.monotonic() + _SECONDS_A_LINE

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._stage = self._bar = None


def _start_bar(stage: str) -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(stage, total=None)
    bar.start()
    return bar
