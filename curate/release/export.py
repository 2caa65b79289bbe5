"""Writing a release."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from curate.common.licences import licence_url
from curate.common.names import absolute, path_text
from curate.common.templating import render
from curate.corpus.decisions import follow_settings
from curate.corpus.records import label_counts
from curate.release import formats
from curate.release.croissant import About, croissant
from curate.release.folder import drafting, require_empty
from curate.release.items import Item, releasable
from curate.workspace import Workspace
from data_manifests.errors import CurateError


@dataclass(frozen=True)
class Exported:
    """Of the `faces` in the manifest, `images` have pixels. `withheld` says why not more."""

    folder: str
    faces: int
    images: int
    attributes: list[str]
    withheld: dict[str, int]


def export(
    workspace: Workspace,
    folder: str | Path = "curate-export",
    *,
    name: str = "periocular-attributes",
    publisher: str = "Not stated",
    url: str | None = None,
    with_ethnicity: bool = False,
) -> Exported:
    """Write an image folder, a card, Croissant metadata, CelebA's lists and a manifest.

    Pictures are aligned faces, with no metadata. They leave only under a licence that allows it,
    and crawled ones only once a person has seen them. `folder` must be new or empty.
    """
    target = absolute(folder)
    require_empty(target)
    workspace.require_corpus()
    with workspace.writing() as db:
        follow_settings(workspace)
        attributes = [
            attribute
            for attribute, counts in label_counts(workspace).items()
            if counts.yes + counts.no
            and (with_ethnicity or not workspace.catalogue[attribute].sensitive)
        ]
        with db.transaction():
            items, withheld = releasable(workspace, attributes)
        if not items:
            raise CurateError(
                "No kept face may be exported. A crawled one must first be reviewed. If you may "
                "publish your own photos, add them again with their terms: "
                "`curate add FOLDER --licence CC-BY-4.0 --creator NAME`."
            )
        about = About(name, publisher, url or "https://example.org/not-yet-published")
        with drafting(workspace, target) as draft:
            for file, content in _files(workspace, items, attributes, about):
                (draft / file).parent.mkdir(parents=True, exist_ok=True)
                (draft / file).write_bytes(content)
    images = sum(item.file is not None for item in items)
    return Exported(path_text(target), len(items), images, attributes, withheld)


def _files(
    workspace: Workspace, items: list[Item], attributes: list[str], about: About
) -> Iterator[tuple[str, bytes]]:
    shown = [item for item in items if item.file]
    for done, item in enumerate(shown, 1):
        jpeg = workspace.db.images.thumbnail(item.image_id) or b""
        if item.url:
            workspace.db.blocklist.add("exported", [hashlib.sha256(jpeg).digest()])
        workspace.progress("Exporting", done, len(shown))
        yield str(item.file), jpeg
    splits = Counter(item.split for item in shown)
    for split in splits:
        own = [item for item in shown if item.split == split]
        yield f"{split}/metadata.jsonl", formats.image_folder_metadata(own, attributes)
    yield "list_attr.txt", formats.list_attr(shown, attributes)
    yield "list_eval_partition.txt", formats.list_eval_partition(shown)
    for attribute in attributes:
        yield f"list_attr/{attribute}.txt", formats.list_attr(shown, [attribute])

    manifest = formats.manifest(items, attributes)
    definitions = {attribute: workspace.catalogue[attribute].definition for attribute in attributes}
    licences = Counter(item.credits["licence"] or "None recorded" for item in items)
    terms = sorted({licence_url(licence) or licence for licence in licences})
    yield "manifest.csv", manifest
    yield "croissant.json", croissant(about, definitions, terms, manifest, bool(shown))
    card = render(
        "dataset_card.md",
        about=about,
        faces=len(items),
        splits=dict(sorted(splits.items(), reverse=True)),
        licences=licences,
        definitions=definitions,
        values={name: Counter(item.labels.get(name) for item in items) for name in attributes},
        by_keyword=Counter(name for item in items for name in item.keyword_labels),
    )
    yield "README.md", card.encode()
