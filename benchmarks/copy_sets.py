"""The photos and options of the benchmarks of duplicates and of forgetting."""

import io
from pathlib import Path

from PIL import Image

from benchmarks.common import parser_of
from benchmarks.edits import jpeg, scaled


def parser(description, photos):
    parser = parser_of(description)
    for name in "london", "celeba", "cfp":
        parser.add_argument(f"--{name}", type=Path, help="its folder; left out if not given")
    parser.add_argument("--photos", type=int, default=photos, help="of each set, to make copies of")
    return parser


def photo_sets(options):
    """Each set's photos by name, from the last: the constants were chosen on the first ones."""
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
