"""Keeping the gallery."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from curate.common.names import listed, subject_name
from curate.corpus.forgotten import subject_marks
from curate.db.bars import Mark
from curate.extraction import only_face, read_faces
from curate.photos import Capture
from curate.recognition.consent import Portrait, consenting_portraits, usable_gallery
from curate.recognition.model import load_model
from curate.recognition.suspects import Misfiled, SamePerson, doubts_in_gallery
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.calibration import eye_counts
from periocular.gallery import Entry, Gallery


@dataclass(frozen=True)
class Roster:
    """The gallery.

    Attributes
    ----------
    model
        The id of the matcher that made its templates.
    calibrated
        Whether that matcher has thresholds, and so can name a match.
    subjects
        Each enrolled subject's number of photos.
    outdated
        Subjects whom another matcher enrolled. They cannot be found until they are enrolled again.
    """

    model: str
    calibrated: bool
    subjects: dict[str, int]
    outdated: list[str]


@dataclass(frozen=True)
class Enrolment(Roster):
    """The gallery afterwards, and what became of the folder's photos.

    Attributes
    ----------
    enrolled, skipped
        How many photos were enrolled now, and the reason for each that was left out.
    earlier
        For the folder's subjects, how many of their photos in the gallery the folder lacks.
    passed_over
        Enrolled photos that also show a much smaller face, which was taken for a bystander's.
    same_person, misfiled
        Pairs of subjects that look like one person, and photos that look like another's.
    """

    enrolled: int
    skipped: dict[str, str]
    earlier: dict[str, int]
    passed_over: list[str]
    same_person: list[SamePerson]
    misfiled: list[Misfiled]


def enroll(
    workspace: Workspace, folder: str | Path, *, capture: Capture | None = None
) -> Enrolment:
    """Add consenting subjects to the gallery, which holds templates and no pixels.

    A photo of several people, or one whose eyes are hidden, dark, blurred or too small, is left
    out with the reason. No trained matcher is needed.

    Parameters
    ----------
    workspace : Workspace
    folder : str or Path
        Laid out as `folder/SUBJECT/photo`.
    capture : Capture, optional

    Returns
    -------
    Enrolment

    Examples
    --------
    >>> curate.enroll(workspace, "staff").subjects
    {'ada': 2, 'ben': 2}
    """
    capture = capture or Capture()
    portraits, skipped = consenting_portraits(workspace, folder, capture)
    workspace.require_replaceable(workspace.gallery_file)
    with workspace.writing():
        model = load_model(workspace, enrolling={portrait.subject for portrait in portraits})
        gallery = Gallery.load(workspace.gallery_file, model.id)
        _refuse_renaming(gallery, portraits)
        photos, framing = [p.photo for p in portraits], model.framing(capture)
        readings = read_faces(workspace, photos, model.matcher.descriptors, framing, model.finder)
        entries, passed_over = [], []
        for portrait, faces in zip(portraits, readings, strict=True):
            reading = only_face(faces)
            if reading.features is None or reading.flaw:
                skipped[portrait.photo.name] = str(reading.refusal)
                continue
            if len(faces) > 1:
                passed_over.append(portrait.photo.name)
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
    subjects, hashes = {p.subject for p in portraits}, {p.sha256 for p in portraits}
    earlier = Counter(
        subject
        for subject, photo in zip(gallery.subjects, gallery.photos, strict=True)
        if subject in subjects and photo not in hashes
    )
    roster = vars(list_gallery(workspace))
    sources = {str(p.sha256): p.photo.name for p in portraits}
    tails = model.tails if model.knows(capture) else {}
    doubts = doubts_in_gallery(model.matcher, tails, usable_gallery(workspace, model.id), sources)
    return Enrolment(
        **roster,
        enrolled=len(entries),
        skipped=skipped,
        earlier=dict(earlier),
        passed_over=passed_over,
        **vars(doubts),
    )


def list_gallery(workspace: Workspace) -> Roster:
    """List who is enrolled.

    Parameters
    ----------
    workspace : Workspace

    Returns
    -------
    Roster

    Examples
    --------
    >>> curate.list_gallery(workspace).subjects
    {'ada': 2, 'ben': 2}
    """
    model = load_model(workspace)
    gallery = usable_gallery(workspace, model.id)
    photos = dict(sorted(Counter(gallery.subjects).items()))
    return Roster(model.id, bool(model.tails), photos, gallery.outdated)


def unenroll(workspace: Workspace, subjects: str | Iterable[str]) -> None:
    """Take subjects out of the gallery. Unlike after `forget`, they can be enrolled again.

    Parameters
    ----------
    workspace : Workspace
    subjects : str or iterable of str

    Examples
    --------
    >>> curate.unenroll(workspace, ["ben"])
    """
    names = set(map(subject_name, listed(subjects)))
    workspace.require_workspace()
    with workspace.writing():
        gallery = Gallery.as_stored(workspace.gallery_file)
        if unknown := names - {*gallery.subjects, *gallery.outdated}:
            raise CurateError(
                f"{min(unknown)!r} is not enrolled. `curate gallery list` shows who is."
            )
        gallery.without(subjects=names).save(workspace.gallery_file)


def readmit(workspace: Workspace, subject: str) -> None:
    """Let the name of a subject who withdrew be used again, for photos that are new.

    Parameters
    ----------
    workspace : Workspace
    subject : str

    Examples
    --------
    >>> curate.readmit(workspace, "ben")
    """
    workspace.require_workspace()
    with workspace.writing() as db:
        marks = subject_marks(subject_name(subject))
        if not sum(db.bars.unmark(Mark.SUBJECT, mark) for mark in marks):
            raise CurateError(f"No subject named {subject!r} has withdrawn.")


def _refuse_renaming(gallery: Gallery, portraits: list[Portrait]) -> None:
    owners = dict(zip(gallery.photos, gallery.subjects, strict=True))
    for portrait in portraits:
        if (owner := owners.get(str(portrait.sha256), portrait.subject)) != portrait.subject:
            raise CurateError(
                f"{portrait.photo.name} is already enrolled as {owner!r}. If that name is wrong, "
                "take it out with `curate gallery remove` first."
            )
