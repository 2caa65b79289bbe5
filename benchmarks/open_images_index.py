"""The memory and time to index Open Images, from generated tables of the real sizes."""

import os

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
    return ["".join(rows).encode() for rows in (boxes, labels, credits)]


def serving(header, rows, numbers):
    def chunks():
        yield f"{header}\n".encode()
        for number in numbers:
            yield rows.replace(_PREFIX.encode(), f"{number:08x}".encode())

    return lambda _: Reply(chunks())


def main():
    options, random, served = arguments(__doc__, percent=100), np.random.default_rng(0), 0
    with scratch() as folder, Host() as host:
        for split, pictures in _PICTURES.items():
            count = -(-pictures * options.percent // 100 // _BLOCK)
            boxes = real.BOX_HEADER + real.CLICK_HEADER * (split == "train")
            for path, header, rows, numbers in zip(
                real.table_paths(split),
                (boxes, real.LABEL_HEADER, real.CREDIT_HEADER),
                block(split, random),
                (range(count), range(count), random.permutation(count)),
                strict=True,
            ):
                host.put(path, serving(header, rows, numbers))
                served += len(rows) * count
        os.environ.update({f"CURATE_{name.upper()}_URL": host.url for name in PROVIDERS})
        os.environ["CURATE_OPENIMAGES_CACHE"] = str(folder)
        runs = {name: run_python("-c", _INDEX) for name in ("First use", "From the cache")}
        stored = sum(path.stat().st_size for path in folder.iterdir())
    print(f"{served / 1e9:.2f} GB of tables gave an index of {stored / 1e6:.1f} MB.")
    table(
        ("Run", "Candidates", "CPU seconds", "Peak GB"),
        (
            (name, f"{run.result[0]:,}", round(run.result[1]), f"{run.result[2]:.2f}")
            for name, run in runs.items()
        ),
    )


if __name__ == "__main__":
    main()
