"""A crawl of slow and faulty loopback hosts, against `add` on the same files."""

import os
import time
from contextlib import ExitStack

import numpy as np

from benchmarks.common import arguments, run_curate, scratch, table
from curate.providers import PROVIDERS
from tests.support.hosts import Host, Reply
from tests.support.providers import Hit, offer

_HOSTS, _DELAY, _FAULTS = 4, 0.1, 0.05


def serving(path, fault):
    """Each fault strikes the first request, so that in the end both jobs read every file."""
    faults = [fault] if fault else []

    def reply(_):
        time.sleep(_DELAY)
        return faults.pop() if faults else path.read_bytes()

    return reply


def main():
    options = arguments(__doc__, "fairface", images=5000)
    paths, random = (
        sorted(options.fairface.glob("val/*.jpg"))[: options.images],
        np.random.default_rng(0),
    )
    faults = (
        Reply(status=500),
        Reply(status=503),
        Reply(iter(()), headers=[("Content-Length", 9999)]),
    )
    with scratch() as folder, ExitStack() as stack:
        hosts, hits = [stack.enter_context(Host()) for _ in range(_HOSTS)], []
        for number, path in enumerate(paths):
            fault = faults[number % len(faults)] if random.random() < _FAULTS else None
            hits.append(Hit(hosts[number % _HOSTS].put(f"/{path.name}", serving(path, fault))))
        offer(hosts[0], hits)
        os.environ.update({f"CURATE_{name.upper()}_URL": hosts[0].url for name in PROVIDERS})
        (folder / "crawl").mkdir()
        (folder / "crawl/curate.toml").write_text(
            f"allowed_origins = {[host.url for host in hosts]}"
        )
        runs = {
            "add": run_curate("add", *paths, "-w", folder / "add"),
            "crawl": run_curate(
                "crawl",
                "portrait",
                "--provider",
                "commons",
                "--limit",
                10**6,
                "-w",
                folder / "crawl",
            ),
        }
    table(
        ("Command", "Kept", "Seconds", "Speed", "GB by quarter of the run"),
        (
            (
                name,
                run.result["kept"],
                round(run.seconds),
                runs["add"].seconds / run.seconds,
                ", ".join(f"{max(part):.2f}" for part in np.array_split(run.memory, 4)),
            )
            for name, run in runs.items()
        ),
    )


if __name__ == "__main__":
    main()
