"""Deleting the pixels of stored pictures that turn out to be in doubt as to age."""

from collections.abc import Mapping

from curate.corpus.blocklist import delete_pixels
from curate.workspace import Workspace


def erase_pixels(workspace: Workspace, hashes: Mapping[int, str]) -> list[str]:
    """Delete all that shows these images, given by id. Returns what is left elsewhere.

    Their records, labels and answers stay, so an age that was mistyped costs nothing once it is
    put right. The database goes last, so that the same command completes an interrupted run.
    """
    # Few jobs come here, and these modules load the plotting and review libraries.
    from curate.erasure import traces
    from curate.reports.page import refreshed_report
    from curate.review.withdrawal import withdraw_faces

    left = withdraw_faces(workspace, hashes)
    left += traces.in_exports(workspace, hashes)
    left += traces.in_models(workspace, hashes, hashes.values())[1]
    with refreshed_report(workspace):
        for sha256 in hashes.values():
            workspace.original(sha256).unlink(missing_ok=True)
        traces.delete_backups(workspace)
        with workspace.db.transaction():
            delete_pixels(workspace.db, hashes)
        workspace.db.compact()
    return left
