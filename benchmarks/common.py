"""What the benchmarks share."""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil


def arguments(description, *folders, **numbers):
    """Parse the named folders, and numbers with their defaults."""
    return parser_of(description, *folders, **numbers).parse_args()


def parser_of(description, *folders, **numbers):
    parser = argparse.ArgumentParser(description=description)
    for name in folders:
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    for name, default in numbers.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    return parser


def comparing(parser):
    """Parse the arguments. `versions` is then this version, and the one that `--released` names."""
    parser.add_argument(
        "--released",
        metavar="COMMAND",
        help="how to run an earlier curate, such as /old/.venv/bin/curate; its figures are added",
    )
    options = parser.parse_args()
    options.versions = [CURRENT]
    if options.released:
        options.versions.append(Version("Released", tuple(shlex.split(options.released))))
    return options


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def timed(function, *arguments, repeats=1):
    """The median seconds of a call."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        function(*arguments)
        times.append(time.perf_counter() - started)
    return sorted(times)[len(times) // 2]


@dataclass(frozen=True)
class Run:
    """`memory` samples the gigabytes resident in the process and its workers together."""

    result: object
    seconds: float
    memory: list

    @property
    def peak(self):
        return max(self.memory)


def run_python(*arguments):
    return run(sys.executable, *arguments)


def run(*arguments, folder=None):
    """Run a command in a process of its own, start-up included. It must print JSON."""
    started, memory = time.perf_counter(), []
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(list(map(str, arguments)), stdout=output, cwd=folder)
        while True:
            try:
                family = [process, *process.children(recursive=True)]
                memory.append(sum(member.memory_info().rss for member in family) / 1e9)
                status = process.wait(0.2)
                break
            except (psutil.TimeoutExpired, psutil.NoSuchProcess):
                continue
        seconds = time.perf_counter() - started
        if status:
            raise subprocess.CalledProcessError(status, arguments)
        output.seek(0)
        return Run(json.load(output), seconds, memory)


def run_curate(*arguments):
    return run(*CURRENT.command, "--json", *arguments)


@dataclass(frozen=True)
class Version:
    """A version of curate, and the command that runs it."""

    name: str
    command: tuple

    def run(self, workspace, *arguments):
        # It runs beside the workspace, since in this folder `python -m curate` finds this version.
        return run(*self.command, "--json", "-w", workspace, *arguments, folder=workspace.parent)

    def records(self, workspace, *paths):
        """Add these files or folders, and give the workspace's records by their sources."""
        # The sets are of adults, and the screen is measured on its own.
        self.run(workspace, "add", *paths, *["--adults"] * (self is CURRENT))
        return {record["source"]: record for record in self.run(workspace, "list").result}


CURRENT = Version("Current", (sys.executable, "-m", "curate"))


def table(header, rows):
    """Print a Markdown table, in which a float is a share."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
