"""Stamping labels, so that a workspace that meets one again knows it.

A label gets a random stamp from the first export that holds it, and keeps that from one manifest to
the next. Once it no longer stands where it was made, manifests list it as withdrawn. A stamp is no
workspace's name, so it also holds where a workspace is moved or copied.
"""

import secrets
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from attributes.consensus import Label, resolve
from curate.common.statements import Channel
from curate.corpus.decisions import verdict_on
from curate.corpus.stacks import Stack
from curate.release.items import Item
from curate.tables.manifests import SIGNS, WITHDRAWN_SIGN
from curate.workspace import Workspace


def stamped(
    workspace: Workspace, batches: Iterable[list[Item]], attributes: Collection[str]
) -> Iterator[list[Item]]:
    """The items with their `stamps`, which speak of no attributes but these."""
    new = secrets.token_hex(4)
    for items in batches:
        done = []
        with workspace.db.transaction():
            stacks = verdict_on(workspace, [item.source["cluster"] for item in items]).stacks
            for item in items:
                found = _stamps(workspace, item, stacks.get(item.kept_id, Stack()), new)
                done.append(replace(item, stamps={e for e in found if e[1] in attributes}))
        yield done


def _stamps(
    workspace: Workspace, item: Item, stack: Stack, new: str
) -> Iterator[tuple[str, str, str]]:
    """Each is a stamp, an attribute and a sign."""
    db, catalogue, face = workspace.db, workspace.catalogue, item.kept_id
    # What each stamped label says, by its stamp and attribute: first those that manifests brought.
    standing, own_claims = {}, []
    for voice, claim in stack.claims.items():
        if voice.channel == Channel.STAMP:
            standing[voice.name, claim.attribute] = claim.value, claim.origin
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
