"""Why an image is not in the corpus. Each reason reads `cause: detail`."""

import json

from curate.db import Row
from periocular.limits import Measures, QualityLimits

MINOR_BY_TABLE = "minor: its table gives an age that may be under 18, or that cannot be read"
UNLICENSED = "no open licence"
MARKED = "marked for removal"
_EXCLUDED = "excluded: you set it aside"
_NO_FACE = "no face: none was found"


def bar(member: Row) -> tuple[str, str] | None:
    """What keeps an image out together with all its copies: its own reason, and theirs."""
    if member["minor"]:
        return member["minor"], "minor: a copy of it may show someone under 18"
    if member["marked_by"]:
        return (f"{MARKED}: by {member['marked_by']}",) * 2
    return None


def is_excluded(member: Row) -> bool:
    return member["decision"] == "exclude" and member["best_source"] is not None


def fault(member: Row, limits: QualityLimits) -> str | None:
    """What is wrong with the image itself. A person's answer or decision outweighs a limit."""
    if member["best_source"] is None:
        return "replaced: no source holds it now"
    if is_excluded(member):
        return _EXCLUDED
    if not member["has_pixels"]:
        return "not stored: it was taken for a minor's, so add it again"
    if member["measures"] is None:
        return _NO_FACE
    # A face from a manifest has passed the limits once, and its crop would be measured otherwise.
    if member["answered"] or member["decision"] or member["from_manifest"]:
        return None
    return limits.rejection(Measures(**json.loads(member["measures"])), member["finder"])
