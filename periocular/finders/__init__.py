"""The face finders. Each is imported on first use, since each loads a large library."""

from __future__ import annotations

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from data_manifests.errors import CurateError

if TYPE_CHECKING:
    from periocular.face import FaceFinder

FINDERS = {
    "mediapipe": "periocular.finders.mediapipe.finder:MediaPipeFinder",
    "dlib": "periocular.finders.dlib.finder:DlibFinder",
}
DEFAULT_FINDER = "mediapipe"
# Files of format 1 name no finder, since there was only this one.
FORMAT_1_FINDER = "dlib"


@cache
def finder_named(name: str) -> FaceFinder:
    if name not in FINDERS:
        raise CurateError(f"There is no finder {name!r}. Choose from {', '.join(FINDERS)}.")
    return resolve_name(FINDERS[name])()
