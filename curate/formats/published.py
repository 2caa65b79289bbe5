"""The lists of CelebA and LFW, which are no ordinary tables."""

import re
from pathlib import Path

from curate.formats.grids import Grid
from data_manifests.attributes import slug

_CELEBA_ATTRIBUTES = re.compile(r"\s*\d+\s*[\r\n][^\r\n,;]+[\r\n]\s*\S+[^\S\r\n]+-?[01]\s")
_CELEBA_SPLITS = {"0": "train", "1": "val", "2": "test"}
_PAIR = re.compile(r"\s*(\S+\.(?:jpg|png))[ \t,;]+(\d+)\s*")
_LFW_HEADER = re.compile(r"^(?:#\t)?person\timagenum\t", re.MULTILINE)


def published_grid(path: Path, text: str) -> Grid | None:
    """The rows under a header that names the file's column. None for any other text."""
    if _CELEBA_ATTRIBUTES.match(text[:20_000] + "\n"):
        _, (line, headings), *rows = _split(text, None)
        return [(line, ["file", *headings]), *rows]
    if _LFW_HEADER.search(text[:1000]):
        return _lfw_attributes(text)
    # A file and a number could be anything, so only their name tells what these two lists are.
    if slug(path.name).startswith("identity_celeba"):
        return _pairs(text, "subject", {})
    if slug(path.name).startswith("list_eval_partition"):
        return _pairs(text, "split", _CELEBA_SPLITS)
    return None


def _split(text: str, separator: str | None) -> Grid:
    lines = enumerate(text.splitlines(), 1)
    return [(number, line.strip().split(separator)) for number, line in lines if line.strip()]


def _pairs(text: str, heading: str, names: dict[str, str]) -> Grid | None:
    lines = [
        (n, _PAIR.fullmatch(line)) for n, line in enumerate(text.splitlines(), 1) if line.strip()
    ]
    rows = [(n, [pair[1], names.get(pair[2], pair[2])]) for n, pair in lines if pair]
    # Kaggle's copies have a header.
    return [(0, ["file", heading]), *rows] if rows and all(p for _, p in lines[1:]) else None


def _lfw_attributes(text: str) -> Grid:
    """Its numbers are a classifier's scores, whose sign is the answer."""
    grid: Grid = []
    for line, cells in _split(text.replace("#\tperson", "person", 1), "\t"):
        if cells[0] == "person":
            grid.append((line, ["file", *cells]))
        elif grid and cells[1:]:
            person = cells[0].replace(" ", "_")
            file = f"{person}/{person}_{cells[1].zfill(4)}.jpg"
            grid.append((line, [file, person, cells[1], *map(_sign, cells[2:])]))
    return grid


def _sign(score: str) -> str:
    try:
        return "1" if float(score) > 0 else "-1" if float(score) <= 0 else ""
    except ValueError:
        return score
