"""The matcher interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from periocular.descriptors.base import Descriptor
from periocular.storage import State

# For each descriptor's name, its values for each photo: (photos, 2, values) for one that is taken
# of each eye, else (photos, values). What a photo lacks is NaN.
Features = dict[str, np.ndarray]


class Matcher(ABC):
    """Features to templates, and templates to scores. A higher score is a closer match.

    What `fit` learns is held in attributes whose names end in an underscore.
    """

    descriptors: tuple[Descriptor, ...]
    # If False, `fit` only finds the scores' range, and the gallery itself will do for that.
    needs_training = False
    # If False, each fit scores on a scale of its own, so a threshold holds for that fit alone.
    keeps_its_scale = True
    # Whether templates are points of one space, so that their scatter means something.
    has_vector_templates = True

    @property
    def discounts_common_faces(self) -> bool:
        """Whether a face that resembles many people scores lower for it.

        Strangers' scores then have a lighter tail. And the mean of several photos' features can
        be searched for, although a mean resembles more people than any one photo does.
        """
        return False

    def fit(self, features: Features, subjects: np.ndarray) -> None:  # noqa: B027
        """Learn from these photos, forgetting any earlier ones."""

    def refit(self, features: Features, subjects: np.ndarray) -> None:
        """Like `fit`, but keep the scores' scale, and whatever cross-fitting chose."""
        if self.needs_training:
            self.fit(features, subjects)

    @abstractmethod
    def encode(self, features: Features) -> np.ndarray:
        """(photos, width) float32 templates."""

    @abstractmethod
    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """(probes, gallery) scores, with NaN where a pair has nothing to compare."""

    def state(self) -> State:
        return {name: value for name, value in vars(self).items() if name.endswith("_")}

    def restore(self, state: State) -> None:
        vars(self).update(state)


class EyeByEye(Matcher):
    """A matcher that keeps the eyes apart, compares like with like, and adds the two scores."""

    def __init__(self, descriptor: Descriptor) -> None:
        self.descriptors = (descriptor,)

    def values(self, features: Features) -> np.ndarray:
        return features[self.descriptors[0].name]

    def encode(self, features: Features) -> np.ndarray:
        values = self.values(features)
        return values.reshape(len(values), -1)

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        return over_eyes(self.compare_eye, probes, gallery)

    @abstractmethod
    def compare_eye(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray: ...


class Wrapper(Matcher):
    """A matcher that adjusts another's scores, and is stored along with it."""

    has_vector_templates = False

    def __init__(self, inner: Matcher) -> None:
        self.inner, self.descriptors = inner, inner.descriptors

    @property
    def discounts_common_faces(self) -> bool:
        return self.inner.discounts_common_faces

    def state(self) -> State:
        return super().state() | {"inner": self.inner.state()}

    def restore(self, state: State) -> None:
        super().restore({name: value for name, value in state.items() if name != "inner"})
        self.inner.restore(state["inner"])


def over_eyes(
    compare: Callable[[np.ndarray, np.ndarray], np.ndarray], probes: np.ndarray, gallery: np.ndarray
) -> np.ndarray:
    """The sum over both eyes. Where a pair shares only one, that one counts twice."""
    total, shared = np.zeros((2, len(probes), len(gallery)), np.float32)
    for first, second in zip(np.hsplit(probes, 2), np.hsplit(gallery, 2), strict=True):
        rows, columns = ~np.isnan(first[:, 0]), ~np.isnan(second[:, 0])
        if rows.any() and columns.any():
            total[np.ix_(rows, columns)] += compare(first[rows], second[columns])
            shared[np.ix_(rows, columns)] += 1
    return 2 * total / np.where(shared, shared, np.nan)


def subset(features: Features, rows: np.ndarray) -> Features:
    return {name: values[rows] for name, values in features.items()}


def single_eyes(values: np.ndarray, subjects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each eye as a sample of its subject. One is mirrored, so this trains on mirror images too."""
    if values.ndim == 2:
        values = np.stack([values, values * np.nan], axis=1)
    present = ~np.isnan(values[..., 0])
    return values[present], np.repeat(subjects, 2)[present.ravel()]


def mean_of_eyes(values: np.ndarray) -> np.ndarray:
    """(photos, values): the mean of each photo's two eyes, or the one that it has."""
    if values.ndim == 2:
        return values
    first, second = values[:, 0], values[:, 1]
    return (
        np.where(np.isnan(first), second, first) + np.where(np.isnan(second), first, second)
    ) / 2


def some_of(count: int, most: int) -> np.ndarray:
    """At most `most` indices, in runs of neighbours, so that a subject's photos stay together."""
    if count <= most:
        return np.arange(count)
    starts = np.linspace(0, count - 4, most // 4).astype(int)
    return np.unique(starts[:, None] + np.arange(4))


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Euclidean, between each row of one and each row of the other."""
    lengths = [np.einsum("ij,ij->i", rows, rows) for rows in (first, second)]
    return np.sqrt(np.maximum(lengths[0][:, None] + lengths[1] - 2 * first @ second.T, 0))
