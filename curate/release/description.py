"""An export's tables, card and terms, written a batch of faces at a time."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq

from curate.common.templating import render
from curate.corpus.splits import SPLITS
from curate.discovery import MANIFEST
from curate.release import formats
from curate.release.croissant import About, croissant
from curate.release.items import Choice, Item
from curate.release.table import face_table
from curate.tables.cells import csv_lines
from curate.workspace import Workspace

_PARQUET = "faces.parquet"


def append(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(data)


class Description:
    def __init__(
        self, workspace: Workspace, folder: Path, attributes: list[str], about: About
    ) -> None:
        self._workspace, self._folder = workspace, folder
        self._attributes, self._about = attributes, about
        self._written = {_PARQUET}
        self._content = hashlib.sha256()
        self._licences, self._finders = Counter[str](), set[str]()
        self._values: dict[str, list[bool | None]] = {name: [] for name in attributes}
        # How many known values each origin gave, and those that gave any answer at all.
        self._origins = {name: Counter[str]() for name in attributes}
        self._voices = {name: set[str]() for name in attributes}

    def write(
        self,
        faces: list[Choice],
        batches: Iterable[list[Item]],
        pictures: Iterable[tuple[str, bytes]],
    ) -> str:
        """`pictures` has each one's path and hash. Returns the export's fingerprint."""
        names, private = self._attributes, self._about.private
        for file, hashed in pictures:
            self._content.update(f"{file} {hashed.hex()}\n".encode())
        self._content.update(header := csv_lines([formats.manifest_columns(names, private)]))
        self._append(MANIFEST, header)
        with ExitStack() as stack:
            parquet = None
            for items in batches:
                table = face_table(self._workspace, items, names, private=private)
                parquet = parquet or stack.enter_context(
                    pq.ParquetWriter(self._folder / _PARQUET, table.schema)
                )
                parquet.write_table(table)
                self._add_rows(items)
                self._count(items)
        about = replace(self._about, fingerprint=self._content.hexdigest()[:16])
        for file, data in self._summaries(faces, about):
            self._append(file, data)
        return about.fingerprint

    def delete(self) -> None:
        for file in self._written:
            (self._folder / file).unlink()

    def _append(self, file: str, data: bytes) -> None:
        self._written.add(file)
        append(self._folder / file, data)

    def _add_rows(self, items: list[Item]) -> None:
        names, private = self._attributes, self._about.private
        self._append(MANIFEST, formats.manifest_rows(items, names, private))
        # Stamps are random, so stay out of the fingerprint.
        unstamped = [replace(item, stamps=()) for item in items]
        self._content.update(formats.manifest_rows(unstamped, names, private))
        for split in SPLITS:
            if own := [item for item in items if item.split == split and item.shard is not None]:
                self._append(f"{split}/metadata.jsonl", formats.image_folder_metadata(own, names))

    def _count(self, items: list[Item]) -> None:
        self._licences.update(item.source["licence"] or "None recorded" for item in items)
        self._finders.update(item.source["finder"] for item in items)
        for name in self._attributes:
            labels = [item.labels[name] for item in items if name in item.labels]
            self._values[name] += (item.value(name) for item in items)
            self._origins[name].update(own.origin for own in labels if own.value is not None)
            self._voices[name].update(own.origin for own in labels)

    def _summaries(self, faces: list[Choice], about: About) -> Iterator[tuple[str, bytes]]:
        yield from formats.celeba_lists(faces, self._values)
        splits = Counter(face.split for face in faces if face.shard is not None)
        definitions = {name: self._workspace.catalogue[name].definition for name in self._values}
        facts = {
            "about": about,
            "faces": len(faces),
            "splits": {split: splits[split] for split in SPLITS if split in splits},
            "licences": self._licences,
            "finders": sorted(self._finders),
            "definitions": definitions,
            "values": {name: Counter(values) for name, values in self._values.items()},
            "origins": self._origins,
        }
        yield "README.md", render("dataset_card.md", **facts).encode()
        terms = "NOT_FOR_RELEASE.md" if about.private else "LICENSE.md"
        yield terms, render("dataset_terms.md", **facts).encode()
        if not about.private:
            # Our definition holds only for labels that people gave with it before them.
            ours = {n for n, own in self._voices.items() if own & {"annotator", "correction"}}
            meanings = {
                name: text if name in ours else "As its source defined it"
                for name, text in definitions.items()
            }
            with (self._folder / MANIFEST).open("rb") as manifest:
                hashed = hashlib.file_digest(manifest, "sha256").hexdigest()
            licences = list(self._licences)
            yield "croissant.json", croissant(about, meanings, licences, hashed, bool(splits))
