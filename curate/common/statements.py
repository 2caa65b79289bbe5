"""One voice says one thing of a photo or a subject. All that the corpus is told takes this form."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple


class Topic(StrEnum):
    """Workspaces store the values."""

    LABEL = "label"  # Its value is 1, 0, `UNSURE`, or None if the voice takes its word back.
    WITHDRAWAL = "withdrawal"  # The maker of a stamped label has taken it back, for good.
    AGE = "age"  # An `Age`. `detail` is why it is in doubt.
    DECISION = "decision"  # A `Decision`.
    RELEASE = "release"  # The researcher has looked, and lifts the hold whose `Cause` this is.
    ADULTS = "adults"  # The user vouches that this is a photo of an adult, so it is not screened.
    REMOVAL = "removal"
    # The fields of `Provenance`. A licence's `detail` is its URL. A subject or creator who was
    # forgotten has no value, and the hash of their name as the `detail`.
    PROVIDER = "provider"
    QUERY = "query"
    TITLE = "title"
    CREATOR = "creator"
    LICENCE = "licence"
    LANDING_PAGE = "landing_page"
    SUBJECT = "subject"
    SPLIT = "split"
    MANIFEST_ID = "manifest_id"
    REVIEWED = "reviewed"


class Age(StrEnum):
    """The gravest first."""

    MINOR = "minor"
    UNCLEAR = "unclear"
    ADULT = "adult"


class Decision(StrEnum):
    KEEP = "keep"
    EXCLUDE = "exclude"
    APART = "apart"  # This file is a photo of its own, however like another it is.


class Channel(StrEnum):
    """Where a statement was made."""

    HERE = "here"
    MANIFEST = "manifest"
    STAMP = "stamp"  # In a manifest, under the stamp that is its `voice`.


# The value of a label of which a person could not tell.
UNSURE = -1
# The `detail` of a label that the user gave, seeing the face, when it was the label already.
CONFIRMED = "confirmed"


class Statement(NamedTuple):
    """It is about a `sighting` of a file, an `image_id` or, with neither, a `subject`.

    Attributes
    ----------
    origin, voice
        Its rank among those that disagree, and who says it: a table, a query or an option. The
        user's own voice is empty.
    subject
        A subject's key. On a sighting, the statement lapses if the photo becomes another's. It is
        empty for a subject's row that reached a photo with no subject.
    drawn, seen
        Whether a label was given regardless of any model, and whether its giver saw the face. A
        subject's age is `seen` if the subject had photos, so that it means no other spelling.
    step_id
        None for what `undo` does not take back.
    """

    topic: str
    value: Any = None
    attribute: str = ""
    origin: str = ""
    voice: str = ""
    channel: str = Channel.HERE
    detail: str | None = None
    drawn: bool = False
    seen: bool = False
    subject: str | None = None
    sighting: int | None = None
    image_id: int | None = None
    step_id: int | None = None
    id: int | None = None

    @property
    def slot(self) -> tuple:
        """A later statement replaces an earlier one with the same slot."""
        rank = self.origin if self.topic == Topic.AGE else ""
        return self.topic, self.attribute, self.voice, self.subject, rank

    @property
    def content(self) -> tuple:
        return self.value, self.origin, self.detail, bool(self.drawn), self.channel


def labels_from(
    origin: str, voice: str, values: Mapping[str, bool | None], **more: Any
) -> tuple[Statement, ...]:
    """A value of None takes back what this voice said of that attribute."""
    return tuple(
        Statement(Topic.LABEL, value, name, origin, voice, **more) for name, value in values.items()
    )
