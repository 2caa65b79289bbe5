"""Reading a protocol's photos."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from curate.evaluation.leaks import SelfMatches, TrainedOn
from curate.evaluation.protocol import Row
from curate.extraction import Reading, read_faces, stack
from curate.recognition.suspects import Doubts, doubts_about, with_judge
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.crops import Framing
from periocular.descriptors.base import Descriptor
from periocular.matchers.base import Features, subset


@dataclass
class Samples:
    """What was made of each sample: a photo, or a pair of images of one eye.

    `features` has a row for each of the `usable` samples. `rows` and `readings` are of each
    sample's first photo. `reasons` say why a row gave no eyes.
    """

    rows: list[Row]
    features: Features = field(default_factory=dict)
    usable: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    readings: list[Reading] = field(default_factory=list)
    reasons: dict[Row, str] = field(default_factory=dict)
    flaws: list[str] = field(default_factory=list)

    @property
    def quality(self) -> np.ndarray:
        """It is 0 for a photo that `identify` would refuse."""
        return np.array([0.0 if own.refusal else own.quality for own in self.readings])

    def doubts(self, are_faces: bool) -> Doubts:
        """Flawed photos look alike whoever is in them, so they have no say."""
        clear = np.flatnonzero([not self.readings[sample].refusal for sample in self.usable])
        portraits = [self.rows[sample].portrait for sample in self.usable[clear]]
        features = subset({d.name: self.features[d.name] for d in with_judge(())}, clear)
        subjects = np.array([portrait.subject for portrait in portraits])
        return doubts_about(features, subjects, [p.photo.name for p in portraits], are_faces)


def read_samples(
    workspace: Workspace,
    samples: list[list[Row]],
    descriptors: Sequence[Descriptor],
    framing: Framing,
    finder: str,
    with_attributes: bool,
) -> Samples:
    """A test photo that a model has seen, or that would match itself, is refused."""
    read, copies = Samples([sample[0] for sample in samples]), SelfMatches()
    seen = TrainedOn(workspace) if with_attributes else None
    photos = [row.portrait.photo for sample in samples for row in sample]
    faces = read_faces(workspace, photos, with_judge(descriptors), framing, finder, main_only=True)

    def joined() -> Iterator[Features | None]:
        for sample in samples:
            readings = [next(faces)[0] for _ in sample]
            for row, reading in zip(sample, readings, strict=True):
                if row.role != "train":
                    if seen:
                        seen.refuse(row, reading)
                    copies.refuse(row, reading)
                read.flaws += filter(None, [reading.flaw])
                if not reading.features:
                    read.reasons[row] = str(reading.reason)
            best = max(readings, key=lambda own: (not own.refusal, own.quality))
            read.readings.append(replace(best, features=None, likeness=None))
            found = [reading.features for reading in readings if reading.features]
            # Each eye of a pair is NaN where the other has values.
            yield (
                {name: reduce(np.fmax, [f[name] for f in found]) for name in found[0]}
                if found
                else None
            )

    with closing(faces):
        read.features, read.usable = stack(joined(), len(samples))
    if not len(read.usable):
        raise CurateError(
            f"No photo could be used ({next(iter(read.reasons.values()))}). For images of one eye, "
            "give the protocol an `eye` column."
        )
    return read
