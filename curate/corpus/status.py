"""Where a workspace stands, and what to do next. It must stay quick, so reads no model."""

from dataclasses import asdict, dataclass, field

from curate.corpus.records import FEWEST_LABELS, Funnel, LabelCounts, funnel, label_counts
from curate.corpus.removals import Removal, waiting_removals
from curate.corpus.staleness import RETRAIN, stale_models
from curate.workspace import Workspace


@dataclass(frozen=True)
class Status(Funnel):
    """`trained` attributes have a model. `stale` models learnt from something since erased.

    `removals` are the faces that annotators marked, and that wait to be erased or restored.
    """

    workspace: str = ""
    labels: dict[str, LabelCounts] = field(default_factory=dict)
    out_for_review: int = 0
    trained: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    next: str = ""


def status(workspace: Workspace) -> Status:
    """Report the funnel, the labels of each attribute, and the next useful command.

    Parameters
    ----------
    workspace : Workspace

    Returns
    -------
    Status

    Examples
    --------
    >>> curate.status(workspace).next
    'curate train-attributes'
    """
    counts, labels = funnel(workspace), label_counts(workspace)
    waiting = workspace.db.reviews.count_open()
    training = workspace.db.notes.get("attribute_training") or {"attributes": {}}
    trained, stale = (
        [name for name in training["attributes"] if name in labels],
        stale_models(workspace),
    )
    return Status(
        **asdict(counts),
        workspace=str(workspace.root),
        labels=labels,
        out_for_review=waiting,
        trained=trained,
        stale=stale,
        removals=waiting_removals(workspace),
        next=RETRAIN[stale[0]] if stale else _next_step(workspace, counts, labels, waiting),
    )


def label_tally(labels: dict[str, LabelCounts]) -> dict[str, list[int]]:
    """Enough to tell whether the labels have changed since a model was trained."""
    return {name: [c.yes, c.no, c.reviewed] for name, c in labels.items()}


def _next_step(
    workspace: Workspace, counts: Funnel, labels: dict[str, LabelCounts], waiting: int
) -> str:
    has_matcher, has_gallery = workspace.matcher_file.exists(), workspace.gallery_file.exists()
    if not counts.kept and not (has_matcher or has_gallery):
        return 'curate crawl "thick eyebrows"'
    if waiting:
        return "curate review pull"
    # A fifth is held out, so it takes a few more than training does.
    ready = any(min(c.yes, c.no) >= 1.25 * FEWEST_LABELS for c in labels.values())
    if ready and workspace.db.notes.get("trained_on") != label_tally(labels):
        return "curate train-attributes"
    unreviewed = [name for name, c in labels.items() if c.from_keywords and not c.reviewed]
    if counts.kept and labels and (unreviewed or not ready):
        return f"curate review push {max(unreviewed or labels, key=lambda name: labels[name].yes)}"
    if not has_matcher:
        return "curate train-matcher DIR"
    return "curate identify PHOTO" if has_gallery else "curate enroll DIR"
