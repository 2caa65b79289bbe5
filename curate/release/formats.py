"""The tables of a release, each as a file's bytes."""

import json
from collections.abc import Sequence

from curate.release.items import CREDITS, Item
from curate.tables.cells import write_csv

_WORDS = {True: "yes", False: "no", None: "unknown"}


def manifest(items: Sequence[Item], attributes: Sequence[str]) -> bytes:
    """What `curate add` rebuilds the corpus from. A hash is that of the bytes at its URL."""
    header = "id", "url", "sha256", "file", "split", *CREDITS, *attributes, "keyword_labels"

    def row(item: Item) -> list[str | None]:
        place = item.id, item.url, item.sha256 if item.url else None, item.file, item.split
        labels = *_answers(item, attributes), " ".join(item.keyword_labels)
        return [*place, *item.credits.values(), *labels]

    return write_csv(header, map(row, items))


def image_folder_metadata(items: Sequence[Item], attributes: Sequence[str]) -> bytes:
    """Every value is a string, so that the splits agree on each column's type."""
    rows = (
        {"file_name": f"{item.id}.jpg"}
        | dict(zip(attributes, _answers(item, attributes), strict=True))
        | {name: value or "" for name, value in item.credits.items()}
        | {"url": item.url or "", "keyword_labels": " ".join(item.keyword_labels)}
        for item in items
    )
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def list_attr(items: Sequence[Item], attributes: Sequence[str]) -> bytes:
    """CelebA's format has no unknown, so it lists only the faces that have all these labels."""
    rows = [
        " ".join([str(item.file), *(" 1" if item.labels[name] else "-1" for name in attributes)])
        for item in items
        if item.labels.keys() >= set(attributes)
    ]
    return "\n".join([str(len(rows)), " ".join(attributes), *rows, ""]).encode()


def list_eval_partition(items: Sequence[Item]) -> bytes:
    return "".join(f"{item.file} {2 if item.split == 'test' else 0}\n" for item in items).encode()


def _answers(item: Item, attributes: Sequence[str]) -> list[str]:
    return [_WORDS[item.labels.get(name)] for name in attributes]
