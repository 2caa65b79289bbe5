"""The training labels that are likely to be wrong."""

from collections import Counter
from dataclasses import dataclass

from curate.classifiers.models import current_number
from curate.classifiers.runs import find_run
from curate.workspace import Workspace
from data_manifests.errors import CurateError


@dataclass(frozen=True)
class Suspect:
    """A record's `label`, and the `score` against it from a model that did not see the face."""

    id: str
    source: str
    attribute: str
    label: bool
    origin: str
    score: float


@dataclass(frozen=True)
class Audit:
    """`counts` covers every attribute; `suspects` leaves out the sensitive ones."""

    counts: dict[str, int]
    suspects: list[Suspect]


def audit(workspace: Workspace, attribute: str | None = None) -> Audit:
    """List the keyword and table labels that the current run found likely to be wrong.

    Parameters
    ----------
    workspace : Workspace
    attribute : str, optional
        The default is every attribute that has a model.

    Returns
    -------
    Audit
        With each attribute's worst labels first.

    Examples
    --------
    >>> for suspect in curate.audit(workspace, "eyeglasses").suspects:
    ...     print(suspect.source, suspect.label)
    """
    run = find_run(workspace, current_number(workspace))
    if run.is_imported:
        raise CurateError(
            "The current attribute models were trained in another workspace, and have not seen the "
            "labels of this one. Run `curate train-attributes`."
        )
    names = [name for name in run.models["names"] if name in workspace.catalogue]
    if attribute:
        if (wanted := workspace.catalogue.resolve(attribute)) not in names:
            raise CurateError(
                f"{wanted} has no model. `curate train-attributes` says what it lacks."
            )
        names = [wanted]
    rows = workspace.db.features.suspects()
    suspects = [
        Suspect(id_, source, name, bool(value), origin, score)
        for id_, source, name, value, origin, score in rows
        if name in names
    ]
    counts = Counter(suspect.attribute for suspect in suspects)
    return Audit(
        {name: counts[name] for name in names},
        [suspect for suspect in suspects if not workspace.catalogue[suspect.attribute].sensitive],
    )
