"""Taking photos out of the kept runs, and listing the files that training has made."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from curate.classifiers.run_file import read_run
from curate.classifiers.runs import (
    card_file,
    delete_run,
    is_current,
    kept_runs,
    learnt_from,
    run_files,
    run_numbers,
)
from curate.classifiers.training_photos import fingerprints_of
from curate.corpus.blocklist import trace
from curate.corpus.staleness import set_stale
from curate.workspace import Workspace, is_ours
from data_manifests.errors import CurateError


@dataclass(frozen=True)
class AffectedRuns:
    """Whether the current run is `stale`, and a sentence for each export that is `left_behind`."""

    stale: bool
    left_behind: list[str]


def erase_from_runs(
    workspace: Workspace,
    image_ids: Collection[int],
    contents: Iterable[str] = (),
    pictures: Iterable[bytes] = (),
    *,
    dry_run: bool = False,
) -> AffectedRuns:
    """Delete the runs that learnt from these images, content hashes or fingerprints.

    The current run is marked stale instead, and goes when another replaces it. Call this while
    the workspace is held for writing, and before the images' rows are deleted.
    """
    db = workspace.db
    hashes = db.images.hashes(image_ids) | db.releases.listed_ids(image_ids) | set(contents)
    fingerprints = {*fingerprints_of(workspace, image_ids), *pictures}
    if dry_run:
        return AffectedRuns(_current_learnt_from(workspace, image_ids, hashes, fingerprints), [])
    runs = kept_runs(workspace)
    affected = [run for run in runs if learnt_from(run, hashes, fingerprints)]
    left = _affected_exports(workspace, {run.uid for run in affected}, hashes)
    with db.transaction():
        # An interrupted or damaged run cannot tell what it learnt from.
        for number in set(run_numbers(workspace)) - {run.number for run in runs}:
            delete_run(workspace, number)
        for run in affected:
            if not is_current(workspace, run):
                delete_run(workspace, run.number)
        if stale := _current_learnt_from(workspace, image_ids, hashes, fingerprints):
            set_stale(workspace, "attributes", True)
        db.features.delete_run_predictions(image_ids)
    return AffectedRuns(stale, left)


def is_in_runs(workspace: Workspace, content: str, pictures: set[bytes]) -> bool:
    """Whether a kept run learnt from this file, which the corpus need not hold."""
    return any(learnt_from(run, {content}, pictures) for run in kept_runs(workspace))


def model_files(workspace: Workspace) -> list[Path]:
    """Every file that training, importing or comparing has made in the workspace."""
    current = filter(is_ours, (workspace.attributes_file, card_file(workspace)))
    return [*current, *(path for n in run_numbers(workspace) for path in run_files(workspace, n))]


def _affected_exports(workspace: Workspace, uids: set[str], hashes: set[str]) -> list[str]:
    """They are noted before their runs are deleted, so an erasure that is run again names them."""
    notes, traces = workspace.db.notes, set(map(trace, hashes))
    noted, exports = notes.get("affected_exports") or {}, notes.get("model_exports") or {}
    if paths := [path for path, uid in exports.items() if uid in uids]:
        noted |= {path: sorted(traces.union(noted.get(path, ()))) for path in paths}
        notes.set("affected_exports", noted)
    return [
        f"The model exported to {path} learnt from it. Delete it, and tell whoever got a copy."
        for path, own in noted.items()
        if not traces.isdisjoint(own)
    ]


def _current_learnt_from(
    workspace: Workspace, image_ids: Collection[int], hashes: set[str], fingerprints: set[bytes]
) -> bool:
    if not set(image_ids).isdisjoint(workspace.db.features.training_images()):
        return True
    try:
        return learnt_from(read_run(workspace.attributes_file), hashes, fingerprints)
    except CurateError:  # There is no model, or none that could be used.
        return False
