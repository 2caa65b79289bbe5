"""Comparing stored images. Those that may be copies of each other share a cluster."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import groupby
from operator import itemgetter

import numpy as np

from curate.corpus.stored import thumbnail_of
from curate.db import Database
from curate.duplicates.choice import Contender, is_better
from curate.duplicates.fingerprint import distances, words
from curate.duplicates.hash_check import EyeHashes, HashCheck
from curate.duplicates.index import HashIndex
from curate.duplicates.pixel_check import Comparison, compare
from curate.duplicates.registration import Crop, decoded
from curate.settings import LOOSEST_SIMILARITY
from curate.workspace import Workspace
from periocular.finders import finder_named

# Among many frames of a video, only those with the nearest hashes are compared.
_MOST_TO_CHECK = 4


class Clusters:
    """The `Likenesses` of stored images. Each pair's pixels are compared once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._db, self._settings = workspace, workspace.db, workspace.settings
        self._crop = lru_cache(maxsize=128)(partial(stored_crop, workspace))
        self._fingerprint = lru_cache(maxsize=None)(self._db.clusters.fingerprint)

    def link(
        self,
        image_id: int,
        fingerprint: bytes,
        index: HashIndex,
        edges: bytes,
        stretched: bytes = b"",
    ) -> None:
        """Join an image to the clusters of its likely copies, and add it to the index."""
        clusters = self._db.clusters
        clusters.record_arrival(image_id, index.made_at, edges)
        for other in (
            *index.candidates(fingerprint, stretched),
            *self._unseen_with_eyes_of(image_id),
        ):
            own_cluster, cluster = clusters.of(image_id), clusters.of(other)
            if own_cluster is None or cluster is None or cluster == own_cluster:
                continue
            if self._compare(image_id, other).similarity >= LOOSEST_SIMILARITY:
                clusters.merge(own_cluster, cluster)
        index.add([image_id], fingerprint)

    def copy_among(self, image_id: int, others: Sequence[int]) -> int | None:
        alike = self._alike(image_id, others)
        return next((other for other in alike if self._compare(image_id, other).same_eyes), None)

    def version_among(self, image_id: int, others: Sequence[int]) -> int | None:
        return next(iter(self._alike(image_id, others)), None)

    def is_better(self, image_id: int, other: int) -> bool:
        return is_better(self._contender(image_id), self._contender(other))

    def versions_of(self, image_ids: Iterable[int]) -> set[int]:
        """These images, their copies and their retouched versions, whether kept or not."""
        found = set(image_ids)
        for _, rows in groupby(self._db.clusters.relatives(found), itemgetter("cluster")):
            kept = {row["id"]: row["kept_id"] for row in rows}
            named = [image for image in kept if image in found]
            same = {i for i in kept if i in found or self.version_among(i, named)}
            groups = {kept[image] for image in same} - {None}
            found |= same | {image for image in kept if kept[image] in groups}
        return found

    def _contender(self, image_id: int) -> Contender:
        row = dict(self._db.clusters.contender(image_id))
        scheme, landmarks = finder_named(row.pop("finder")).scheme, row.pop("landmarks")
        return Contender(**row, stretch=scheme.stretch(scheme.from_bytes(landmarks)))

    def _alike(self, image_id: int, others: Sequence[int]) -> Iterable[int]:
        if len(others) > _MOST_TO_CHECK:
            own, *rest = (self._fingerprint(image) for image in (image_id, *others))
            if not (own and all(rest)):  # Measured again, an image may have lost its face.
                return self._alike(image_id, [o for o in others if own and self._fingerprint(o)])
            bits, _ = distances(words(own)[0], words(b"".join(rest)))
            others = [others[i] for i in sorted(np.argsort(bits, kind="stable")[:_MOST_TO_CHECK])]
        least = self._settings.duplicates.min_similarity
        return (other for other in others if self._compare(image_id, other).similarity >= least)

    def _compare(self, first: int, second: int) -> Comparison:
        if stored := self._db.clusters.pixel_check(first, second):
            return Comparison(stored["similarity"], bool(stored["same_eyes"]))
        one, other = self._crop(first), self._crop(second)
        if one and other:
            # The check is not quite symmetric, so content decides which goes first.
            (_, earlier), (_, later) = sorted((one, other), key=lambda entry: entry[0])
            result = compare(earlier, later)
        else:
            agree = self._hashes_agree(first, second) if one else self._hashes_agree(second, first)
            result = Comparison(float(agree), agree)
        self._db.clusters.set_pixel_check(first, second, *result)
        return result

    def _hashes_agree(self, image_id: int, unseen_id: int) -> bool:
        """For a minor's picture, of which only hashes are stored."""
        image, unseen = self._db.images.get(image_id), self._db.images.get(unseen_id)
        if not (image and unseen and image["fingerprint"] and unseen["fingerprint"]):
            return False
        check = HashCheck([unseen["fingerprint"]])
        return check.holds(image["fingerprint"], thumbnail_of(self._workspace, image)) or (
            unseen_id in self._unseen_with_eyes_of(image_id)
        )

    def _unseen_with_eyes_of(self, image_id: int) -> list[int]:
        ids, hashes = self._unseen
        stored = self._crop(image_id) if ids else None
        return [ids[place] for place in hashes.find(stored[1])] if stored else []

    @cached_property
    def _unseen(self) -> tuple[list[int], EyeHashes]:
        hashes = self._db.images.eye_hashes()
        return list(hashes), EyeHashes(hashes.values())


def load_index(db: Database, only: Iterable[int] | None = None) -> HashIndex:
    """The fingerprints of these images, or of all."""
    index = HashIndex()
    for rows in db.clusters.fingerprints(only):
        index.add([row[0] for row in rows], b"".join(row[1] for row in rows))
    return index


def stored_crop(workspace: Workspace, image_id: int) -> tuple[str, Crop] | None:
    """An image's content hash and its face as the pixel check wants it, if a face is stored."""
    image = workspace.db.images.get(image_id)
    if not (image and image["measures"] and (jpeg := thumbnail_of(workspace, image))):
        return None
    scheme = finder_named(image["finder"]).scheme
    eyes = scheme.eye_centres(scheme.from_bytes(image["landmarks"]))
    return image["sha256"], Crop.of(decoded(jpeg), eyes, (image["width"], image["height"]))
