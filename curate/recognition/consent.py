"""Which photos a matcher may see: the user's own, of subjects who have not withdrawn."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from curate.common.names import expanded, path_text, subject_name
from curate.corpus.blocklist import FORGOTTEN, subject_marks
from curate.discovery import find_photos
from curate.photos import Capture, Photo
from curate.workspace import Workspace
from data_manifests.errors import CurateError

CRAWLED = "crawled: faces from the web are never enrolled, identified or used to train a matcher"


@dataclass(frozen=True)
class Portrait:
    """A photo of a known subject. `sha256` is None if the file cannot be read."""

    photo: Photo
    subject: str
    sha256: str | None


class Consent:
    def __init__(self, workspace: Workspace) -> None:
        db = workspace.db
        exported = {mark.hex() for mark in db.blocklist.of_kind("exported")}
        self._crawled = db.sources.crawled_contents() | exported
        self._forgotten = {mark.hex() for mark in db.blocklist.of_kind("content")}
        self._withdrawn = db.blocklist.of_kind("subject")

    def objection(self, sha256: str | None) -> str | None:
        if sha256 in self._crawled:
            return CRAWLED
        return FORGOTTEN if sha256 in self._forgotten else None

    def allows(self, portrait: Portrait) -> bool:
        """False for what was forgotten. A crawled file stops the whole job."""
        objection = self.objection(portrait.sha256)
        if objection == CRAWLED:
            raise CurateError(
                f"{portrait.photo.name} was {CRAWLED}. Use your own photos of people who consented."
            )
        return objection is None and self._withdrawn.isdisjoint(subject_marks(portrait.subject))


def consenting_portraits(
    workspace: Workspace, folder: str | Path, capture: Capture
) -> tuple[list[Portrait], dict[str, str]]:
    """The photos of `folder/SUBJECT/` that may be used, and the reason for each that may not.

    A second copy of a file is dropped, since it would pass for a second photo of its subject.
    """
    found, consent = portraits_in(workspace, folder, capture), Consent(workspace)
    skipped = {p.photo.name: FORGOTTEN for p in found if not consent.allows(p)}
    return list({p.sha256 or p: p for p in found if p.photo.name not in skipped}.values()), skipped


def portraits_in(workspace: Workspace, folder: str | Path, capture: Capture) -> list[Portrait]:
    """The photos of `folder/SUBJECT/`, at any depth."""
    folder = expanded(folder)
    layout = f"Arrange the photos as {path_text(folder / 'SUBJECT' / 'photo.jpg')}."
    photos = find_photos(workspace, [folder])
    if not photos or not folder.is_dir():
        raise CurateError(f"Found no folders of photos in {path_text(folder)}. {layout}")
    if stray := next((photo for photo in photos if photo.parent == folder), None):
        raise CurateError(f"{path_text(stray)} is in no subject's folder. {layout}")
    portraits = [
        Portrait(photo, subject_name(path_text(path.relative_to(folder).parts[0])), photo.sha256())
        for path, photo in zip(photos, capture.photos(photos), strict=True)
    ]
    refuse_shared_photos(portraits)
    return portraits


def refuse_shared_photos(portraits: Iterable[Portrait]) -> None:
    first: dict[str, Portrait] = {}
    for portrait in portraits:
        if (
            portrait.sha256
            and (other := first.setdefault(portrait.sha256, portrait)).subject != portrait.subject
        ):
            raise CurateError(
                f"One photo is given for two subjects: {other.photo.name} for {other.subject}, "
                f"and {portrait.photo.name} for {portrait.subject}. Remove the wrong one."
            )
