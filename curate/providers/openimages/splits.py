"""Where Open Images keeps its tables and pictures."""

from dataclasses import dataclass

TABLES_ORIGIN = "https://storage.googleapis.com"
PICTURES_ORIGIN = "https://open-images-dataset.s3.amazonaws.com"
# What boxes of the classes Glasses or Sunglasses, Man and Woman claim of a face.
MARKED_ATTRIBUTES = ("eyeglasses", "male", "female")


@dataclass(frozen=True)
class Split:
    """The paths of a split's tables, and roughly their `megabytes` together.

    `labels` has only the classes that have boxes, and `all_labels` the whole vocabulary.
    """

    name: str
    boxes: str
    labels: str
    all_labels: str
    credits: str
    megabytes: int

    @property
    def size(self) -> str:
        return f"{self.megabytes} MB" if self.megabytes < 1000 else f"{self.megabytes / 1e3:.1f} GB"


# Smallest first.
SPLITS = (
    Split(
        "validation",
        "/openimages/v5/validation-annotations-bbox.csv",
        "/openimages/v5/validation-annotations-human-imagelabels-boxable.csv",
        "/openimages/v7/oidv7-val-annotations-human-imagelabels.csv",
        "/openimages/2018_04/validation/validation-images-with-rotation.csv",
        80,
    ),
    Split(
        "test",
        "/openimages/v5/test-annotations-bbox.csv",
        "/openimages/v5/test-annotations-human-imagelabels-boxable.csv",
        "/openimages/v7/oidv7-test-annotations-human-imagelabels.csv",
        "/openimages/2018_04/test/test-images-with-rotation.csv",
        250,
    ),
    Split(
        "train",
        "/openimages/v6/oidv6-train-annotations-bbox.csv",
        "/openimages/v5/train-annotations-human-imagelabels-boxable.csv",
        "/openimages/v7/oidv7-train-annotations-human-imagelabels.csv",
        "/openimages/2018_04/train/train-images-boxable-with-rotation.csv",
        6000,
    ),
)
