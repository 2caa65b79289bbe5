"""Writing an export's files."""

import hashlib
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq

from curate.common.names import path_text
from curate.common.templating import render
from curate.corpus.splits import SPLITS
from curate.db.bars import Mark
from curate.discovery import MANIFEST
from curate.release import formats
from curate.release.croissant import About, croissant
from curate.release.folder import drafting
from curate.release.items import Item, still_allowed
from curate.release.pictures import each_jpeg
from curate.release.table import face_table
from curate.workspace import Workspace
from data_manifests.errors import CurateError


def write_export(
    workspace: Workspace, target: Path, items: list[Item], attributes: list[str], about: About
) -> tuple[list[Item], str]:
    """Returns the items that were written, and their fingerprint."""
    with drafting(workspace, target, private=about.private) as draft:
        hashes = {}
        for file, data in _pictures(workspace, items):
            hashes[file] = hashlib.sha256(data).hexdigest()
            _write(draft / file, data)
        # No decision can come between this last look and the export's end.
        with workspace.db.transaction():
            items = still_allowed(workspace, items, private=about.private)
            if not items:
                raise CurateError(
                    "Every face was taken out of use meanwhile. Nothing was exported."
                )
            for file in hashes.keys() - {file for item in items for file in item.files.values()}:
                (draft / file).unlink()
                del hashes[file]
            content = hashlib.sha256("".join(f"{f} {h}\n" for f, h in hashes.items()).encode())
            # Stamps are random, so stay out of the fingerprint.
            unstamped = [replace(item, stamps=()) for item in items]
            content.update(formats.manifest(unstamped, attributes, about.private))
            about = replace(about, fingerprint=content.hexdigest()[:16])
            for file, data in _descriptions(workspace, items, attributes, about):
                _write(draft / file, data)
            faces = (name for item in items for name in (item.id, item.source["sha256"]))
            workspace.db.exports.add(path_text(target), faces)
    return items, about.fingerprint


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _pictures(workspace: Workspace, items: list[Item]) -> Iterator[tuple[str, bytes]]:
    from_web = []
    for item, jpegs in each_jpeg(workspace, [item for item in items if item.files]):
        if item.source["from_web"]:
            from_web += [hashlib.sha256(jpeg).digest() for jpeg in jpegs.values()]
        yield from ((item.files[kind], jpeg) for kind, jpeg in jpegs.items())
    # So that the matchers refuse these crops, as they do the crawled files.
    workspace.db.bars.mark(Mark.EXPORTED, from_web)


def _descriptions(
    workspace: Workspace, items: list[Item], attributes: list[str], about: About
) -> Iterator[tuple[str, bytes]]:
    manifest = formats.manifest(items, attributes, about.private)
    yield MANIFEST, manifest
    shown = [item for item in items if item.files]
    splits = Counter(item.split for item in shown)
    for split in splits:
        own = [item for item in shown if item.split == split]
        yield f"{split}/metadata.jsonl", formats.image_folder_metadata(own, attributes)
    yield from formats.celeba_lists(shown, attributes)
    table = io.BytesIO()
    pq.write_table(face_table(workspace, items, attributes, private=about.private), table)
    yield "faces.parquet", table.getvalue()

    definitions = {name: workspace.catalogue[name].definition for name in attributes}
    licences = Counter(item.source["licence"] or "None recorded" for item in items)
    facts = {
        "about": about,
        "faces": len(items),
        "splits": {split: splits[split] for split in SPLITS if split in splits},
        "licences": licences,
        "finders": sorted({item.source["finder"] for item in items}),
        "definitions": definitions,
        "values": {name: Counter(item.value(name) for item in items) for name in attributes},
        "origins": {
            name: Counter(i.labels[name].origin for i in items if i.value(name) is not None)
            for name in attributes
        },
    }
    yield "README.md", render("dataset_card.md", **facts).encode()
    terms = "NOT_FOR_RELEASE.md" if about.private else "LICENSE.md"
    yield terms, render("dataset_terms.md", **facts).encode()
    if not about.private:
        # Our definition holds only for labels that people gave with it before them.
        given = {
            name: {i.labels[name].origin for i in items if name in i.labels} for name in attributes
        }
        meanings = {
            name: text if given[name] & {"annotator", "correction"} else "As its source defined it"
            for name, text in definitions.items()
        }
        yield "croissant.json", croissant(about, meanings, list(licences), manifest, bool(shown))
