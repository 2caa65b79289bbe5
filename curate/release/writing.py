"""Writing the corpus out: as a public release, or whole for the user's own work."""

import hashlib
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

from curate.common.names import absolute, path_text
from curate.common.templating import render
from curate.corpus.decisions import follow_settings
from curate.discovery import MANIFEST
from curate.release import formats
from curate.release.croissant import About, croissant
from curate.release.dataset import labelled_attributes
from curate.release.folder import drafting, require_empty
from curate.release.items import UNREVIEWED, Item, choose_items
from curate.release.pictures import each_jpeg
from curate.release.table import face_table
from curate.workspace import Workspace
from data_manifests.errors import CurateError


@dataclass(frozen=True)
class Exported:
    """What an export holds.

    Attributes
    ----------
    faces, images
        The faces in the manifest, and how many of them come with pictures.
    withheld
        For each reason, the number of kept faces that give no picture.
    fingerprint
        A hash of the manifest and the pictures. Two exports of the same content share it.
    sensitive_left_out
        The sensitive attributes that have labels, but were not asked for.
    """

    folder: str
    faces: int
    images: int
    attributes: list[str]
    withheld: dict[str, int]
    private: bool
    version: str
    fingerprint: str
    sensitive_left_out: list[str]


def export(
    workspace: Workspace,
    folder: str | Path = "curate-export",
    *,
    name: str = "periocular-attributes",
    publisher: str = "Not stated",
    url: str | None = None,
    with_ethnicity: bool = False,
    private: bool = False,
    version: str = "1.0.0",
) -> Exported:
    """Write the faces and their eye crops as an image folder, with tables, a card and a manifest.

    In a public export, a picture leaves only under a licence that allows it, and nothing of a
    crawled one leaves until a person has seen it. No picture carries metadata.

    Parameters
    ----------
    workspace : Workspace
    folder : str or Path
        A new or empty folder.
    name, publisher, url, version : str
        For the card and the Croissant metadata.
    with_ethnicity : bool
        Include the labels of ethnicity and other sensitive attributes.
    private : bool
        Export every kept face, with its source, subject and quality measures, marked as not for
        release.

    Returns
    -------
    Exported

    Examples
    --------
    >>> curate.export(workspace, "for-training", private=True).images
    118
    """
    target = absolute(folder)
    require_empty(target)
    if not re.fullmatch(r"\w[\w.+-]{0,39}", version, re.ASCII):
        raise CurateError(f"A version is a short name such as 1.2.0, not {version!r}.")
    workspace.require_corpus()
    with workspace.writing():
        follow_settings(workspace)
        attributes = labelled_attributes(workspace, sensitive=with_ethnicity)
        items, withheld = choose_items(workspace, attributes, private=private)
        if not items:
            raise CurateError(_why_nothing(withheld))
        content = hashlib.sha256()
        with drafting(workspace, target, private=private) as draft:
            for file, data in _content(workspace, items, attributes, private):
                content.update(f"{file} {hashlib.sha256(data).hexdigest()}\n".encode())
                _write(draft / file, data)
            place = url or "https://example.org/not-yet-published"
            about = About(name, publisher, place, version, content.hexdigest()[:16], private)
            for file, data in _descriptions(workspace, items, attributes, about):
                _write(draft / file, data)
    left_out = [n for n in labelled_attributes(workspace, sensitive=True) if n not in attributes]
    images = sum(bool(item.files) for item in items)
    return Exported(
        *(path_text(target), len(items), images, attributes, withheld),
        *(private, version, about.fingerprint, left_out),
    )


def _why_nothing(withheld: dict[str, int]) -> str:
    if not withheld:
        return "There is no kept face to export. `curate list` says why each was rejected."
    causes = "; ".join(f"for {number:,}, {reason}" for reason, number in withheld.items())
    remedy = (
        "Crawled faces can be published once they are reviewed: `curate review push`."
        if set(withheld) == {UNREVIEWED}
        else "If you may publish your own photos, add them again with their terms: "
        "`curate add FOLDER --licence CC-BY-4.0 --creator NAME`."
    )
    return (
        f"No kept face may be published: {causes}. For your own work, make a private export: "
        f"`curate export --private`. {remedy}"
    )


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _content(
    workspace: Workspace, items: list[Item], attributes: list[str], private: bool
) -> Iterator[tuple[str, bytes]]:
    """The files from which all the others follow."""
    from_web = []
    for item, jpegs in each_jpeg(workspace, [item for item in items if item.files]):
        if item.source["from_web"]:
            from_web += [hashlib.sha256(jpeg).digest() for jpeg in jpegs.values()]
        yield from ((item.files[kind], jpeg) for kind, jpeg in jpegs.items())
    # So that the matchers refuse these crops, as they do the crawled files.
    workspace.db.blocklist.add("exported", from_web)
    yield MANIFEST, formats.manifest(items, attributes, private)


def _descriptions(
    workspace: Workspace, items: list[Item], attributes: list[str], about: About
) -> Iterator[tuple[str, bytes]]:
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
        "splits": dict(sorted(splits.items(), reverse=True)),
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
        manifest = formats.manifest(items, attributes, private=False)
        # Our definition holds only for labels that people gave with it before them.
        given = {
            name: {i.labels[name].origin for i in items if name in i.labels} for name in attributes
        }
        meanings = {
            name: text if given[name] & {"annotator", "correction"} else "As its source defined it"
            for name, text in definitions.items()
        }
        yield "croissant.json", croissant(about, meanings, list(licences), manifest, bool(shown))
