"""The user's own word on which faces are in the corpus: `keep`, `exclude` and `remove`."""

import os
from collections.abc import Callable

from curate.common.bars import HELD, Cause, Purpose, may
from curate.common.formatting import count
from curate.common.names import absolute, listed, path_text
from curate.common.statements import Decision, Statement, Topic
from curate.corpus.clusters import Clusters
from curate.corpus.decisions import editing
from curate.corpus.screen import screen_unvouched
from curate.corpus.steps import Decided, take_step
from curate.corpus.targets import Targets, changed_since, find_records, is_still_there, named_singly
from curate.db import Row
from curate.workspace import Workspace
from data_manifests.errors import CurateError


def keep(workspace: Workspace, targets: Targets) -> Decided:
    """Overrule a rejection, release a face that is held, or part a duplicate from its group.

    The decision outlives new limits, `remeasure` and adding again. It cannot bring in a picture
    that has no face, or that may show a minor. It releases a held face only if that is named
    itself, and not by its folder. It restores a face that an annotator marked for removal only if
    that is the one target.

    Parameters
    ----------
    workspace : Workspace
    targets : str, Path or an iterable of them
        Record ids, files, folders or URLs.

    Returns
    -------
    Decided

    Examples
    --------
    >>> curate.keep(workspace, ["photos/soft-focus.jpg"]).summary
    'kept 1 face'
    """

    targets = listed(targets)
    # Whoever names a record has looked at it. Whoever names a folder may not have.
    named = named_singly(workspace, targets)

    def obstacle(record: Row) -> str | None:
        if record["image_id"] is None or not may(record["cause"], Purpose.KEEP):
            return record["reason"]
        if record["cause"] == Cause.MARKED and (len(targets) > 1 or record["id"] not in named):
            return f"{record['reason']}; `curate review restore` brings it back"
        if record["status"] == "held" and record["id"] not in named:
            return f"{record['reason']}; look at it under Held in `curate browse`, or name its file"
        image = workspace.db.images.get(record["image_id"])
        if image and record["status"] == "duplicate" and image["record_id"] != record["id"]:
            return f"it is the same file as record {image['record_id']}"
        return None

    with editing(workspace):
        records, skipped = usable_records(workspace, targets, obstacle)
        marked = [record["image_id"] for record in records if record["cause"] == Cause.MARKED]
        overruled = ", overruling an annotator's mark for removal" * bool(marked)
        said = {record["image_id"]: _keeping(record) for record in records}
        summary = f"kept {count(len(said), 'face')}{overruled}"
        # The user was told only why these were rejected, and not that they would be held.
        if held := {r["image_id"] for r in records if r["cause"] in HELD and r["status"] != "held"}:
            summary += f", with {len(held):,} now held until kept again"
        restored = Clusters(workspace).versions_of(marked)
        step = take_step(workspace, "keep", summary, said.values(), restoring=restored)
    return Decided(step, summary, [record["id"] for record in records], skipped)


def _keeping(record: Row) -> Statement:
    if record["status"] == "held":
        return Statement(Topic.RELEASE, record["cause"], image_id=record["image_id"])
    decision = Decision.APART if record["status"] == "duplicate" else Decision.KEEP
    return Statement(Topic.DECISION, decision, image_id=record["image_id"])


def exclude_faces(workspace: Workspace, targets: Targets) -> Decided:
    """Set faces aside, with their copies. `keep` or `undo` brings them back, labels and all.

    Parameters
    ----------
    workspace : Workspace
    targets : str, Path or an iterable of them
        Record ids, files, folders or URLs.

    Returns
    -------
    Decided

    Examples
    --------
    >>> curate.exclude_faces(workspace, ["photos/statues"]).summary
    'excluded 1 face'
    """
    with editing(workspace):
        records, skipped = usable_records(
            workspace, targets, lambda record: None if record["image_id"] else record["reason"]
        )
        images = {record["kept_id"] or record["image_id"] for record in records}
        summary = f"excluded {count(len(images), 'face')}"
        said = (Statement(Topic.DECISION, Decision.EXCLUDE, image_id=image) for image in images)
        step = take_step(workspace, "exclude", summary, said)
    return Decided(step, summary, [record["id"] for record in records], skipped)


def remove(workspace: Workspace, targets: Targets) -> Decided:
    """Take sources out, with their claims, as if they had never been added.

    They can be added again, and `undo` puts them back. So the workspace keeps its copies of the
    pictures: only `forget` erases those. The user's own files are not touched.

    Parameters
    ----------
    workspace : Workspace
    targets : str, Path or an iterable of them
        Record ids, files, folders or URLs.

    Returns
    -------
    Decided

    Examples
    --------
    >>> curate.remove(workspace, ["wrong-folder"]).summary
    'removed 2 sources'
    """
    with editing(workspace) as db:
        records = find_records(workspace, targets)
        ids = [record["id"] for record in records]
        summary = f"removed {count(len(ids), 'source')}"
        lines = db.sightings.lines_of(record["number"] for record in records)
        said = (Statement(Topic.REMOVAL, sighting=number) for number in lines)
        step = take_step(workspace, "remove", summary, said)
        for source_id in ids:
            db.searches.drop_hits(source_id)
    screen_unvouched(workspace)  # These sources may have vouched for copies that stay.
    return Decided(step, summary, ids, {})


def usable_records(
    workspace: Workspace, targets: Targets, obstacle: Callable[[Row], str | None]
) -> tuple[list[Row], dict[str, str]]:
    """The records that a decision can apply to, and why the others are left out.

    A folder may well hold some that it cannot apply to. If there is none that it can, it fails.
    """
    targets = listed(targets)
    records = find_records(workspace, targets)
    # A path is meant as the user sees it now, and an id as it was added.
    paths = {path_text(absolute(name)) for name in targets if os.path.isfile(name)}  # noqa: PTH113
    for record in records:
        if record["source"] in paths and not is_still_there(workspace, record):
            raise changed_since(record)
    skipped = {record["source"]: why for record in records if (why := obstacle(record))}
    if len(skipped) == len(records):
        source, why = next(iter(skipped.items()))
        raise CurateError(f"That cannot be done for {source} ({why}), so nothing was changed.")
    return [record for record in records if record["source"] not in skipped], skipped
