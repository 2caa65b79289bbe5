"""How the review is going, from the answers pulled so far."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median

from attributes.consensus import Votes, agreement_with_others, krippendorff_alpha
from curate.corpus.records import label_counts
from curate.corpus.removals import Removal, waiting_removals
from curate.review.disputes import disputes_of
from curate.workspace import Workspace

# An annotator stands out who agrees this much less than the others do, over enough votes.
_OUTLIER_GAP, _FEWEST_COMPARISONS = 0.12, 15


@dataclass(frozen=True)
class AttributeProgress:
    """In faces.

    Attributes
    ----------
    waiting, second_answers
        Those that someone still owes an answer, and those among them that have a first one.
    disputed, to_settle
        Those in dispute, and those among them that no annotator is left to settle.
    overlap, alpha
        Those that several people answered independently, and Krippendorff's alpha of their first
        answers.
    """

    waiting: int
    second_answers: int
    answered: int
    disputed: int
    to_settle: int
    overlap: int
    alpha: float | None
    seconds_a_face: float | None


@dataclass(frozen=True)
class Annotator:
    """`agreement` is the share of the others' first answers that agree with their own."""

    answers: int
    seconds_a_face: float | None
    agreement: float | None
    stands_out: bool
    excluded: bool


@dataclass(frozen=True)
class QueryPrecision:
    """Of a query's `reviewed` faces, the share of which its claim was true."""

    query: str
    attribute: str
    claim: bool
    reviewed: int
    precision: float


@dataclass(frozen=True)
class ReviewStatus:
    """`removals` are the faces that wait to be erased or restored, with who marked them."""

    attributes: dict[str, AttributeProgress]
    annotators: dict[str, Annotator]
    queries: list[QueryPrecision]
    removals: list[Removal]


def review_status(workspace: Workspace) -> ReviewStatus:
    """Say how the review is going, from the answers pulled so far. No server is needed.

    Parameters
    ----------
    workspace : Workspace

    Returns
    -------
    ReviewStatus
        Progress and agreement by attribute, speed and agreement by annotator, each query's
        precision, and the faces that are marked for removal.

    Examples
    --------
    >>> curate.review_status(workspace).attributes["thick_eyebrows"].waiting
    12
    """
    independent = workspace.db.answers.independent_ballots()
    return ReviewStatus(
        _attributes(workspace, independent),
        _annotators(workspace, independent),
        _queries(workspace),
        waiting_removals(workspace),
    )


def _attributes(workspace: Workspace, independent: Votes) -> dict[str, AttributeProgress]:
    db, counts = workspace.db, label_counts(workspace)
    answered = Counter(name for _, name in db.answers.ballots())
    progress, second = {}, db.reviews.waiting(for_second=True)
    for name, waiting in db.reviews.waiting().items():
        if name in counts:
            own = {key: ballot for key, ballot in independent.items() if key[1] == name}
            progress[name] = AttributeProgress(
                waiting + second[name],
                second[name],
                answered=answered[name],
                disputed=counts[name].disputed,
                to_settle=len(disputes_of(workspace, name).to_settle),
                overlap=sum(len(ballot) > 1 for ballot in own.values()),
                alpha=krippendorff_alpha(own),
                seconds_a_face=_typical(db.answers.seconds_on(name)),
            )
    return progress


def _annotators(workspace: Workspace, votes: Votes) -> dict[str, Annotator]:
    times = defaultdict(list)
    for name, seconds in workspace.db.answers.seconds_by_annotator():
        times[name].append(seconds)
    tally = agreement_with_others(votes)

    def stands_out(name: str, agreed: int, compared: int) -> bool:
        without = {k: {n: v for n, v in b.items() if n != name} for k, b in votes.items()}
        others = agreement_with_others(without).values()
        alike, total = sum(pair[0] for pair in others), sum(pair[1] for pair in others)
        # Of two people who disagree, nobody can say which is wrong.
        enough = min(compared, total) >= _FEWEST_COMPARISONS
        return enough and agreed / compared < alike / total - _OUTLIER_GAP

    annotators = {}
    for name, excluded in workspace.db.answers.annotators().items():
        agreed, compared = tally.get(name, (0, 0))
        annotators[name] = Annotator(
            len(times[name]),
            _typical(times[name]),
            agreed / compared if compared else None,
            stands_out(name, agreed, compared),
            bool(excluded),
        )
    return annotators


def _queries(workspace: Workspace) -> list[QueryPrecision]:
    rows = workspace.db.answers.query_precisions()
    return [QueryPrecision(query, name, bool(claim), *rest) for query, name, claim, *rest in rows]


def _typical(seconds: list[float | None]) -> float | None:
    """The median, since a screen left open over lunch would spoil a mean."""
    known = [value for value in seconds if value is not None]
    return median(known) if known else None
