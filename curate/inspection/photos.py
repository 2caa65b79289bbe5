"""Which images are one photograph. The corpus asks this only of the faces that it can use."""

from collections.abc import Collection, Iterator
from itertools import chain, groupby
from operator import itemgetter

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from curate.common.bars import Cause
from curate.corpus.clusters import Clusters
from curate.corpus.stored import stored_face
from curate.duplicates.fingerprint import (
    WHOLE,
    WORDS,
    differing_bits,
    same_picture,
    whole_hashes,
    whole_view,
    words,
)
from curate.duplicates.index import HashIndex
from curate.duplicates.keypoints import copies_by_keypoints
from curate.workspace import Workspace
from periocular.image import Picture

# Of the 256 in a whole picture's hash. Two shots from one studio can be as near as 16.
_MOST_BITS = 12


def photographs(
    workspace: Workspace, image_ids: Collection[int]
) -> tuple[dict[int, int], dict[int, int]]:
    """For each image, one that stands for its copies, and one that stands for its versions too."""
    db, clusters = workspace.db, Clusters(workspace)
    relatives = db.clusters.relatives(image_ids)
    copies, versions = (DisjointSet(row["id"] for row in relatives) for _ in range(2))
    for _, rows in groupby(relatives, itemgetter("cluster")):
        firsts: list[int] = []
        for _, image, kept in sorted(rows, key=lambda r: (r["kept_id"] != r["id"], r["id"])):
            first = kept or clusters.copy_among(image, firsts) or image
            copies.merge(first, image)
            if first == image:
                first = clusters.version_among(image, firsts) or image
                firsts.append(image)
            versions.merge(first, image)
    for pair in _alike_as_wholes(workspace, image_ids):
        versions.merge(*pair)
    for pair in _copies_without_faces(workspace, image_ids):
        copies.merge(*pair)
        versions.merge(*pair)
    return {image: copies[image] for image in copies}, {image: versions[image] for image in copies}


def _alike_as_wholes(workspace: Workspace, image_ids: Collection[int]) -> Iterator[tuple[int, int]]:
    """A copy may be too blurred for the pixel check, and still show the same whole picture."""
    index, known = HashIndex(), dict[int, np.ndarray]()
    for image, fingerprint in chain.from_iterable(workspace.db.clusters.fingerprints(image_ids)):
        known[image] = words(fingerprint)
        for other in index.candidates(fingerprint):
            if same_picture(known[image][0], known[other]).any():
                yield other, image
        index.add([image], fingerprint)


def _copies_without_faces(
    workspace: Workspace, image_ids: Collection[int]
) -> Iterator[tuple[int, int]]:
    """Each pair has a picture in which no face was found."""
    db = workspace.db
    prints = chain.from_iterable(db.clusters.fingerprints(image_ids))
    hashes = {image: words(fingerprint)[0, WHOLE] for image, fingerprint in prints}
    rows = (db.images.get(image) for image in sorted(set(image_ids) - hashes.keys()))
    views = {row["id"]: whole_view(Picture(row["jpeg"])) for row in rows if row and row["jpeg"]}
    # The hash of a blank picture is noise.
    faceless = {
        image: np.frombuffer(whole_hashes(view), "<u8").reshape(2, WORDS)
        for image, view in views.items()
        if view.std() > 2
    }
    if not faceless:
        return
    ids = np.array([*hashes, *faceless])
    known = np.array([*hashes.values(), *(both_ways[0] for both_ways in faceless.values())])
    for image, both_ways in faceless.items():
        near = differing_bits(both_ways[:, None], known).min(axis=0) <= _MOST_BITS
        yield from ((image, other) for other in ids[near].tolist())
    # A face that is missed in one copy is seldom good in another.
    for image in sorted(db.images.rejections().keys() & hashes.keys()):
        if (row := db.images.get(image)) and row["cause"] == Cause.QUALITY:
            views[image] = whole_view(stored_face(workspace, image).picture())
    order = list(views)
    for first, second in copies_by_keypoints(list(views.values())):
        if order[first] in faceless:
            yield order[first], order[second]
