"""Where Open Images keeps its tables and pictures."""

from dataclasses import dataclass

TABLES_ORIGIN = "https://storage.googleapis.com"
PICTURES_ORIGIN = "https://open-images-dataset.s3.amazonaws.com"
# What boxes of the classes Glasses or Sunglasses, Man and Woman claim of a face.
MARKED_ATTRIBUTES = ("eyeglasses", "male", "female")


@dataclass(frozen=True)
class Split:
    """The paths of a split's three tables, and roughly their `megabytes` together."""

    name: str
    boxes: str
    labels: str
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
        "/openimages/2018_04/validation/validation-images-with-rotation.csv",
        50,
    ),
    Split(
        "test",
        "/openimages/v5/test-annotations-bbox.csv",
        "/openimages/v5/test-annotations-human-imagelabels-boxable.csv",
        "/openimages/2018_04/test/test-images-with-rotation.csv",
        150,
    ),
    Split(
        "train",
        "/openimages/v6/oidv6-train-annotations-bbox.csv",
        "/openimages/v5/train-annotations-human-imagelabels-boxable.csv",
        "/openimages/2018_04/train/train-images-boxable-with-rotation.csv",
        3300,
    ),
)
