"""What a training run reports about itself."""

from dataclasses import dataclass, field
from typing import Literal

from attributes.accuracy import Accuracy

# In place of a recipe's name and key, for models that were trained on the user's own vectors.
EMBEDDINGS = "embeddings"


@dataclass(frozen=True)
class TrainedAttribute:
    """One attribute's model.

    Attributes
    ----------
    positives, negatives, origins
        The numbers of training labels.
    likely_errors
        How many of them the model contradicts. `audit` lists those that nobody has confirmed.
    components, cost
        What cross-validation chose for the reducer and the SVM.
    basis
        What `accuracy` was measured against: "verified" labels, which come from tables and
        drawn test faces, or else "keywords". Both are None with too few held-out labels.
    by_group
        The accuracy within each perceived group that has enough held-out faces.
    expected_gain
        The balanced accuracy that 100 more answers are likely to add, where it learnt from answers.
    """

    positives: int
    negatives: int
    origins: dict[str, int]
    likely_errors: int
    components: int
    cost: float
    basis: str | None = None
    accuracy: Accuracy | None = None
    by_group: dict[str, Accuracy] = field(default_factory=dict)
    expected_gain: float | None = None


@dataclass(frozen=True)
class Training:
    """One run of training.

    Attributes
    ----------
    version
        The version of curate that trained it.
    faces, held_out
        The number of labelled faces, and of those among them that were kept for testing.
    skipped
        Why each other attribute has no model, and how to get it one.
    card, files
        The paths of the model card, and of the run's tables and plots.
    run
        The run's number in this workspace.
    origin
        Whether it was trained here, or came from another workspace.
    fingerprint
        A hash of the faces, labels and splits. Two runs on the same data have the same one.
    fitted
        The attributes that were fitted. The others' labels had not changed since an earlier run.
    without_embedding
        The labelled faces that were left out because the user's embeddings had no row for them.
    unreached
        Review servers whose latest answers could not be pulled first.
    """

    features: str
    reducer: str
    seed: int
    version: str
    faces: int
    held_out: int
    attributes: dict[str, TrainedAttribute]
    skipped: dict[str, str]
    card: str = ""
    files: list[str] = field(default_factory=list)
    run: int = 0
    origin: Literal["trained", "imported"] = "trained"
    date: str = ""
    finder: str = ""
    fingerprint: str | None = None
    fitted: list[str] = field(default_factory=list)
    without_embedding: int = 0
    unreached: list[str] = field(default_factory=list)


def mean_accuracy(training: Training) -> float | None:
    """The mean balanced accuracy of the attributes that could be tested."""
    tested = [a.accuracy.balanced_accuracy for a in training.attributes.values() if a.accuracy]
    return sum(tested) / len(tested) if tested else None
