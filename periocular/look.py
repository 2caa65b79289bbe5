"""What the screen makes of a face. No pixels are needed here."""

from enum import StrEnum
from typing import NamedTuple


class Look(StrEnum):
    """Workspaces store the values."""

    CHILD = "child"  # Hardly any adult looks so young.
    YOUNG = "young"  # Some adults do.
    ANIMAL = "animal"
    ARTWORK = "artwork"
    ADULT = "adult"
    SKIPPED = "skipped"  # The face was not screened.


class Finding(NamedTuple):
    """`maturity` orders the faces that do not pass, and is None for the others. It is no age."""

    look: Look
    maturity: float | None = None
