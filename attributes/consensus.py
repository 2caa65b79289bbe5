"""From a stack of claims to one label."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

Origin = Literal["keyword", "table", "annotator", "correction"]
RANK: dict[str, int] = {"keyword": 0, "table": 1, "annotator": 2, "correction": 3}

# A lead smaller than this share of the votes' weight is a tie.
_TIE = 0.15
_PRIOR_ACCURACY, _PRIOR_VOTES = 0.85, 10

# For each face and attribute, each annotator's vote.
Votes = Mapping[Any, Mapping[str, bool]]


class Claim(NamedTuple):
    """`value` None is "can't tell". `drawn` marks an answer on a face that was drawn at random."""

    attribute: str
    origin: str
    value: bool | None
    weight: float = 1.0
    drawn: bool = False


@dataclass(frozen=True)
class Label:
    """`drawn` is whether the face was labelled regardless of any model, so is fit to test one."""

    value: bool | None
    origin: str
    disputed: bool = False
    drawn: bool = False


def resolve(claims: Iterable[Claim], excluded_by: Callable[[str], set[str]]) -> dict[str, Label]:
    """Each attribute's label. The highest origin decides, and a tie is unknown.

    A "yes" also says "no" to the attributes that it excludes, with the rank of its own origin.
    """
    stacks = defaultdict(list)
    for claim in claims:
        stacks[claim.attribute].append(claim)
    direct = {name: _vote(tuple(stack)) for name, stack in stacks.items()}
    labels = dict(direct)
    for origin in sorted(RANK, key=RANK.__getitem__, reverse=True):
        present = {n for n, label in labels.items() if label.value and label.origin == origin}
        for name in {other for n in present for other in excluded_by(n)}:
            own = labels.get(name)
            if name in present:
                labels[name] = replace(direct[name], value=None, disputed=True)
            elif own is None or RANK[own.origin] < RANK[origin]:
                causes = [labels[n] for n in present if name in excluded_by(n)]
                drawn = any(label and label.drawn for label in (own, *causes))
                labels[name] = Label(False, origin, drawn=drawn)
    return labels


@lru_cache(maxsize=4096)  # Most faces have one of a few stacks.
def _vote(stack: tuple[Claim, ...]) -> Label:
    top = max((claim.origin for claim in stack), key=RANK.__getitem__)
    votes = [claim for claim in stack if claim.origin == top]
    yes = sum(claim.weight for claim in votes if claim.value is True)
    no = sum(claim.weight for claim in votes if claim.value is False)
    tied = abs(yes - no) <= _TIE * (yes + no)
    sides = [claim.value for claim in votes if claim.value is not None]
    # Among annotators a third vote settles it. Among keywords or tables, a person must look.
    open_question = 2 * sum(sides) == len(sides) or top != "annotator" or tied
    return Label(
        value=None if tied else yes > no,
        origin=top,
        disputed=len(set(sides)) == 2 and open_question,
        # A table labels faces whatever a model makes of them. A later answer does not undo that.
        drawn=any(claim.drawn or claim.origin == "table" for claim in stack),
    )


def annotator_weights(votes: Votes) -> dict[str, float]:
    """The log-odds that each annotator is right, by one-coin Dawid-Skene on the overlap.

    Those who overlap with nobody, or only with each other, come out equal.
    """
    shared = [ballot for ballot in votes.values() if len(ballot) > 1]
    weights = {name: _log_odds(_PRIOR_ACCURACY) for ballot in votes.values() for name in ballot}
    for _ in range(30):
        right = dict.fromkeys(weights, _PRIOR_ACCURACY * _PRIOR_VOTES)
        total = dict.fromkeys(weights, float(_PRIOR_VOTES))
        for ballot in shared:
            lead = sum(weights[name] if vote else -weights[name] for name, vote in ballot.items())
            chance = (1 + math.tanh(lead / 2)) / 2
            for name, vote in ballot.items():
                right[name] += chance if vote else 1 - chance
                total[name] += 1
        weights = {name: max(_log_odds(right[name] / total[name]), 0.05) for name in weights}
    return weights


def krippendorff_alpha(votes: Votes) -> float | None:
    """Nominal alpha, or None where no face has two votes or all votes are alike."""
    counts = [(sum(b.values()), len(b)) for b in votes.values() if len(b) > 1]
    yes, total = sum(y for y, _ in counts), sum(n for _, n in counts)
    if yes in (0, total):
        return None
    observed = sum(y * (n - y) / (n - 1) for y, n in counts)
    return 1 - observed * (total - 1) / (yes * (total - yes))


def agreement_with_others(votes: Votes) -> dict[str, tuple[int, int]]:
    """For each annotator, how many of the others' votes on the same faces agree, of how many."""
    tally: dict[str, tuple[int, int]] = {}
    for ballot in votes.values():
        for name, vote in ballot.items():
            agreed, total = tally.get(name, (0, 0))
            alike = sum(other == vote for other in ballot.values()) - 1
            tally[name] = agreed + alike, total + len(ballot) - 1
    return tally


def _log_odds(chance: float) -> float:
    return math.log(chance / (1 - chance))
