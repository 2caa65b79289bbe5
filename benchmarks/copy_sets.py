"""The photos and options of the benchmarks of duplicates and of forgetting."""

import argparse
import io
from pathlib import Path

from PIL import Image

from benchmarks.edits import jpeg, scaled
from periocular.finders import DEFAULT_FINDER, FINDERS


def parser(description, photos):
    parser = argparse.ArgumentParser(description=description)
    for name in "london", "celeba", "cfp":
        parser.add_argument(f"--{name}", type=Path, help="its folder; left out if not given")
    parser.add_argument("--finder", choices=FINDERS, default=DEFAULT_FINDER)
    parser.add_argument("--photos", type=int, default=photos, help="of each set, to make copies of")
    return parser


def photo_sets(options):
    """Each set's photos by name. The constants were chosen on the first of each, so these begin
    with the last."""
    if options.london:
        yield "London", _read(options.london.glob("subjects/*/*.jpg"))
    if options.celeba:
        paths = sorted(options.celeba.rglob("*.jpg"), reverse=True)[: 2 * options.photos]
        yield "CelebA enlarged", {p.stem: jpeg(scaled(Image.open(p), 2), 92) for p in paths}
    if options.cfp:
        yield "CFP", _read(p for p in options.cfp.rglob("*.jpg") if p.parent.name != "profile")


def opened(data):
    return Image.open(io.BytesIO(data)).convert("RGB")


def _read(paths):
    return {"-".join(p.with_suffix("").parts[-3:]): p.read_bytes() for p in sorted(paths)[::-1]}
