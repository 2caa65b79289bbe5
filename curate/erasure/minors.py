"""Deleting all that came of pictures that turn out to be a minor's."""

from curate.common.bars import Cause, Purpose
from curate.corpus.forgotten import delete_pixels
from curate.workspace import Workspace


def purge_minors(workspace: Workspace, *, enrolled_too: bool = False) -> list[str]:
    """Delete their pixels, templates and scores. Returns what is left elsewhere.

    Their records, labels and answers stay, so an age that was mistyped costs nothing once it is
    put right. They count as purged only at the end, so the next job completes an interrupted one.
    With `enrolled_too`, subjects whom only the matcher knows are looked at as well.
    """
    db = workspace.db
    rows = db.bars.to_purge()
    stored = {row["id"]: row["sha256"] for row in rows if row["has_pixels"]}
    has_made_any = workspace.models.exists() or workspace.runs.exists() or db.exports.paths()
    left = []
    if stored or (has_made_any and (rows or enrolled_too)) or db.notes.get("unwiped"):
        left = _purge(workspace, {row["id"] for row in rows}, stored)
    if rows:
        db.bars.set_purged(row["id"] for row in rows)
    return left


def _purge(workspace: Workspace, images: set[int], stored: dict[int, str]) -> list[str]:
    # Few jobs come here, and these modules load the plotting and review libraries.
    from curate.corpus.gate import Gate
    from curate.erasure.traces import Erasure, Traces, matched_photos, overwrite_deleted
    from curate.release.folder import discard_drafts
    from curate.reports.page import refreshed_report
    from curate.review.withdrawal import withdraw_faces

    gate = Gate(workspace, Purpose.STORE)
    bars = (
        (sha256, gate.on_file(sha256, subject)) for subject, sha256 in matched_photos(workspace)
    )
    contents = {sha256 for sha256, bar in bars if bar and bar.cause == Cause.MINOR}
    traces = Traces(workspace, Erasure(images=images, contents=contents))
    left = traces.exports
    if stored or traces.templates or traces.evaluations or traces.stale or left:
        left += withdraw_faces(workspace, stored) + discard_drafts(workspace)
        with refreshed_report(workspace):
            traces.remove()
            workspace.db.notes.set("unwiped", workspace.db.notes.get("unwiped") or bool(stored))
            delete_pixels(workspace, stored)
    overwrite_deleted(workspace)
    return left
