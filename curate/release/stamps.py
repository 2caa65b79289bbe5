"""Stamping labels, so that a workspace that meets one again knows it.

A label gets a random stamp from the first export that holds it, and keeps that from one manifest to
the next. Once it no longer stands where it was made, manifests list it as withdrawn. A stamp is no
workspace's name, so it also holds where a workspace is moved or copied.
"""

import secrets
from collections.abc import Collection, Iterator
from dataclasses import replace

from attributes.consensus import Label, resolve
from curate.corpus.claims import Stack, stacks_in
from curate.release.items import Item
from curate.tables.manifests import SIGNS, WITHDRAWN_SIGN, stamp_in
from curate.workspace import Workspace

_AT_ONCE = 500


def stamped(workspace: Workspace, items: list[Item], attributes: Collection[str]) -> list[Item]:
    """The items with their `stamps`, which speak of no attributes but these."""
    new, done = secrets.token_hex(4), []
    for start in range(0, len(items), _AT_ONCE):
        with workspace.db.transaction():
            for item in items[start : start + _AT_ONCE]:
                stamps = {
                    entry for entry in _stamps(workspace, item, new) if entry[1] in attributes
                }
                done.append(replace(item, stamps=stamps))
    return done


def _stamps(workspace: Workspace, item: Item, new: str) -> Iterator[tuple[str, str, str]]:
    """Each is a stamp, an attribute and a sign."""
    db, catalogue, face = workspace.db, workspace.catalogue, item.source["kept_id"]
    stack = stacks_in(db, catalogue, item.source["cluster"]).get((face, True), Stack())
    # What each stamped label says, by its stamp and attribute: first those that manifests brought.
    standing, own_claims = {}, []
    for (name, origin, witness), claim in stack.claims.items():
        if stamp := stamp_in(witness):
            standing[stamp, name] = claim.value, origin
        else:
            own_claims.append(claim)
    own = {n: _said(label) for n, label in resolve(own_claims, catalogue.excluded_by).items()}
    brought = {(name, said) for (_, name), said in standing.items()}
    own |= {n: _said(label) for n, label in item.labels.items() if (n, _said(label)) not in brought}

    withdrawn, unstamped = set(stack.withdrawn), dict(own)
    for image_id, name, stamp, value, origin, is_withdrawn in db.releases.stamps_of(face):
        if name not in catalogue or (stamp, name) in standing:
            continue
        if not is_withdrawn and own.get(name) == (value, origin):
            standing[stamp, name] = own[name]
            unstamped.pop(name, None)
            continue
        withdrawn.add((stamp, name))
        if not is_withdrawn:
            db.releases.withdraw_stamp(image_id, name, stamp)
    shown = {name: _said(label) for name, label in item.labels.items()}
    unstamped = {name: said for name, said in unstamped.items() if shown.get(name) == said}
    db.releases.stamp(face, new, unstamped)
    standing |= {(new, name): said for name, said in unstamped.items()}

    yield from ((stamp, name, WITHDRAWN_SIGN) for stamp, name in withdrawn)
    for (stamp, name), said in standing.items():
        if shown.get(name) == said:
            yield stamp, name, SIGNS[said[0]]


def _said(label: Label) -> tuple[bool | None, str]:
    return label.value, label.origin
