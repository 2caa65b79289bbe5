"""Which photos a matcher may see: the user's own, of adults who have not withdrawn."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from curate.archives import top_folder
from curate.common.bars import Bar, Cause, Purpose
from curate.common.names import expanded, path_text, subject_name
from curate.corpus.gate import Gate
from curate.discovery import find_dataset
from curate.photos import Capture, Photo
from curate.workspace import Workspace, is_ours
from data_manifests.errors import CurateError
from periocular.gallery import Gallery


@dataclass(frozen=True)
class Portrait:
    """A photo of a known subject. `sha256` is None if the file cannot be read."""

    photo: Photo
    subject: str
    sha256: str | None


class Consent:
    def __init__(self, workspace: Workspace) -> None:
        self._gate = Gate(workspace, Purpose.MATCH)

    def objection(self, sha256: str | None) -> str | None:
        return bar.reason if (bar := self._gate.on_file(sha256)) else None

    def bar_on(self, portrait: Portrait) -> Bar | None:
        """A crawled file stops the whole job."""
        bar = self._gate.on_file(portrait.sha256, portrait.subject)
        if bar and bar.cause == Cause.CRAWLED:
            raise CurateError(
                f"{portrait.photo.name} was {bar.reason}. Use your own photos of people who "
                "consented."
            )
        return bar

    def allows(self, portrait: Portrait) -> bool:
        return self.bar_on(portrait) is None


def stored_gallery(workspace: Workspace) -> Gallery:
    """A file of the user's that happens to have the gallery's name is no gallery."""
    path = workspace.gallery_file
    return Gallery.as_stored(path) if is_ours(path) else Gallery("")


def usable_gallery(workspace: Workspace, model: str) -> Gallery:
    """The gallery as this model may use it, less the photos that are out of use for now."""
    gallery = Gallery.load(workspace.gallery_file, model)
    barred = workspace.db.bars.against(Purpose.MATCH)
    photos = {row["sha256"] for row in barred}.intersection(gallery.photos)
    return gallery.without(photos=photos) if photos else gallery


def enrolled_subjects(workspace: Workspace) -> set[str]:
    gallery = stored_gallery(workspace)
    return {*gallery.subjects, *gallery.outdated}


def consenting_portraits(
    workspace: Workspace, folder: str | Path, capture: Capture
) -> tuple[list[Portrait], dict[str, str]]:
    """The photos of `folder/SUBJECT/` that may be used, and the reason for each that may not.

    A second copy of a file is dropped, since it would pass for a second photo of its subject.
    """
    found, consent = portraits_in(workspace, folder, capture), Consent(workspace)
    skipped = {p.photo.name: bar.reason for p in found if (bar := consent.bar_on(p))}
    return list({p.sha256 or p: p for p in found if p.photo.name not in skipped}.values()), skipped


def portraits_in(workspace: Workspace, folder: str | Path, capture: Capture) -> list[Portrait]:
    """The photos of `folder/SUBJECT/`, at any depth."""
    folder = top_folder(expanded(folder))
    layout = f"Arrange the photos as {path_text(folder / 'SUBJECT' / 'photo.jpg')}."
    photos = find_dataset(workspace, [folder]).photos
    if not photos or photos == [folder]:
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
