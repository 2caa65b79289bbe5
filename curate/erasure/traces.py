"""Where pictures have gone beyond the corpus: into models, exports and backups."""

from collections.abc import Collection, Iterable
from pathlib import Path

from curate.classifiers.removal import erase_from_runs
from curate.common.names import path_text
from curate.corpus.blocklist import trace
from curate.corpus.staleness import set_stale
from curate.db.migrate import backups
from curate.release.folder import discard_drafts
from curate.workspace import Workspace, is_ours
from periocular.storage import load_state


def matcher_sources(workspace: Workspace) -> dict[str, list]:
    """The `traces` of the subjects and photos that the matcher learnt from, and corpus `images`."""
    if is_ours(workspace.matcher_file):
        return load_state(workspace.matcher_file)["learnt_from"]
    return {"traces": [], "images": []}


def in_models(
    workspace: Workspace,
    image_ids: Collection[int],
    contents: Collection[str] = (),
    subjects: Iterable[str] = (),
    pictures: Iterable[bytes] = (),
    *,
    dry_run: bool = False,
) -> tuple[list[str], list[str]]:
    """Mark as stale the models that learnt from these images, contents, subjects and fingerprints.

    Returns their names, and a sentence for each exported model file that did too.
    """
    runs = erase_from_runs(workspace, image_ids, contents, pictures, dry_run=dry_run)
    stale, learnt = ["attributes"] * runs.stale, matcher_sources(workspace)
    named = set(map(trace, (*contents, *subjects)))
    if named.intersection(learnt["traces"]) or set(image_ids).intersection(learnt["images"]):
        stale.append("matcher")
        if not dry_run:
            set_stale(workspace, "matcher", True)
    return stale, runs.left_behind


def in_exports(workspace: Workspace, image_ids: Collection[int]) -> list[str]:
    """Delete unfinished exports, and return a sentence for each other that may hold these."""
    left = discard_drafts(workspace)
    if not image_ids:
        return left
    exports = workspace.db.notes.get("exports") or {}
    # Image ids only grow, so an export can hold none that is newer than it.
    left += [
        f"The export in {folder} may hold it. Export anew, and tell whoever got a copy."
        for folder, newest in exports.items()
        if min(image_ids) <= newest
    ]
    # Version 0.1 kept no note of an export until it was complete, so its leftovers can only be
    # looked for, and may be another workspace's.
    places = {Path.cwd(), workspace.root, workspace.root.parent, *(Path(f).parent for f in exports)}
    return left + [
        f"{path_text(draft.parent)} is left from an export that was interrupted, and may hold it."
        for place in sorted(places)
        for draft in place.glob("tmp*.partial/release")
    ]


def delete_backups(workspace: Workspace) -> None:
    """A copy of the database from before a migration holds all that the database did."""
    for path in backups(workspace.database):
        path.unlink()
