"""The text tables of an export, each as a file's bytes."""

import json
from collections.abc import Iterator, Sequence

from curate.corpus.splits import SPLITS
from curate.release.items import CREDITS, Item
from curate.tables.cells import write_csv
from curate.tables.manifests import ORIGIN_COLUMNS, stamps_cell

_WORDS = {True: "yes", False: "no", None: "unknown"}


def manifest_columns(attributes: Sequence[str], private: bool) -> list[str]:
    return [
        *("id", "url", "sha256", "file", "split", *CREDITS, *attributes),
        *(*ORIGIN_COLUMNS.values(), "drawn_labels", "reviewed", "label_stamps"),
        *(("subject", "private") if private else ()),
    ]


def manifest(items: Sequence[Item], attributes: Sequence[str], private: bool) -> bytes:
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

    return write_csv(manifest_columns(attributes, private), map(row, items))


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


def celeba_lists(items: Sequence[Item], attributes: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """For all the attributes and for each alone, a list of labels and a list of splits.

    The format has no unknown, so each pair lists only the faces that have all its labels. Readers
    pair the two lists by row.
    """
    for suffix, names in ("", attributes), *((f"/{name}", [name]) for name in attributes):
        known = [item for item in items if all(item.value(name) is not None for name in names)]
        labels = [
            " ".join([item.files["face"], *(" 1" if item.value(name) else "-1" for name in names)])
            for item in known
        ]
        sides = [f"{item.files['face']} {SPLITS.index(item.split)}\n" for item in known]
        yield (
            f"list_attr{suffix}.txt",
            "\n".join([str(len(known)), " ".join(names), *labels, ""]).encode(),
        )
        yield f"list_eval_partition{suffix}.txt", "".join(sides).encode()


def _answers(item: Item, attributes: Sequence[str]) -> list[str]:
    return [_WORDS[item.value(name)] for name in attributes]


def _from_origin(item: Item, origin: str) -> str:
    return " ".join(sorted(name for name, label in item.labels.items() if label.origin == origin))
