"""`add` against a plain script, and the cost of the hash search."""

import os
import time
import tracemalloc

import dlib
import imagehash
import numpy as np
from PIL import Image

from benchmarks.common import CURRENT, comparing, parser_of, run_python, scratch, table, timed
from benchmarks.variations import write_variations
from curate.duplicates.index import HashIndex
from curate.ingest.analysis import analyse
from data_manifests.model_files import locate_model
from periocular.finders import DEFAULT_FINDER
from periocular.image import Picture

_OVERSIZED = """
import json, resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
from curate.ingest.analysis import analyse
started = time.perf_counter()
reason = analyse(open(sys.argv[1], "rb").read(), sys.argv[2])
print(json.dumps([reason, time.perf_counter() - started]))
"""


def plain(paths):
    """The plain script's seconds and CPU seconds for all the photos, from about fifty of them."""
    detector = dlib.get_frontal_face_detector()
    predictor = dlib.shape_predictor(str(locate_model("dlib_landmarks")))

    def read(path):
        image = Image.open(path).convert("RGB")
        imagehash.phash(image)
        pixels = np.asarray(image)
        for box in detector(pixels, 0):
            predictor(pixels, box)

    started = time.process_time()
    seconds = [timed(read, path) for path in paths[:: len(paths) // 50 + 1]]
    return len(paths) / len(seconds) * np.array([sum(seconds), time.process_time() - started])


def search(paths):
    """A million hashes whose bits are as lopsided as real faces', which crowds them together."""
    faces = [analyse(path.read_bytes(), DEFAULT_FINDER).face for path in paths[:200]]
    real = [face.fingerprint for face in faces]
    odds = (
        np.unpackbits(np.frombuffer(b"".join(real), np.uint8)).reshape(len(real), -1).mean(axis=0)
    )
    random, index = np.random.default_rng(0), HashIndex()
    chunks = [
        np.packbits(random.random((50_000, len(odds)), np.float32) < odds).tobytes()
        for _ in range(20)
    ]
    tracemalloc.start()
    for number, chunk in enumerate(chunks):
        index.add(list(range(50_000 * number, 50_000 * (number + 1))), chunk)
    index.candidates(real[0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    searching = np.median([timed(index.candidates, f.fingerprint, f.stretched) for f in faces])
    decoding = np.median([timed(lambda p: Picture(p.read_bytes()), path) for path in paths[:60]])
    reading = np.median(
        [timed(lambda p: analyse(p.read_bytes(), DEFAULT_FINDER), path) for path in paths[:60]]
    )
    return [
        ("Search among 1,000,000 hashes", f"{1000 * searching:.1f} ms, {peak / 1e9:.2f} GB"),
        (
            "Reading one image: decoding alone, and in all",
            f"{1000 * decoding:.1f} ms, {1000 * reading:.1f} ms",
        ),
    ]


def main():
    options = comparing(parser_of(__doc__, "london", photos=1000, side=1414))
    with scratch() as folder:
        originals = sorted(options.london.glob("subjects/*/*.jpg"))[: options.photos]
        paths = write_variations(originals, folder / "photos", options.photos, options.side)
        (theirs, their_cpu), rows = plain(paths), []
        jobs = [(version, "add") for version in options.versions] + [(CURRENT, "add --adults")]
        for number, (version, command) in enumerate(jobs):
            before = sum(os.times()[2:4])
            run = version.run(folder / str(number), *command.split(), folder / "photos")
            busy = sum(os.times()[2:4]) - before
            work = f"{version.name}: `{command}` of {len(paths):,}, keeping {run.result['kept']:,}"
            speed = f"{run.seconds:.1f} s, {theirs / run.seconds:.1f} times as fast"
            rows.append((work, f"{speed}; {busy:.1f} CPU s, {their_cpu / busy:.1f} times less"))
        Image.new("1", (30_000, 30_000)).save(folder / "huge.png")
        reason, seconds = run_python("-c", _OVERSIZED, folder / "huge.png", DEFAULT_FINDER).result
        rows += [
            ("The plain script", f"{theirs:.1f} s; {their_cpu:.1f} CPU s"),
            *search(paths),
            ("900 megapixels under a 2 GB cap", f"{reason.partition(':')[0]}, in {seconds:.2f} s"),
        ]
    table(("Work", "Cost"), rows)


if __name__ == "__main__":
    main()
