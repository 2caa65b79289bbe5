"""Keeping the stored statuses and labels in step with the evidence and the settings."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from attributes.consensus import resolve
from curate.corpus.ages import SubjectAges, screen_stored_titles
from curate.corpus.clusters import Clusters
from curate.corpus.judge import Rules, Verdict, judge
from curate.db import Database
from curate.workspace import Workspace
from periocular.measures import Measures

# Raise this when a default or a rule changes, so that the same measures are decided otherwise and
# older workspaces must be decided again.
_RULES_VERSION = 3
_CLUSTERS_AT_ONCE = 500
_LIMITS = {"quality", "duplicates"}


@contextmanager
def editing(workspace: Workspace) -> Iterator[Database]:
    """One quick, whole change to the corpus. It does not wait for a running job to end."""
    workspace.require_workspace()
    workspace.require_writable()
    follow_settings(workspace)
    with workspace.db.transaction():
        yield workspace.db


def follow_settings(workspace: Workspace) -> None:
    """Decide again if the settings have changed, so that one corpus never mixes two rules."""
    workspace.require_no_erasure()
    if workspace.db.notes.get("rules") != _rules(workspace):
        settle_all(workspace, only_limits=True)


def settle(
    workspace: Workspace,
    image_ids: Iterable[int] = (),
    clusters: Clusters | None = None,
    *,
    sightings: Iterable[int] = (),
    subjects: Iterable[str] = (),
) -> None:
    """Judge anew all that a change to these images, sightings and subjects' ages may concern."""
    db = workspace.db
    with db.transaction():
        held = db.verdicts.images_of(sightings)
        images = {*image_ids, *filter(None, held.values())}
        images.update(db.verdicts.images_of_subjects(subjects))
        bare = [number for number, image in held.items() if image is None]
        # A child's photo casts a doubt on the subject's other photos.
        if doubted := _settle(workspace, db.clusters.ids(images), bare, clusters):
            others = db.clusters.ids(db.verdicts.images_of_subjects(doubted))
            _settle(workspace, others, (), clusters)


def settle_all(workspace: Workspace, *, only_limits: bool = False) -> None:
    """With `only_limits`, pass over the images on which new limits have no effect."""
    db, rules = workspace.db, _rules(workspace)
    before = db.notes.get("rules") or {}
    if before != rules:
        db.notes.set("rules", None)  # A job that is cut short leaves a mix of both.
    if only_limits and all(before.get(key) == rules[key] for key in rules.keys() - _LIMITS):
        limits = workspace.settings.quality
        ids = [
            cluster
            for cluster, is_alone, measures, finder, reason in db.clusters.with_measures()
            if not is_alone or limits.rejection(Measures(**json.loads(measures)), finder) != reason
        ]
    else:
        screen_stored_titles(db)
        ids = db.clusters.ids()
    for start in range(0, len(ids), _CLUSTERS_AT_ONCE):
        settle(workspace, db.clusters.images(ids[start : start + _CLUSTERS_AT_ONCE]))
    db.notes.set("rules", rules)


def verdict_on(
    workspace: Workspace, ids: list[int], bare: Iterable[int] = (), clusters: Clusters | None = None
) -> Verdict:
    """On the clusters with these ids, and on the `bare` sightings, which have no image."""
    db, settings, whole = workspace.db, workspace.settings, Verdict()
    likenesses = clusters or Clusters(workspace)
    ages = SubjectAges(db)
    rules = Rules(workspace.catalogue, settings.quality, likenesses, ages.of, ages.is_adult)
    for evidence in db.verdicts.evidence(ids, bare):
        verdict = judge(evidence, rules)
        whole.images |= verdict.images
        whole.sightings |= verdict.sightings
        whole.stacks |= verdict.stacks
    return whole


def _settle(
    workspace: Workspace, ids: list[int], bare: Iterable[int], clusters: Clusters | None
) -> set[str]:
    """Returns the keys of the subjects who have come into doubt, or out of it."""
    verdict, stored = verdict_on(workspace, ids, bare, clusters), workspace.db.verdicts
    excluded_by = workspace.catalogue.excluded_by
    stored.store_images(
        (image, cause, bar and bar.reason, *rest)
        for image, (cause, bar, *rest) in verdict.images.items()
    )
    stored.store_labels(
        verdict.images,
        (
            (image, name, kept, label.value, label.origin, label.disputed, label.drawn)
            for image, stack in verdict.stacks.items()
            for kept in [verdict.images[image].kept_id is not None]
            for name, label in resolve(stack.claims.values(), excluded_by).items()
        ),
    )
    return stored.store_sightings(verdict.sightings)


def _rules(workspace: Workspace) -> dict[str, Any]:
    catalogue = workspace.catalogue
    return workspace.settings.model_dump(include=_LIMITS, exclude_unset=True) | {
        "excludes": {name: sorted(catalogue.excluded_by(name)) for name in catalogue},
        "version": _RULES_VERSION,
    }
