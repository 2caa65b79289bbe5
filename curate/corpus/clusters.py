"""Which images are kept, and which are copies of them.

Images that may be copies share a cluster. A cluster only says where to look: its members are
taken best first, and each becomes a duplicate only by its own check against a kept one. So
nothing chains, and the order of arrival does not matter.
"""

import json
import sqlite3
from collections.abc import Iterable
from functools import lru_cache, partial

import cv2
import numpy as np

from curate.corpus.minors import COPY_OF_MINOR
from curate.duplicates.fingerprint import distances, words
from curate.duplicates.index import HashIndex
from curate.duplicates.pixel_check import Crop, similarity
from curate.settings import LOOSEST_SIMILARITY, Settings
from periocular.face import NO_FACE
from periocular.limits import Measures

_KEPT_TO_CHECK = 4


class Groups:
    def __init__(self, db: sqlite3.Connection, settings: Settings) -> None:
        self._db = db
        self._settings = settings
        self._crop = lru_cache(maxsize=128)(partial(stored_crop, db))

    def link(self, image_id: int, fingerprint: bytes, index: HashIndex) -> None:
        """Join a new image to the clusters of its likely copies, and to the index."""
        for other in index.candidates(fingerprint):
            own_cluster, cluster = self._cluster_of(image_id), self._cluster_of(other)
            if cluster in (None, own_cluster):
                continue
            if self._similarity(image_id, other) >= LOOSEST_SIMILARITY:
                self._db.execute(
                    "UPDATE images SET cluster = ? WHERE cluster = ?", (cluster, own_cluster)
                )
        index.add([image_id], fingerprint)

    def decide(self, cluster: int) -> None:
        members = self._db.execute(
            """
            SELECT images.id, measures, fingerprint, rejection, kept_id, record_id,
                (SELECT id FROM sources WHERE image_id = images.id
                    ORDER BY licence IS NULL, length(source), source LIMIT 1) AS best_source,
                (EXISTS (SELECT 1 FROM corrections WHERE image_id = images.id)
                    OR EXISTS (SELECT 1 FROM votes WHERE image_id = images.id)) AS answered,
                EXISTS (SELECT 1 FROM marks WHERE kind = 'minor' AND hash = CAST(sha256 AS BLOB))
                    AS minor
            FROM images LEFT JOIN faces ON image_id = images.id
            WHERE cluster = ? ORDER BY merit DESC, sha256
            """,
            (cluster,),
        ).fetchall()
        faults = {member["id"]: self._fault(member) for member in members}
        minors = [member["id"] for member in members if member["minor"]]
        kept: list[sqlite3.Row] = []
        for member in sorted(members, key=lambda member: faults[member["id"]] is not None):
            rejection, kept_id = faults[member["id"]], None
            # A person's answer outweighs a threshold.
            if member["answered"] and member["measures"] and member["best_source"]:
                rejection = None
            if any(m == member["id"] or self._copies(m, member["id"]) for m in minors):
                rejection = COPY_OF_MINOR.reason
            elif member["measures"] and not member["best_source"]:
                # A file that was only saved again passes its answers and its split on.
                kept_id = self._original_of(member, kept)
                rejection = None if kept_id else rejection
            elif rejection is None:
                kept_id = self._original_of(member, kept) or member["id"]
                if kept_id == member["id"]:
                    kept.append(member)
            decision = rejection, kept_id, member["best_source"]
            if decision != (member["rejection"], member["kept_id"], member["record_id"]):
                self._db.execute(
                    "UPDATE images SET rejection = ?, kept_id = ?, record_id = ? WHERE id = ?",
                    (*decision, member["id"]),
                )

    def copies_of(self, image_ids: Iterable[int]) -> set[int]:
        """These images and all their copies, rejected ones too."""
        found = set(image_ids)
        for image_id in list(found):
            relatives = self._db.execute(
                """
                SELECT other.id, other.kept_id = own.kept_id FROM images AS own
                JOIN images AS other USING (cluster) WHERE own.id = ? AND other.id != own.id
                """,
                (image_id,),
            ).fetchall()
            found |= {other for other, same in relatives if same or self._copies(image_id, other)}
        return found

    def _fault(self, member: sqlite3.Row) -> str | None:
        if member["best_source"] is None:
            return "replaced: its file has changed since"
        if member["measures"] is None:
            return NO_FACE
        return self._settings.quality.rejection(Measures(**json.loads(member["measures"])), "dlib")

    def _original_of(self, member: sqlite3.Row, kept: list[sqlite3.Row]) -> int | None:
        if len(kept) > _KEPT_TO_CHECK:
            others = words(b"".join(row["fingerprint"] for row in kept))
            bits, _ = distances(words(member["fingerprint"])[0], others)
            kept = [kept[i] for i in sorted(np.argsort(bits, kind="stable")[:_KEPT_TO_CHECK])]
        return next((row["id"] for row in kept if self._copies(member["id"], row["id"])), None)

    def _copies(self, first: int, second: int) -> bool:
        return self._similarity(first, second) >= self._settings.duplicates.min_similarity

    def _similarity(self, first: int, second: int) -> float:
        pair = sorted((first, second))
        stored = self._db.execute(
            "SELECT similarity FROM pixel_checks WHERE first_id = ? AND second_id = ?", pair
        ).fetchone()
        if stored:
            return stored[0]
        # The check is not quite symmetric, so content decides which goes first.
        (_, one), (_, other) = sorted(map(self._crop, pair), key=lambda entry: entry[0])
        value = similarity(one, other)
        self._db.execute("INSERT INTO pixel_checks VALUES (?, ?, ?)", (*pair, value))
        return value

    def _cluster_of(self, image_id: int) -> int | None:
        row = self._db.execute("SELECT cluster FROM images WHERE id = ?", (image_id,)).fetchone()
        return row[0] if row else None


def stored_crop(db: sqlite3.Connection, image_id: int) -> tuple[str, Crop]:
    """An image's content hash, and its face as the pixel check wants it."""
    sha256, measures, quantisation, jpeg = db.execute(
        """
        SELECT sha256, measures, quantisation, jpeg
        FROM images JOIN thumbnails ON image_id = id WHERE id = ?
        """,
        (image_id,),
    ).fetchone()
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
    return sha256, Crop(pixels, json.loads(measures)["eye_distance"], quantisation)
