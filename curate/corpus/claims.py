"""Which of the claims, answers and corrections on a face still stand."""

from collections import defaultdict
from dataclasses import dataclass, field

from attributes.consensus import Claim
from curate.db import Database
from curate.tables.manifests import WITHDRAWN, stamp_in
from data_manifests.attributes import Catalogue


@dataclass
class Stack:
    """`claims` are keyed by attribute, origin and witness.

    `withdrawn` holds the stamp and attribute of each label that a manifest has taken back.
    """

    claims: dict[tuple[str, str, str], Claim] = field(default_factory=dict)
    withdrawn: set[tuple[str, str]] = field(default_factory=set)


def stacks_in(db: Database, catalogue: Catalogue, cluster: int) -> dict[tuple[int, bool], Stack]:
    """By image id and whether it is kept. Copies pool theirs, and a rejected image has its own."""
    stacks: dict[tuple[int, bool], Stack] = defaultdict(Stack)
    rows = db.labels.claims_in(cluster)
    heard = set()
    # Withdrawals go first, so that it does not matter which manifest was added first.
    for row in sorted(rows, key=lambda row: row["origin"] != WITHDRAWN):
        kept_id, image_id, name, origin, witness, value, weight, drawn, _ = row
        if name not in catalogue:
            continue
        stack, key = stacks[kept_id or image_id, kept_id is not None], (name, origin, witness)
        if stamp := stamp_in(witness):
            if origin == WITHDRAWN:
                stack.withdrawn.add((stamp, name))
            # A label that a later manifest only repeats must not outlast what overruled it.
            if (stamp, name) in stack.withdrawn or (kept_id or image_id, key) in heard:
                continue
            heard.add((kept_id or image_id, key))
        # Each witness has one voice, however many copies it saw, and its latest word counts.
        earlier = stack.claims.get(key)
        drawn = bool(drawn or (earlier and earlier.drawn))
        stack.claims[key] = Claim(
            name, origin, None if value is None else bool(value), weight, drawn
        )
        if origin == "correction" and not witness:
            _overrule(stack, name, catalogue.excluded_by(name) if value else set())
    return stacks


def _overrule(stack: Stack, corrected: str, opposed: set[str]) -> None:
    """The user's own correction takes back a colleague's earlier one.

    And thick brows take back an earlier correction to thin ones.
    """
    for (name, origin, witness), claim in list(stack.claims.items()):
        is_overruled = (name == corrected and witness) or (name in opposed and claim.value)
        if origin == "correction" and is_overruled:
            del stack.claims[name, origin, witness]
