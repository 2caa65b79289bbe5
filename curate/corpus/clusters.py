"""Which images are kept, and which are copies of them.

Images that may be copies share a cluster. A cluster only says where to look: its members are
taken best first, and each becomes a duplicate only by its own check against a kept one. So
nothing chains.

Two images are *versions* of one photograph even if the eye region was retouched, and *copies* only
if it was not. Copies are merged. What bars a photograph (a minor, a mark for removal, `forget`)
bars all its versions.
"""

from collections.abc import Iterable
from functools import cached_property, lru_cache, partial

import numpy as np

from curate.corpus import rejections
from curate.db import Database, Row
from curate.duplicates.choice import Contender, is_better
from curate.duplicates.fingerprint import distances, words
from curate.duplicates.hash_check import EyeHashes, HashCheck
from curate.duplicates.index import HashIndex
from curate.duplicates.pixel_check import Comparison, compare
from curate.duplicates.registration import Crop, decoded
from curate.settings import LOOSEST_SIMILARITY, Settings
from periocular.finders import finder_named

_KEPT_TO_CHECK = 4
# A face that the user kept stays the kept copy. One that they parted takes no copies along.
_TURNS = {"keep": 0, "apart": 2}
# For each image, why it is rejected, and the kept image that it is or is a copy of.
Outcomes = dict[int, tuple[str | None, int | None]]


class Clusters:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db = db
        self._settings = settings
        self._crop = lru_cache(maxsize=128)(partial(stored_crop, db))

    def link(self, image_id: int, fingerprint: bytes, index: HashIndex, edges: bytes) -> None:
        """Join an image to the clusters of its likely copies, and add it to the index."""
        clusters = self._db.clusters
        clusters.record_arrival(image_id, index.made_at, edges)
        for other in (*index.candidates(fingerprint), *self._unseen_with_eyes_of(image_id)):
            own_cluster, cluster = clusters.of(image_id), clusters.of(other)
            if own_cluster is None or cluster is None or cluster == own_cluster:
                continue
            if self._compare(image_id, other).similarity >= LOOSEST_SIMILARITY:
                clusters.merge(own_cluster, cluster)
        index.add([image_id], fingerprint)

    def decide(self, members: list[Row]) -> bool:
        """Store for each of a cluster's members whether it is kept, a duplicate or rejected.

        Returns whether any of that changed.
        """
        faults = {m["id"]: rejections.fault(m, self._settings.quality) for m in members}
        members = sorted(
            members, key=lambda m: (faults[m["id"]] is not None, _TURNS.get(m["decision"], 1))
        )
        outcomes = self._outcomes(members, faults)
        if (reordered := self._best_copies_first(members, outcomes)) != members:
            outcomes = self._outcomes(reordered, faults)
        changed = False
        for member in members:
            decision = *outcomes[member["id"]], member["best_source"]
            if decision != (member["rejection"], member["kept_id"], member["record_id"]):
                self._db.clusters.decide(member["id"], *decision)
                changed = True
        return changed

    def copies_of(self, image_ids: Iterable[int], *, retouched: bool = True) -> set[int]:
        """These images and all their copies, rejected ones too, and their retouched versions."""
        matches, found = self._are_versions if retouched else self._are_copies, set(image_ids)
        for image_id in list(found):
            kept = dict(map(tuple, self._db.clusters.relatives(image_id)))
            same = {other for other in kept if other == image_id or matches(image_id, other)}
            groups = {kept[other] for other in same} - {None}
            found |= same | {other for other in kept if kept[other] in groups}
        return found

    def _outcomes(self, members: list[Row], faults: dict[int, str | None]) -> Outcomes:
        # Minors come first, since only that reason has an image's pixels deleted.
        bars = {
            member["id"]: bar
            for member in sorted(members, key=lambda member: not member["minor"])
            if (bar := rejections.bar(member))
        }
        excluded = list(filter(rejections.is_excluded, members))
        kept: list[Row] = []
        outcomes = {}
        for member in members:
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
            outcomes[image_id] = rejection, kept_id
        return outcomes

    def _best_copies_first(self, members: list[Row], outcomes: Outcomes) -> list[Row]:
        """Merit misses a watermark, and a mirror image ties. So each kept face meets its copies."""
        free = {
            m["id"]: m for m in members if m["best_source"] and not (m["decision"] or m["is_crop"])
        }
        best: dict[int, int] = {}
        for image_id in free:
            kept_id = outcomes[image_id][1]
            if kept_id is not None and kept_id != image_id and kept_id in free:
                rivals = map(self._db.clusters.contender, (image_id, best.get(kept_id, kept_id)))
                if is_better(*(Contender(**rival) for rival in rivals)):
                    best[kept_id] = image_id
        swaps = best | {better: kept_id for kept_id, better in best.items()}
        return [free[swaps[m["id"]]] if m["id"] in swaps else m for m in members]

    def _barred(self, image_id: int, bars: dict[int, tuple[str, str]]) -> str | None:
        if image_id in bars and bars[image_id][0].startswith("minor"):
            return bars[image_id][0]
        for other, (own_reason, copy_reason) in bars.items():
            if other == image_id or self._are_versions(other, image_id):
                return own_reason if other == image_id else copy_reason
        return None

    def _original_of(self, member: Row, kept: list[Row]) -> int | None:
        if len(kept) > _KEPT_TO_CHECK:
            others = words(b"".join(row["fingerprint"] for row in kept))
            bits, _ = distances(words(member["fingerprint"])[0], others)
            kept = [kept[i] for i in sorted(np.argsort(bits, kind="stable")[:_KEPT_TO_CHECK])]
        return next((row["id"] for row in kept if self._are_copies(member["id"], row["id"])), None)

    def _are_versions(self, first: int, second: int) -> bool:
        return self._compare(first, second).similarity >= self._settings.duplicates.min_similarity

    def _are_copies(self, first: int, second: int) -> bool:
        similarity, same_eyes = self._compare(first, second)
        return same_eyes and similarity >= self._settings.duplicates.min_similarity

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
        return check.holds(image["fingerprint"], image["jpeg"]) or (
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


def stored_crop(db: Database, image_id: int) -> tuple[str, Crop] | None:
    """An image's content hash and its face as the pixel check wants it, if a face is stored."""
    image = db.images.get(image_id)
    if not (image and image["jpeg"] and image["measures"]):
        return None
    scheme = finder_named(image["finder"]).scheme
    eyes = scheme.eye_centres(scheme.from_bytes(image["landmarks"]))
    return image["sha256"], Crop.of(decoded(image["jpeg"]), eyes, (image["width"], image["height"]))
