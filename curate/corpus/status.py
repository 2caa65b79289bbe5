"""Where a workspace stands, and what to do next. It must stay quick, so reads no model."""

from dataclasses import asdict, dataclass, field, replace

from curate.corpus.readiness import (
    TRAIN,
    Readiness,
    crawled_attributes,
    label_tally,
    readiness_of,
    trained_attributes,
)
from curate.corpus.records import Funnel, LabelCounts, funnel, label_counts
from curate.corpus.removals import Removal, waiting_removals
from curate.workspace import Workspace

RETRAIN = {
    "attributes": TRAIN,
    "matcher": "curate train-matcher DIR",
    "gallery": "curate enroll DIR",
}

_MORE_FACES = "curate crawl", "curate add"


@dataclass(frozen=True)
class Status(Funnel):
    """`trained` attributes have a model. `stale` models learnt from something since erased.

    `readiness` says how far each attribute is from a usable model. `removals` are the faces that
    annotators marked, and that wait to be erased or restored.
    """

    workspace: str = ""
    labels: dict[str, LabelCounts] = field(default_factory=dict)
    readiness: dict[str, Readiness] = field(default_factory=dict)
    out_for_review: int = 0
    trained: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    next: str = ""


def status(workspace: Workspace) -> Status:
    """Report the funnel, each attribute's labels and readiness, and the next useful command.

    Parameters
    ----------
    workspace : Workspace

    Returns
    -------
    Status

    Examples
    --------
    >>> curate.status(workspace).next
    'curate browse --teach ...'
    >>> curate.status(workspace).readiness["eyeglasses"].stage
    'untested'
    """
    counts, labels = funnel(workspace), label_counts(workspace)
    found = Status(
        **asdict(counts),
        workspace=str(workspace.root),
        labels=labels,
        readiness=readiness_of(workspace, labels),
        out_for_review=workspace.db.reviews.count_open(),
        trained=[name for name in trained_attributes(workspace) if name in labels],
        stale=workspace.db.models.stale(),
        removals=waiting_removals(workspace),
    )
    return replace(found, next=_next_step(workspace, found))


def _next_step(workspace: Workspace, found: Status) -> str:
    labels, readiness = found.labels, found.readiness
    has_matcher, has_gallery = workspace.matcher_file.exists(), workspace.gallery_file.exists()
    if workspace.db.images.count_recoloured():
        return "curate remeasure"
    if found.stale:
        return RETRAIN[found.stale[0]]
    if not found.kept and not (has_matcher or has_gallery):
        return "curate browse" if found.held else 'curate crawl "thick eyebrows"'
    if found.out_for_review:
        return "curate review pull"
    # Open Images also labels `male` and `female`, which the user need not care about.
    crawled_for = crawled_attributes(workspace) & set(labels)
    wanted = {name: readiness[name] for name in crawled_for or labels}
    can_train = any(not (own.needs_yes or own.needs_no) for own in wanted.values())
    if can_train and workspace.db.models.summary().get("tally") != label_tally(labels):
        return TRAIN
    # The attributes that the user is working on, and about which nobody has been asked yet.
    unreviewed = [
        name
        for name, c in labels.items()
        if name in wanted
        and not c.reviewed
        and (c.from_keywords or (name in crawled_for and c.unknown and name not in found.trained))
    ]
    if found.kept and labels and (unreviewed or not can_train):
        name = max(unreviewed or sorted(wanted), key=lambda name: labels[name].yes)
        return (None if unreviewed else readiness[name].next) or f"curate review push {name}"
    # A matcher copies the attribute models, so those come first while answers would still help.
    unfinished = (own.next for name, own in wanted.items() if name in found.trained)
    if command := next((c for c in unfinished if c and not c.startswith(_MORE_FACES)), None):
        return command
    if not has_matcher:
        return "curate train-matcher DIR"
    return "curate identify PHOTO" if has_gallery else "curate enroll DIR"
