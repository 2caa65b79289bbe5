"""The text tables of an export, each as a file's bytes."""

import json
from collections.abc import Iterator, Mapping, Sequence

from curate.corpus.splits import SPLITS
from curate.release.items import CREDITS, Choice, Item
from curate.tables.cells import csv_lines
from curate.tables.manifests import ORIGIN_COLUMNS, stamps_cell

_WORDS = {True: "yes", False: "no", None: "unknown"}


def manifest_columns(attributes: Sequence[str], private: bool) -> list[str]:
    return [
        *("id", "url", "sha256", "file", "split", *CREDITS, *attributes),
        *(*ORIGIN_COLUMNS.values(), "drawn_labels", "reviewed", "label_stamps"),
        *(("subject", "private") if private else ()),
    ]


def manifest_rows(items: Sequence[Item], attributes: Sequence[str], private: bool) -> bytes:
    """What `curate add` rebuilds the corpus from."""

    def row(item: Item) -> list[str | None]:
        drawn = [n for n, own in item.labels.items() if own.drawn and own.origin != "table"]
        return [
            *(item.id, item.url, item.url_hash, item.files.get("face"), item.split),
            *item.credits.values(),
            *_answers(item, attributes),
            *(_from_origin(item, origin) for origin in ORIGIN_COLUMNS),
            *(" ".join(sorted(drawn)), _WORDS[item.reviewed], stamps_cell(item.stamps)),
            *((item.subject, "yes") if private else ()),
        ]

    return csv_lines(map(row, items))


def image_folder_metadata(items: Sequence[Item], attributes: Sequence[str]) -> bytes:
    """Every value is a string, so that the splits agree on each column's type."""
    rows = (
        {
            "file_name" if kind == "face" else f"{kind}_file_name": path.partition("/")[2]
            for kind, path in item.files.items()
        }
        | {"id": item.id}
        | dict(zip(attributes, _answers(item, attributes), strict=True))
        | {name: value or "" for name, value in item.credits.items()}
        | {"url": item.url or "", "keyword_labels": _from_origin(item, "keyword")}
        for item in items
    )
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def celeba_lists(
    faces: Sequence[Choice], values: Mapping[str, Sequence[bool | None]]
) -> Iterator[tuple[str, bytes]]:
    """For all the attributes and for each alone, a list of labels and a list of splits.

    `values` has each attribute's value for each face. The format has no unknown, so each pair lists
    only the faces that have all its labels. Readers pair the two lists by row.
    """
    files = [face.files.get("face") for face in faces]
    for suffix, names in ("", list(values)), *((f"/{name}", [name]) for name in values):
        labels, sides = [], []
        for file, face, *own in zip(files, faces, *map(values.__getitem__, names), strict=True):
            if file and None not in own:
                labels.append(" ".join([file, *(" 1" if value else "-1" for value in own)]))
                sides.append(f"{file} {SPLITS.index(face.split)}\n")
        lines = [str(len(labels)), " ".join(names), *labels, ""]
        yield f"list_attr{suffix}.txt", "\n".join(lines).encode()
        yield f"list_eval_partition{suffix}.txt", "".join(sides).encode()


def _answers(item: Item, attributes: Sequence[str]) -> list[str]:
    return [_WORDS[item.value(name)] for name in attributes]


def _from_origin(item: Item, origin: str) -> str:
    return " ".join(sorted(name for name, label in item.labels.items() if label.origin == origin))
