"""Which of the labels, answers and corrections on a face still stand."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from attributes.consensus import Claim
from curate.common.statements import UNSURE, Channel, Statement, Topic
from curate.db.evidence import Vote
from data_manifests.attributes import Catalogue


class Voice(NamedTuple):
    """A table that says yes of one copy and no of another has two voices, which dispute."""

    attribute: str
    origin: str
    name: str
    channel: str = Channel.HERE
    value: int | None = None


@dataclass
class Stack:
    """`claims` are what counts of the labels that were `said`, and of the answers.

    `withdrawn` holds the stamp and attribute of each label that a manifest has taken back.
    """

    said: list[Statement] = field(default_factory=list)
    claims: dict[Voice, Claim] = field(default_factory=dict)
    withdrawn: set[tuple[str, str]] = field(default_factory=set)


def stack_of(said: list[Statement], votes: Iterable[Vote], catalogue: Catalogue) -> Stack:
    said = sorted((s for s in said if s.attribute in catalogue), key=lambda s: s.id or 0)
    # Withdrawals go first, so that it does not matter which manifest was added first.
    stack = Stack(withdrawn={(s.voice, s.attribute) for s in said if s.topic == Topic.WITHDRAWAL})
    heard = set()
    for word in said:
        name = word.attribute
        if word.topic != Topic.LABEL or word.value is None or (word.voice, name) in stack.withdrawn:
            continue
        voice = Voice(
            name, word.origin, word.voice, word.channel, word.value if word.voice else None
        )
        # A label that a later manifest only repeats must not outlast what overruled it.
        if word.channel == Channel.STAMP and voice in heard:
            continue
        heard.add(voice)
        stack.said.append(word)
        _lay(stack, voice, None if word.value == UNSURE else word.value, 1, word.drawn)
        if word.image_id:
            _overrule(stack, name, catalogue.excluded_by(name) if word.value == 1 else set())
    for vote in (vote for vote in votes if vote.attribute in catalogue):
        voice = Voice(vote.attribute, "annotator", vote.annotator)
        _lay(stack, voice, vote.value, vote.weight, vote.drawn)
    return stack


def _lay(stack: Stack, voice: Voice, value: int | None, weight: float, drawn: bool) -> None:
    """Each voice counts once, however many copies it saw."""
    drawn = bool(drawn or (voice in stack.claims and stack.claims[voice].drawn))
    answer = None if value is None else bool(value)
    stack.claims[voice] = Claim(voice.attribute, voice.origin, answer, weight, drawn)


def _overrule(stack: Stack, corrected: str, opposed: set[str]) -> None:
    """The user's own correction takes back a colleague's earlier one.

    And thick brows take back an earlier correction to thin ones.
    """
    for voice, claim in list(stack.claims.items()):
        is_overruled = (voice.attribute == corrected and voice.name) or (
            voice.attribute in opposed and claim.value
        )
        if voice.origin == "correction" and is_overruled:
            del stack.claims[voice]
