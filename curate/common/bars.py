"""Why a photo stays out, and what it may still be used for. All code asks `may`, and no other."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple


class Cause(StrEnum):
    """The gravest first: a photo with several causes has the first. Workspaces store the values."""

    FORGOTTEN = "forgotten"
    MINOR = "minor"
    WITHDRAWN = "withdrawn"
    MARKED = "marked for removal"
    AGE_UNCLEAR = "age unclear"
    YOUNG = "looks young"
    NO_PHOTO = "may be no person"
    UNSCREENED = "not screened yet"
    EXCLUDED = "excluded"
    NO_RECORD = "replaced"
    NOT_STORED = "not stored"
    NO_FACE = "no face"
    QUALITY = "quality"
    UNLICENSED = "no open licence"
    CRAWLED = "crawled"


class Purpose(Enum):
    STORE = auto()  # Have its pixels on the disk.
    BROWSE = auto()  # Show its face to the researcher.
    SHOW_WHOLE = auto()  # Show the rest of the picture too.
    REPORT = auto()  # Show it in a page that may be passed on.
    CORPUS = auto()  # Review, train, and export.
    DESCRIBE = auto()  # Crop or score a copy that the user gives.
    KEEP = auto()  # Let `keep` overrule the cause.
    MATCH = auto()  # Enrol, identify, and train or evaluate a matcher.
    LEARNT = auto()  # Choose, import or export a model that learnt from it.


_P = Purpose
_SET_ASIDE = {_P.STORE, _P.BROWSE, _P.SHOW_WHOLE, _P.DESCRIBE, _P.REPORT, _P.MATCH, _P.LEARNT}
# The screen only guesses, and says nothing of people who consented to be matched.
_SCREENED_OUT = {*_SET_ASIDE, _P.KEEP} - {_P.REPORT, _P.SHOW_WHOLE}
_ALLOWED: dict[Cause, set[Purpose]] = {
    Cause.FORGOTTEN: set(),
    Cause.MINOR: set(),
    Cause.WITHDRAWN: {_P.STORE, _P.BROWSE, _P.SHOW_WHOLE},
    Cause.MARKED: {_P.STORE, _P.BROWSE, _P.SHOW_WHOLE, _P.DESCRIBE, _P.KEEP},
    Cause.AGE_UNCLEAR: {_P.STORE, _P.BROWSE, _P.DESCRIBE, _P.KEEP},
    Cause.YOUNG: _SCREENED_OUT,
    Cause.NO_PHOTO: {*_SCREENED_OUT, _P.SHOW_WHOLE},
    Cause.UNSCREENED: _SCREENED_OUT,
    Cause.EXCLUDED: {*_SET_ASIDE, _P.KEEP},
    Cause.NO_RECORD: _SET_ASIDE,
    Cause.NOT_STORED: _SET_ASIDE,
    # It could not be screened, and may be a child in profile.
    Cause.NO_FACE: _SET_ASIDE - {_P.REPORT},
    Cause.QUALITY: {*_SET_ASIDE, _P.KEEP},
    Cause.UNLICENSED: set(),
    Cause.CRAWLED: set(Purpose) - {_P.MATCH},
}
# These wait for the researcher's look, so their status is `held` and not `rejected`.
HELD = {Cause.AGE_UNCLEAR, Cause.YOUNG, Cause.NO_PHOTO, Cause.UNSCREENED}


def may(cause: str | None, purpose: Purpose) -> bool:
    """Whether a photo with this cause, or with none, may be used so."""
    return cause is None or purpose in _ALLOWED[Cause(cause)]


def causes_against(purpose: Purpose) -> list[Cause]:
    return [cause for cause in Cause if not may(cause, purpose)]


class Bar(NamedTuple):
    """A cause, and the `reason` that the user reads. No code may depend on the reason's words."""

    cause: Cause
    reason: str

    @classmethod
    def of(cls, cause: Cause, detail: str) -> "Bar":
        return cls(cause, f"{cause}: {detail}")


def gravest(*bars: Bar | None) -> Bar | None:
    """Of several with one cause, the first."""
    found = [bar for bar in bars if bar]
    return min(found, key=lambda bar: list(Cause).index(bar.cause)) if found else None


FORGOTTEN = Bar.of(Cause.FORGOTTEN, "this photo or its subject was erased")
CRAWLED = Bar.of(
    Cause.CRAWLED, "faces from the web are never enrolled, identified or used to train a matcher"
)
