"""Which images are kept, and which are copies of them.

Images that may be copies share a cluster. A cluster only says where to look: its members are
taken best first, and each becomes a duplicate only by its own check against a kept one. So
nothing chains, and the order of arrival does not matter.
"""

import json
from collections.abc import Iterable
from functools import lru_cache, partial

import cv2
import numpy as np

from curate.corpus import rejections
from curate.db import Database, Row
from curate.duplicates.fingerprint import distances, same_picture, words
from curate.duplicates.index import HashIndex
from curate.duplicates.pixel_check import Crop, similarity
from curate.settings import LOOSEST_SIMILARITY, Settings

_KEPT_TO_CHECK = 4
# A face that the user kept stays the kept copy. One that they parted takes no copies along.
_TURNS = {"keep": 0, "apart": 2}


class Clusters:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db = db
        self._settings = settings
        self._crop = lru_cache(maxsize=128)(partial(stored_crop, db))

    def link(self, image_id: int, fingerprint: bytes, index: HashIndex) -> None:
        """Join an image to the clusters of its likely copies, and add it to the index."""
        clusters = self._db.clusters
        for other in index.candidates(fingerprint):
            own_cluster, cluster = clusters.of(image_id), clusters.of(other)
            if own_cluster is None or cluster is None or cluster == own_cluster:
                continue
            if self._similarity(image_id, other) >= LOOSEST_SIMILARITY:
                clusters.merge(own_cluster, cluster)
        index.add([image_id], fingerprint)

    def decide(self, cluster: int) -> None:
        """Store for each member whether it is kept, a duplicate or rejected."""
        members = self._db.clusters.members(cluster)
        faults = {m["id"]: rejections.fault(m, self._settings.quality) for m in members}
        # Minors come first, since only that reason has an image's pixels deleted.
        bars = {
            member["id"]: bar
            for member in sorted(members, key=lambda member: not member["minor"])
            if (bar := rejections.bar(member))
        }
        excluded = list(filter(rejections.is_excluded, members))
        kept: list[Row] = []
        for member in sorted(
            members, key=lambda m: (faults[m["id"]] is not None, _TURNS.get(m["decision"], 1))
        ):
            image_id, rejection, kept_id = member["id"], faults[member["id"]], None
            if barred := self._barred(image_id, bars):
                rejection = barred
            elif member["measures"] and not member["best_source"]:
                # A file that was only saved again passes its answers and its split on.
                kept_id = self._original_of(member, kept)
                rejection = None if kept_id else rejection
            elif rejection is None and member["decision"]:
                kept_id = image_id
            elif rejection is None and (aside := self._original_of(member, excluded)):
                rejection = faults[aside]
            elif rejection is None:
                kept_id = self._original_of(member, kept) or image_id
            if kept_id == image_id:
                kept.append(member)
            decision = rejection, kept_id, member["best_source"]
            if decision != (member["rejection"], member["kept_id"], member["record_id"]):
                self._db.clusters.decide(image_id, *decision)

    def copies_of(self, image_ids: Iterable[int]) -> set[int]:
        """These images and all their copies, rejected ones too."""
        found = set(image_ids)
        for image_id in list(found):
            relatives = self._db.clusters.relatives(image_id)
            found |= {other for other, same in relatives if same or self._copies(image_id, other)}
        return found

    def _barred(self, image_id: int, bars: dict[int, tuple[str, str]]) -> str | None:
        if image_id in bars and bars[image_id][0].startswith("minor"):
            return bars[image_id][0]
        for other, (own_reason, copy_reason) in bars.items():
            if other == image_id or self._copies(other, image_id):
                return own_reason if other == image_id else copy_reason
        return None

    def _original_of(self, member: Row, kept: list[Row]) -> int | None:
        if len(kept) > _KEPT_TO_CHECK:
            others = words(b"".join(row["fingerprint"] for row in kept))
            bits, _ = distances(words(member["fingerprint"])[0], others)
            kept = [kept[i] for i in sorted(np.argsort(bits, kind="stable")[:_KEPT_TO_CHECK])]
        return next((row["id"] for row in kept if self._copies(member["id"], row["id"])), None)

    def _copies(self, first: int, second: int) -> bool:
        return self._similarity(first, second) >= self._settings.duplicates.min_similarity

    def _similarity(self, first: int, second: int) -> float:
        if (stored := self._db.clusters.similarity(first, second)) is not None:
            return stored
        one, other = self._crop(first), self._crop(second)
        if one and other:
            # The check is not quite symmetric, so content decides which goes first.
            (_, earlier), (_, later) = sorted((one, other), key=lambda entry: entry[0])
            value = similarity(earlier, later)
        else:
            value = float(self._hashes_agree(first, second))
        self._db.clusters.set_similarity(first, second, value)
        return value

    def _hashes_agree(self, first: int, second: int) -> bool:
        """For a minor's picture, of which only the fingerprint is stored."""
        rows = [row for chunk in self._db.clusters.fingerprints((first, second)) for row in chunk]
        prints = words(b"".join(row["fingerprint"] for row in rows))
        return len(prints) == 2 and bool(same_picture(prints[0], prints[1:])[0])


def load_index(db: Database, only: Iterable[int] | None = None) -> HashIndex:
    """The fingerprints of these images, or of all."""
    index = HashIndex()
    for rows in db.clusters.fingerprints(only):
        index.add([row[0] for row in rows], b"".join(row[1] for row in rows))
    return index


def stored_crop(db: Database, image_id: int) -> tuple[str, Crop] | None:
    """An image's content hash and its face as the pixel check wants it, if a face is stored."""
    image = db.images.get(image_id)
    if not (image and image["jpeg"] and image["measures"]):
        return None
    pixels = cv2.imdecode(np.frombuffer(image["jpeg"], np.uint8), cv2.IMREAD_GRAYSCALE)
    eye_distance = json.loads(image["measures"])["eye_distance"]
    return image["sha256"], Crop(pixels, eye_distance, image["quantisation"])
