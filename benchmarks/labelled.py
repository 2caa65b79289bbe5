"""FairFace and CelebA as workspaces, which are built once and kept in a folder."""

import os
import shutil
from dataclasses import dataclass

import numpy as np

import curate
from attributes.features import DEFAULT_RECIPE, recipe_named
from curate.classifiers.feature_cache import features_of
from curate.corpus.splits import place_faces

ATTRIBUTES = {
    "fairface": ("male", "young", "old", "black", "white", "indian", "asian"),
    "celeba": (
        *("arched_eyebrows", "thick_eyebrows", "narrow_eyes", "bags_under_eyes"),
        *("eyeglasses", "eye_makeup", "male", "young"),
    ),
}
_TABLES = {
    "fairface": ("fairface_label_val.csv",),
    "celeba": ("list_attr_celeba.txt", "identity_CelebA.txt"),
}


@dataclass(frozen=True)
class Problem:
    """`key_feature` is the column of the attribute's built-in measure, if it has one."""

    features: np.ndarray
    truth: np.ndarray
    people: np.ndarray
    held_out: np.ndarray
    key_feature: int | None


def workspace_of(name, data, work):
    workspace = curate.Workspace(work / name)
    curate.add(workspace, [data], labels=[data / table for table in _TABLES[name]], adults=True)
    return workspace


def copy_of(workspace, root):
    workspace.close()
    shutil.copytree(workspace.root, root, ignore=shutil.ignore_patterns("originals"))
    shutil.copytree(workspace.originals, root / "originals", copy_function=os.link)
    return curate.Workspace(root)


def problems(workspace, attributes, same_faces=False):
    """Each attribute's name, with the default features and the labels that training would use."""
    recipe = recipe_named(DEFAULT_RECIPE, workspace.finder)
    with workspace.writing() as db:
        placements = place_faces(workspace)
        features = features_of(workspace, list(placements), recipe)
    rows = db.labels.of_images(placements)
    people, held_out = (
        np.array([getattr(p, k) for p in placements.values()]) for k in ("person", "held_out")
    )
    values = {(row["attribute"], row["image_id"]): row["value"] for row in rows}
    truths = np.array([[values.get((name, i)) for i in placements] for name in attributes], float)
    for name, truth in zip(attributes, truths, strict=True):
        known = ~np.isnan(truths.sum(axis=0) if same_faces else truth)
        columns = recipe.columns(workspace.catalogue[name].region)
        own = features[known, columns], truth[known] == 1, people[known], held_out[known]
        yield name, Problem(*own, recipe.measure_column(name))
