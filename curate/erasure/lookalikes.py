"""What stays after an erasure, but may be the same person's. The user decides on it."""

from functools import cache
from pathlib import Path

from curate.common.names import loose_key
from curate.corpus.forgotten import creator_mark
from curate.erasure.traces import matched_photos
from curate.recognition.consent import enrolled_subjects
from curate.workspace import Workspace


def known_subjects(workspace: Workspace) -> set[str]:
    matched = (subject for subject, _ in matched_photos(workspace))
    return {*workspace.db.erasing.names("subject"), *enrolled_subjects(workspace), *matched}


def known_creators(workspace: Workspace) -> set[str]:
    found = (hit["creator"] for hit in workspace.db.erasing.hits())
    return {*workspace.db.erasing.names("creator"), *filter(None, found)}


def similar_subjects(workspace: Workspace, names: set[str]) -> list[str]:
    """Other subjects whose names differ from these only in case, zeros, accents or punctuation."""
    keys = set(map(loose_key, names))
    others = known_subjects(workspace) - names if names else ()
    return sorted(name for name in others if loose_key(name) in keys)


def similar_creators(workspace: Workspace, names: set[str]) -> list[str]:
    """Other creators whose names differ from these only in accents or punctuation."""
    marks, keys = set(map(creator_mark, names)), set(map(loose_key, names))
    known = known_creators(workspace) if names else ()
    return sorted(n for n in known if loose_key(n) in keys and creator_mark(n) not in marks)


def maybe_missed(workspace: Workspace, subjects: set[str], erased: set[str]) -> list[str]:
    """Files with no subject, beside the erased ones or in a folder that is named like a subject."""
    if not subjects:
        return []
    keys, folders = set(map(loose_key, subjects)), {Path(name).parent for name in erased}

    @cache
    def is_near(folder: Path) -> bool:
        return folder in folders or not keys.isdisjoint(map(loose_key, folder.parts))

    unnamed = workspace.db.erasing.files_without_subject() - erased
    return sorted(name for name in unnamed if is_near(Path(name).parent))
