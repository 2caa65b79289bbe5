"""Taking the corpus out: as a public release, or whole for the user's own work."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from curate.common.names import absolute, path_text
from curate.corpus.decisions import follow_settings
from curate.corpus.screen import screen_earlier_faces
from curate.release.croissant import About
from curate.release.dataset import labelled_attributes
from curate.release.folder import require_empty
from curate.release.items import UNREVIEWED, Choice, Item, batches_of, choose_faces, scores_by_face
from curate.release.stamps import stamped
from curate.release.writing import write_export
from curate.selection import Filters, described, selected_faces
from curate.workspace import Workspace
from data_manifests.errors import CurateError


@dataclass(frozen=True)
class Exported:
    """What an export holds.

    Attributes
    ----------
    faces, images
        The faces in the manifest, and how many of them come with pictures.
    withheld
        For each reason, the number of kept faces that give no picture.
    fingerprint
        A hash of the pictures and the manifest, less its stamps. Exports of the same content
        share it.
    sensitive_left_out
        The sensitive attributes that have labels, but were not asked for.
    unreached
        The user's own review servers that could not be asked for new marks for removal.
    held
        The records that were left out, since they wait for the researcher's look.
    """

    folder: str
    faces: int
    images: int
    attributes: list[str]
    withheld: dict[str, int]
    private: bool
    version: str
    fingerprint: str
    sensitive_left_out: list[str]
    unreached: list[str]
    held: int


def export(
    workspace: Workspace,
    folder: str | Path = "curate-export",
    *,
    name: str = "periocular-attributes",
    publisher: str = "Not stated",
    url: str | None = None,
    with_ethnicity: bool = False,
    private: bool = False,
    version: str = "1.0.0",
    scores: bool = False,
    **filters: Unpack[Filters],
) -> Exported:
    """Write the faces and their eye crops as an image folder, with tables, a card and a manifest.

    In a public export, a picture leaves only under a licence that allows it, and nothing of a
    crawled one leaves until a person has seen it. No picture carries metadata. Answers are pulled
    first, so that no face leaves which an annotator has marked for removal.

    Parameters
    ----------
    workspace : Workspace
    folder : str or Path
        A new or empty folder.
    name, publisher, url, version : str
        For the card and the Croissant metadata.
    with_ethnicity : bool
        Include the labels of ethnicity and other sensitive attributes.
    private : bool
        Export every kept face, with its source, subject and quality measures, marked as not for
        release.
    scores : bool
        In a private export, add a column `NAME_score` to faces.parquet for each current model that
        is not sensitive.
    **filters
        As for `list_records`.

    Returns
    -------
    Exported

    Examples
    --------
    >>> curate.export(workspace, "for-training", private=True).images
    51
    """
    target = absolute(folder)
    require_empty(target)
    if not re.fullmatch(r"\w[\w.+-]{0,39}", version, re.ASCII):
        raise CurateError(f"A version is a short name such as 1.2.0, not {version!r}.")
    if scores and not private:
        raise CurateError("Predictions about people are not for release. Add --private.")
    workspace.require_corpus()
    unreached = []
    if workspace.db.reviews.servers():
        from curate.workflows.pull import pull_marks  # The review client is slow to load.

        unreached = pull_marks(workspace)
    with workspace.writing():
        follow_settings(workspace)
        if not private:
            screen_earlier_faces(workspace)
        attributes = labelled_attributes(workspace, sensitive=with_ethnicity)
        if (faces := selected_faces(workspace, filters)) == set():
            raise CurateError(f"No kept face passes {' '.join(described(filters))}.")
        chosen, withheld = choose_faces(workspace, private=private, faces=faces)
        if not chosen:
            raise CurateError(_why_nothing(withheld))
        # An attribute whose last label was withdrawn has no column, but colleagues must hear of it.
        catalogue = workspace.catalogue
        allowed = [n for n in catalogue if with_ethnicity or not catalogue[n].sensitive]
        scored = scores_by_face(workspace, chosen) if scores else None

        def read(chosen: list[Choice]) -> Iterator[list[Item]]:
            return stamped(workspace, batches_of(workspace, chosen, attributes, scored), allowed)

        # A path or a subject's name must not reach the card.
        selection = tuple(
            re.sub(r"(?s)^(--source|--subject) .*", r"\1", f) for f in described(filters)
        )
        about = About(
            name,
            publisher,
            url or "https://example.org/not-yet-published",
            version,
            private,
            selection,
        )
        chosen, fingerprint = write_export(workspace, target, chosen, read, attributes, about)
    left_out = [n for n in labelled_attributes(workspace, sensitive=True) if n not in attributes]
    images = sum(face.shard is not None for face in chosen)
    return Exported(
        *(path_text(target), len(chosen), images, attributes, withheld),
        *(private, version, fingerprint, left_out, unreached),
        held=workspace.db.records.count("held"),
    )


def _why_nothing(withheld: dict[str, int]) -> str:
    if not withheld:
        return "There is no kept face to export. `curate list` says why each is out."
    causes = "; ".join(f"for {number:,}, {reason}" for reason, number in withheld.items())
    remedy = (
        "Crawled faces can be published once they are reviewed: `curate review push`."
        if set(withheld) == {UNREVIEWED}
        else "If you may publish your own photos, add them again with their terms: "
        "`curate add FOLDER --licence CC-BY-4.0 --creator NAME`."
    )
    return (
        f"No kept face may be published: {causes}. For your own work, make a private export: "
        f"`curate export --private`. {remedy}"
    )
