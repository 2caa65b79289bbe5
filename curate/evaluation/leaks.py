"""Test photos that would make the figures too good, and that show only in their pixels."""

from collections import defaultdict

from curate.classifiers.saved import photos_of_current_model
from curate.corpus.copies import CopySearch
from curate.duplicates.fingerprint import distances, words
from curate.evaluation.protocol import BOTH, Row, self_match_error
from curate.extraction import Reading
from curate.workspace import Workspace
from data_manifests.errors import CurateError

# Of 256. Far stricter than for duplicates, since two frames of a video may be tested on.
_FACE_BITS, _WHOLE_BITS = 24, 8


class TrainedOn:
    """The photos that the attribute models learnt from, and their copies."""

    def __init__(self, workspace: Workspace) -> None:
        self._photos = photos_of_current_model(workspace)
        self._copies = CopySearch(workspace, workspace.db.features.training_images())

    def refuse(self, row: Row, reading: Reading) -> None:
        fingerprint = reading.likeness.fingerprint if reading.likeness else None
        if self._photos.holds(row.portrait.sha256, fingerprint) or (
            reading.likeness and self._copies.of(reading.likeness)
        ):
            raise CurateError(
                f"The attribute models were trained on {row.portrait.photo.name}, or on a copy of "
                "it, and this protocol tests on it. Leave the attributes out, or train them in "
                "a workspace that does not hold the test photos."
            )


class SelfMatches:
    """A gallery photo that comes back as a probe in another format or size."""

    def __init__(self) -> None:
        self._earlier: dict[str, list[tuple[Row, bytes]]] = defaultdict(list)

    def refuse(self, row: Row, reading: Reading) -> None:
        if reading.likeness is None:
            return
        own, earlier = reading.likeness.fingerprint, self._earlier[row.portrait.subject]
        face, whole = distances(words(own)[0], words(b"".join(entry[1] for entry in earlier)))
        for (other, _), alike in zip(
            earlier, (face <= _FACE_BITS) & (whole <= _WHOLE_BITS), strict=True
        ):
            if alike and (other.role != row.role or row.role == BOTH):
                raise self_match_error(other, row)
        earlier.append((row, own))
