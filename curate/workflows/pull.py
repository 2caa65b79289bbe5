"""Fetching the annotators' answers, and dealing with the faces that they marked for removal."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass

from curate.common.formatting import count
from curate.corpus.clusters import Clusters
from curate.corpus.decisions import editing
from curate.corpus.removals import Removal, waiting_removals
from curate.corpus.steps import Decided, take_step
from curate.corpus.targets import Targets, find_records
from curate.erasure.delete import Erased, erase
from curate.erasure.traces import Erasure
from curate.reports.page import refreshed_report
from curate.review.answers import Collected, collect_answers
from curate.review.link import OWN, Link, open_link, reach
from curate.review.unpulled import servers_to_pull
from curate.review.withdrawal import hide_faces
from curate.workspace import Workspace
from data_manifests.errors import CurateError


@dataclass(frozen=True)
class Pulled(Collected):
    """What a pull found.

    Attributes
    ----------
    removed
        How many faces were newly marked for removal. They are out of all use, but not erased.
    removals
        Every face that waits to be erased or restored, with who marked it.
    left_behind
        Screens that still show a marked face, because their server could not be reached.
    """

    removed: int
    removals: list[Removal]
    left_behind: list[str]


def pull(workspace: Workspace) -> Pulled:
    """Fetch every answer from Label Studio, and update the labels. It is safe to repeat.

    Parameters
    ----------
    workspace : Workspace

    Returns
    -------
    Pulled

    Examples
    --------
    >>> pulled = curate.pull(workspace)
    >>> pulled.changed, [removal.source for removal in pulled.removals]
    (12, [])
    """
    workspace.require_corpus()
    with open_link(workspace) as link:
        return _pull(workspace, link)


def pull_marks(workspace: Workspace, link: Link | None = None) -> list[str]:
    """Pull from each server that may hold a new answer or "remove", and from the `link`'s anyway.

    Returns the servers that are out of reach.
    """
    unreached, linked = [], link.server if link else None
    if link and workspace.db.reviews.count_tasks():
        _pull(workspace, link)
    for server in servers_to_pull(workspace):
        if server == linked:
            continue
        try:
            with reach(workspace, server) as reached:
                _pull(workspace, reached)
        except CurateError:
            if server == OWN:  # It is known to hold something new.
                raise
            unreached.append(server)
    return unreached


def _pull(workspace: Workspace, link: Link) -> Pulled:
    before = {removal.id for removal in waiting_removals(workspace)}
    collected = collect_answers(workspace, link)
    removals = waiting_removals(workspace)
    new = sum(removal.id not in before for removal in removals)
    hidden = _marked_images(workspace) | workspace.db.reviews.dropped_faces()
    with refreshed_report(workspace) if new else nullcontext():
        left = hide_faces(workspace, hidden, link)
    return Pulled(**vars(collected), removed=new, removals=removals, left_behind=left)


def erase_marked(workspace: Workspace, targets: Targets = (), *, dry_run: bool = False) -> Erased:
    """Erase the faces that annotators marked for removal, for good, as `forget` does.

    Parameters
    ----------
    workspace : Workspace
    targets : str, Path or an iterable of them
        Record ids, files, folders or URLs. The default is every face that waits.
    dry_run : bool
        Report what would be erased, and erase nothing.

    Returns
    -------
    Erased

    Examples
    --------
    >>> curate.erase_marked(workspace).sources
    ['...a.jpg']
    """
    workspace.require_workspace()
    with workspace.writing(), workspace.reviewing():
        return erase(workspace, Erasure(images=_chosen(workspace, targets)), dry_run=dry_run)


def restore_marked(workspace: Workspace, targets: Targets = ()) -> Decided:
    """Put faces that annotators marked for removal back in use, with their labels and answers.

    Parameters
    ----------
    workspace : Workspace
    targets : str, Path or an iterable of them
        Record ids, files, folders or URLs. The default is every face that waits.

    Returns
    -------
    Decided

    Examples
    --------
    >>> curate.restore_marked(workspace, ["photos/a.jpg"]).summary
    'restored 1 face'
    """
    with editing(workspace) as db:
        images = _chosen(workspace, targets)
        marks = [mark for mark in db.reviews.removal_marks() if mark["image_id"] in images]
        ids = list(dict.fromkeys(mark["record_id"] for mark in marks))
        summary = f"restored {count(len(ids), 'face')}"
        step = take_step(workspace, "review restore", summary, (), restoring=images)
    # Their screens still say "marked for removal". With no server, the next pull sees to it.
    with suppress(CurateError), open_link(workspace) as link:
        _pull(workspace, link)
    return Decided(step, summary, ids, {})


def _marked_images(workspace: Workspace) -> set[int]:
    marked = {mark["image_id"] for mark in workspace.db.reviews.removal_marks()}
    return Clusters(workspace).versions_of(marked)


def _chosen(workspace: Workspace, targets: Targets) -> set[int]:
    marked = _marked_images(workspace)
    if targets:
        named = {record["image_id"] for record in find_records(workspace, targets)}
        marked = Clusters(workspace).versions_of(marked & named)
    if not marked:
        which = "None of those is" if targets else "No face is"
        raise CurateError(f"{which} marked for removal. `curate status` lists those that are.")
    return marked
