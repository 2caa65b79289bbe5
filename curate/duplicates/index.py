"""The search for the few stored faces that are worth a pixel check."""

import time

import numpy as np

from curate.duplicates.fingerprint import (
    FACE,
    MIRROR,
    WHOLE,
    WORDS,
    differing_bits,
    distances,
    words,
)

_FIRST_WORD_BITS = 14
# How many of the nearest are checked, and within how many bits. Most copies are very near; the
# single nearest gets the benefit of the doubt, for one that a caption has changed.
_FACE_RULES = ((4, 44), (1, 76))
_WHOLE_RULES = ((2, 20), (1, 48))
# The nearest to a stretched view, for a copy that was cropped too and so has no whole in common.
_STRETCHED_RULES = ((1, 52),)
_CHUNK = 65_536


class HashIndex:
    """Fingerprints in memory. One pass over their first words leaves few to compare in full.

    Each job makes its own, so `made_at` tells the images of an earlier job from a later one's.
    """

    def __init__(self) -> None:
        self.made_at = time.time()
        self._count = 0
        self._ids = np.empty(0, np.int64)
        self._prints = np.empty((0, 3, WORDS), np.uint64)
        self._first_words = np.empty((3, 0), np.uint64)

    def add(self, ids: list[int], fingerprints: bytes) -> None:
        start, end = self._count, self._count + len(ids)
        if end > len(self._ids):
            spare = end // 2 + len(ids)
            self._ids = np.pad(self._ids, (0, spare))
            self._prints = np.pad(self._prints, ((0, spare), (0, 0), (0, 0)))
            self._first_words = np.pad(self._first_words, ((0, 0), (0, spare)))
        self._ids[start:end] = ids
        self._prints[start:end] = words(fingerprints)
        self._first_words[:, start:end] = words(fingerprints)[:, :, 0].T
        self._count = end

    def candidates(self, fingerprint: bytes, stretched: bytes = b"") -> list[int]:
        """A few image ids, the likeliest copy first. `stretched` is from `stretched_hashes`."""
        query, views = words(fingerprint)[0], np.frombuffer(stretched, "<u8").reshape(-1, WORDS)
        near = [np.empty(0, np.intp)]
        for start in range(0, self._count, _CHUNK):  # Chunks keep the work in the CPU's cache.
            stored = self._first_words[:, start : min(start + _CHUNK, self._count)]
            bits = np.bitwise_count(stored[FACE] ^ query[FACE, 0])
            for word in query[MIRROR, 0], *views[:, 0]:
                np.minimum(bits, np.bitwise_count(stored[FACE] ^ word), out=bits)
            np.minimum(bits, np.bitwise_count(stored[WHOLE] ^ query[WHOLE, 0]), out=bits)
            near.append(start + np.flatnonzero(bits <= _FIRST_WORD_BITS))
        rows = np.concatenate(near)
        prints = self._prints.take(rows, axis=0)
        face, whole = distances(query, prints)
        reshaped = differing_bits(views[:, None], prints[:, FACE]).min(axis=0, initial=256)
        chosen = [
            row
            for bits, rules in (
                (face, _FACE_RULES),
                (whole, _WHOLE_RULES),
                (reshaped, _STRETCHED_RULES),
            )
            for count, limit in rules
            for row in _nearest(bits, limit, count)
        ]
        return list(dict.fromkeys(self._ids[rows[chosen]].tolist()))


def _nearest(bits: np.ndarray, limit: int, count: int) -> np.ndarray:
    within = np.flatnonzero(bits <= limit)
    return within[np.argsort(bits[within], kind="stable")[:count]]
