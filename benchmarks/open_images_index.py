"""The memory and time to index Open Images, from generated tables of the real sizes.

The first run is killed halfway through the largest table, and the second must go on from there.
"""

import os
import subprocess
import sys
from itertools import chain
from threading import Event

import numpy as np

from benchmarks.common import arguments, run_python, scratch, table
from curate.providers import PROVIDERS
from tests.support import open_images as real
from tests.support.hosts import Host, Reply

_PICTURES = {"validation": 41_620, "test": 125_436, "train": 1_743_042}
# One block of rows is generated, and then served again and again under new ids.
_BLOCK, _PREFIX = 2000, "########"
_INDEX = """
import json, resource, time
from curate.providers.openimages import SPLITS, OpenImages
from curate.web.transport import Transport
provider = OpenImages(Transport(""))
found = [each for split in SPLITS for each in provider.candidates(split, lambda *_: None)]
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # Linux counts in KiB.
print(json.dumps([len(found), time.process_time(), peak]))
"""


def block(split, random):
    """The three tables' rows for some pictures, in about the train split's proportions."""
    boxes, labels, credits = [], [], []
    for number in range(_BLOCK):
        id_ = f"{_PREFIX}{number:08x}"
        faces = random.choice([0, 1, 5], p=[0.81, 0.085, 0.105])
        classes = [real.FACE] * faces + [f"/m/0{n:05}" for n in random.integers(600, size=6)]
        shares = {real.MAN: 0.8, real.WOMAN: 0.45, real.GIRL: 0.11, real.BOY: 0.05}
        for name, mean in (shares | {real.GLASSES: 0.05, real.EYE: 0.35}).items():
            classes += [name] * random.poisson(mean)
        for name in classes:
            (left, top), (right, bottom) = random.random(2) * 0.45, 1 - random.random(2) * 0.45
            clicks = "".join(f",{x:.6f}" for x in random.random(8 * (split == "train")))
            edges = f"{left:.6f},{right:.6f},{top:.6f},{bottom:.6f}"
            boxes.append(f"{id_},xclick,{name},1,{edges},0,0,0,0,0{clicks}\n")
        labels += [f"{id_},verification,{name},1\n" for name in classes[-5:]]
        file = f"https://farm3.staticflickr.com/5310/{number:010}_{_PREFIX}ab"
        credits.append(
            f"{id_},{split},{file}_o.jpg,https://www.flickr.com/photos/{id_}/{number:010},"
            f'{real.CC_BY},https://www.flickr.com/people/{id_}/,"Studio, {_PREFIX}",'
            f"A day at the fair {_PREFIX},4405052,AAAAAAAAAAAAAAAAAAAAAA==,{file}_z.jpg,0.0\n"
        )
    # The table of all labels is about seven times as long as that of the classes with boxes.
    return ["".join(rows).encode() for rows in (boxes, labels, labels * 7, credits)]


class Table:
    """A route that serves a block of rows under each of these numbers, from any byte on."""

    def __init__(self, header, rows, numbers):
        self._header, self._rows, self._numbers = f"{header}\n".encode(), rows, numbers
        self.size, self.sent = len(self._header) + len(rows) * len(numbers), 0
        self.is_half_sent = Event()

    def __call__(self, request):
        start = int(request.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        if not start:
            return Reply(self._chunks(0))
        span = f"bytes {start}-{self.size - 1}/{self.size}"
        return Reply(self._chunks(start), 206, [("Content-Range", span)])

    def _chunks(self, start):
        blocks = (self._rows.replace(_PREFIX.encode(), b"%08x" % n) for n in self._numbers)
        for whole in chain([self._header], blocks):
            chunk, start = whole[start:], max(start - len(whole), 0)
            self.sent += len(chunk)
            if self.sent > self.size / 2:
                self.is_half_sent.set()
            yield chunk


def offer_tables(host, percent):
    random, tables = np.random.default_rng(0), []
    for split, pictures in _PICTURES.items():
        count = -(-pictures * percent // 100 // _BLOCK)
        boxes = real.BOX_HEADER + real.CLICK_HEADER * (split == "train")
        for path, *parts in zip(
            real.table_paths(split),
            (boxes, real.LABEL_HEADER, real.LABEL_HEADER, real.CREDIT_HEADER),
            block(split, random),
            (*[range(count)] * 3, random.permutation(count)),
            strict=True,
        ):
            tables.append(Table(*parts))
            host.put(path, tables[-1])
    return tables


def kill_halfway(tables):
    largest = max(tables, key=lambda served: served.size)
    with subprocess.Popen([sys.executable, "-c", _INDEX]) as process:
        while not largest.is_half_sent.wait(1):
            if process.poll() is not None:
                raise RuntimeError("The indexing ended before it could be killed.")
        process.kill()


def main():
    options, rows = arguments(__doc__, percent=100), []
    with scratch() as folder, Host() as host:
        tables = offer_tables(host, options.percent)
        os.environ |= {f"CURATE_{name.upper()}_URL": host.url for name in PROVIDERS}
        steps = {"First use": "whole", "From the cache": "whole", "Killed and resumed": "killed"}
        for step, cache in steps.items():
            os.environ["CURATE_OPENIMAGES_CACHE"] = str(folder / cache)
            for served in tables:
                served.sent = 0
                served.is_half_sent.clear()
            if cache == "killed":
                kill_halfway(tables)
            candidates, seconds, peak = run_python("-c", _INDEX).result
            sent = sum(served.sent for served in tables) / 1e9
            rows.append((step, f"{candidates:,}", f"{sent:.2f}", round(seconds), f"{peak:.2f}"))
        stored = sum(path.stat().st_size for path in (folder / "whole").iterdir())
    print(f"The index takes {stored / 1e6:.1f} MB.")
    table(("Run", "Candidates", "GB downloaded", "CPU seconds", "Peak GB"), rows)


if __name__ == "__main__":
    main()
