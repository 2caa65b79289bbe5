"""Where photos have gone beyond the corpus: into the gallery, evaluations, models and exports."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from curate.classifiers.run_file import Run
from curate.classifiers.runs import delete_run, is_current, kept_runs, learnt_from
from curate.classifiers.training_photos import fingerprints_of
from curate.common.names import face_id, path_text
from curate.corpus.forgotten import trace
from curate.db.migrations import backups
from curate.db.migrations.model_files import load_model_file
from curate.db.models import ATTRIBUTES, MATCHER
from curate.duplicates.fingerprint import same_picture, words
from curate.evaluation.run_folder import discard_draft, listed_photos
from curate.evaluation.striking import strike_out
from curate.recognition.consent import stored_gallery
from curate.workspace import Workspace, is_ours
from data_manifests.errors import CurateError

_TO_DO = {
    "faces": "The export in {} holds it. Delete that, export anew, and tell whoever got a copy.",
    "model": "The model exported to {} learnt from it. Delete it, and tell whoever got a copy.",
}


@dataclass
class Erasure:
    """What is to go.

    Attributes
    ----------
    images, sightings, urls
        What the corpus holds of it, and what searches found.
    contents, pictures, eyes
        Hashes of its files, of its faces and of their eye regions.
    names
        The hashes of what it was asked for by, so that asking again finds the same answer.
    """

    images: set[int] = field(default_factory=set)
    sightings: set[int] = field(default_factory=set)
    urls: set[str] = field(default_factory=set)
    contents: set[str] = field(default_factory=set)
    pictures: set[bytes] = field(default_factory=set)
    eyes: set[bytes] = field(default_factory=set)
    subjects: set[str] = field(default_factory=set)
    creators: set[str] = field(default_factory=set)
    names: set[bytes] = field(default_factory=set)


class Traces:
    """What holds an erasure's photos. Finding it adds their hashes to the erasure.

    Attributes
    ----------
    templates, evaluations
        How many templates go, and the paths to strike from each evaluation.
    stale, exports
        The current models that learnt from it, and a sentence for each export that has it.
    """

    def __init__(self, workspace: Workspace, erasure: Erasure) -> None:
        self._workspace, self._erasure, db = workspace, erasure, workspace.db
        erasure.contents |= db.images.hashes(erasure.images) | db.releases.listed_ids(
            erasure.images
        )
        erasure.pictures.update(fingerprints_of(workspace, erasure.images))
        self._gallery = gallery = stored_gallery(workspace)
        pictures = words(b"".join(erasure.pictures))
        for sha256, own in zip(
            gallery.photos, map(bytes.fromhex, gallery.fingerprints), strict=True
        ):
            if own and (sha256 in erasure.contents or same_picture(words(own)[0], pictures).any()):
                erasure.contents.add(sha256)
                erasure.pictures.add(own)
        self._remaining = gallery.without(erasure.subjects, erasure.contents)
        self.templates = len(gallery.photos) - len(self._remaining.photos)
        self.evaluations = defaultdict(set)
        for run, path, subject, sha256 in listed_photos(workspace):
            if subject in erasure.subjects or sha256 in erasure.contents:
                self.evaluations[run].add(path)
        self._whole_runs = kept_runs(workspace)
        self._runs = [
            run for run in self._whole_runs if learnt_from(run, erasure.contents, erasure.pictures)
        ]
        self.stale = [ATTRIBUTES] * any(is_current(workspace, run) for run in self._runs)
        self.stale += [MATCHER] * self._is_in_matcher()
        holding = db.exports.holding(erasure.contents, [run.uid for run in self._runs])
        self.exports = [_TO_DO[kind].format(path) for path, kind in holding]

    def remove(self) -> None:
        """A current model is marked stale instead, and goes when another replaces it."""
        workspace, db = self._workspace, self._workspace.db
        for kind in self.stale:
            db.models.set_stale(kind)
        for number in self._runs_to_delete(self._whole_runs):
            delete_run(workspace, number)
        discard_draft(workspace)
        for run, paths in self.evaluations.items():
            strike_out(run, paths)
        if self.templates or self._remaining.outdated != self._gallery.outdated:
            self._remaining.save(workspace.gallery_file)
        for path in *workspace.model_files.values(), workspace.report_file:
            path.with_name(f"{path.name}.partial").unlink(missing_ok=True)

    def _runs_to_delete(self, whole: list[Run]) -> set[int]:
        """A run that was interrupted or is damaged cannot tell what it learnt from."""
        broken = self._workspace.db.models.runs().keys() - {run.number for run in whole}
        return broken | {run.number for run in self._runs if not is_current(self._workspace, run)}

    def _is_in_matcher(self) -> bool:
        erasure, learnt = self._erasure, matcher_sources(self._workspace)
        names = *erasure.contents, *map(face_id, erasure.contents), *erasure.subjects
        is_named = not set(map(trace, names)).isdisjoint(learnt["traces"])
        return is_named or not erasure.images.isdisjoint(learnt["images"])


def matched_photos(workspace: Workspace) -> list[tuple[str, str]]:
    """The subject and content hash of each photo in the gallery or in an evaluation."""
    gallery = stored_gallery(workspace)
    evaluated = ((subject, sha256) for *_, subject, sha256 in listed_photos(workspace) if sha256)
    return [*zip(gallery.subjects, gallery.photos, strict=True), *evaluated]


def matcher_sources(workspace: Workspace) -> dict[str, list]:
    """The `traces` of the subjects and photos that the matcher learnt from, and corpus `images`."""
    if is_ours(workspace.matcher_file):
        return load_model_file(workspace.matcher_file)["learnt_from"]
    return {"traces": [], "images": []}


def unsearched(workspace: Workspace, erasure: Erasure) -> list[str]:
    """A sentence for each thing that may hold the photos, but of which the database has no note."""
    unknown = workspace.unknown_originals() - erasure.contents
    originals = [
        f"{path_text(workspace.originals)} has pictures that the database does not know, and that "
        "may show it. See `curate check`."
    ] * bool(unknown)
    exports = (Path(folder).parent for folder in workspace.db.exports.paths())
    return originals + [
        f"{path_text(draft.parent)} is left from an export that was interrupted, and may hold it."
        for place in sorted({Path.cwd(), workspace.root, workspace.root.parent, *exports})
        for draft in place.glob("tmp*.partial/release")
    ]


def overwrite_deleted(workspace: Workspace) -> None:
    """Leave nothing on the disk of the rows that were deleted while `unwiped` was noted."""
    if not workspace.db.notes.get("unwiped"):
        return
    # A copy of the database from before a migration holds all that the database did.
    for path in backups(workspace.database):
        path.unlink()
    if not workspace.db.wipe():
        raise CurateError(
            f"The erasure is not finished: another program is reading {workspace.database}, so "
            "the file still holds what was deleted. Close that program, and run this again."
        )
    workspace.db.notes.set("unwiped", False)
