"""Whether a face is from a photograph of which nothing is left but its fingerprint."""

from collections.abc import Iterable

import numpy as np

from curate.duplicates.fingerprint import same_picture, words


class HashCheck:
    def __init__(self, fingerprints: Iterable[bytes]) -> None:
        self._prints = words(b"".join(fingerprints))

    def holds(self, fingerprint: bytes, face: bytes | np.ndarray | None = None) -> bool:
        return bool(same_picture(words(fingerprint)[0], self._prints).any())
