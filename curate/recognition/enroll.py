"""Keeping the gallery."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from curate.common.names import digest, subject_name
from curate.extraction import Capture, only_face, read_faces
from curate.recognition.consent import Portrait, consenting_portraits
from curate.recognition.model import load_model
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.calibration import eye_counts
from periocular.crops import Framing
from periocular.gallery import Entry, Gallery


@dataclass(frozen=True)
class Roster:
    """Each enrolled subject's number of photos. `outdated` ones must be enrolled again."""

    model: str
    calibrated: bool
    subjects: dict[str, int]
    outdated: list[str]


@dataclass(frozen=True)
class Enrolment(Roster):
    """The gallery afterwards, with the photos that were `enrolled` now and those left out."""

    enrolled: int
    skipped: dict[str, str]


def enroll(
    workspace: Workspace, folder: str | Path, *, capture: Capture | None = None
) -> Enrolment:
    """Add `folder/SUBJECT/photo` to the gallery. It holds templates, and no pixels."""
    capture = capture or Capture()
    portraits, skipped = consenting_portraits(workspace, folder, capture)
    workspace.require_replaceable(workspace.gallery_file)
    with workspace.writing():
        model = load_model(workspace)
        gallery = Gallery.load(workspace.gallery_file, model.id)
        _refuse_renaming(gallery, portraits)
        photos, framing = [p.photo for p in portraits], Framing(capture.side, model.brows)
        readings = read_faces(workspace, photos, model.matcher.descriptors, framing, model.finder)
        entries = []
        for portrait, reading in zip(portraits, map(only_face, readings), strict=True):
            if reading.features is None:
                skipped[portrait.photo.name] = str(reading.reason)
                continue
            fingerprint = reading.likeness.fingerprint.hex() if reading.likeness else ""
            eyes, template = (
                int(eye_counts(reading.features)[0]),
                model.matcher.encode(reading.features)[0],
            )
            entries.append(
                Entry(portrait.subject, str(portrait.sha256), fingerprint, eyes, template)
            )
        if not entries:
            name, reason = next(iter(skipped.items()))
            raise CurateError(f"No photo could be enrolled. The first, {name}, gave: {reason}.")
        replace(gallery.adding(entries), finder=model.finder).save(workspace.gallery_file)
    return Enrolment(**vars(list_gallery(workspace)), enrolled=len(entries), skipped=skipped)


def list_gallery(workspace: Workspace) -> Roster:
    """Who is enrolled."""
    model = load_model(workspace)
    gallery = Gallery.load(workspace.gallery_file, model.id)
    photos = dict(sorted(Counter(gallery.subjects).items()))
    return Roster(model.id, bool(model.tails), photos, gallery.outdated)


def unenroll(workspace: Workspace, subjects: Iterable[str]) -> None:
    """Take subjects out of the gallery. Unlike after `forget`, they can be enrolled again."""
    names = set(map(subject_name, subjects))
    workspace.require_workspace()
    with workspace.writing():
        gallery = Gallery.as_stored(workspace.gallery_file)
        if unknown := names - {*gallery.subjects, *gallery.outdated}:
            raise CurateError(
                f"{min(unknown)!r} is not enrolled. `curate gallery list` shows who is."
            )
        gallery.without(subjects=names).save(workspace.gallery_file)


def readmit(workspace: Workspace, subject: str) -> None:
    """Let the name of a subject who withdrew be used again, for photos that are new."""
    workspace.require_workspace()
    with workspace.writing() as db:
        if not db.blocklist.discard("subject", digest(subject_name(subject))):
            raise CurateError(f"No subject named {subject!r} has withdrawn.")


def _refuse_renaming(gallery: Gallery, portraits: list[Portrait]) -> None:
    owners = dict(zip(gallery.photos, gallery.subjects, strict=True))
    for portrait in portraits:
        if (owner := owners.get(str(portrait.sha256), portrait.subject)) != portrait.subject:
            raise CurateError(
                f"{portrait.photo.name} is already enrolled as {owner!r}. If that name is wrong, "
                "take it out with `curate gallery remove` first."
            )
