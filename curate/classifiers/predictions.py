"""The models whose predictions may be shown, and their scores of the corpus's faces."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from attributes.models import AttributeModels
from curate.classifiers.definitions import catalogue_with
from curate.classifiers.models import refuse_stale
from curate.classifiers.ranking import Ranker, cached_scores
from curate.classifiers.results import EMBEDDINGS
from curate.classifiers.run_file import read_run
from curate.classifiers.runs import as_imported
from curate.classifiers.saved import load_attribute_models, refuse_embeddings
from curate.common.names import absolute
from curate.workspace import Workspace
from data_manifests.errors import CurateError


def shown_models(workspace: Workspace, file: str | Path | None = None) -> AttributeModels:
    """The models in a file or else the current ones, less those of sensitive attributes."""
    if file is not None:
        return _from_file(workspace, absolute(file))
    if (trained := load_attribute_models(workspace)) is None:
        refuse_embeddings(workspace)
        raise CurateError("There are no attribute models yet. Run `curate train-attributes`.")
    return _unless_none(trained, [n for n in trained.names if not workspace.catalogue[n].sensitive])


def corpus_scores(workspace: Workspace, image_ids: Sequence[int]) -> dict[str, np.ndarray]:
    """By attribute, each face's score from the current models."""
    models = shown_models(workspace)
    if models.recipe.finder != workspace.finder:
        raise CurateError(
            f"The current models need faces found by {models.recipe.finder}, and the corpus's were "
            f"found by {workspace.finder}. Run `curate describe` on the photos, or train again."
        )
    return {n: cached_scores(workspace, Ranker(n, models), image_ids) for n in models.names}


def _from_file(workspace: Workspace, path: Path) -> AttributeModels:
    run = as_imported(read_run(path))
    refuse_stale(workspace, run, f"The model in {path}", "used")
    if run.models["recipe"] == EMBEDDINGS:
        raise CurateError(f"{path} was trained on embeddings, which curate cannot compute.")
    models, catalogue = (
        AttributeModels.from_state(run.models),
        catalogue_with(workspace, run.definitions),
    )
    if not any(name in catalogue for name in models.names):
        raise CurateError(
            f"{path} does not define {', '.join(models.names)}, or curate.toml disables them. "
            "Export the model again from its workspace."
        )
    # An attribute that nobody defines may be a sensitive one.
    hidden = {name for name, own in (*catalogue.items(), *run.definitions.items()) if own.sensitive}
    return _unless_none(models, [n for n in models.names if n in catalogue and n not in hidden])


def _unless_none(models: AttributeModels, names: list[str]) -> AttributeModels:
    if not names:
        raise CurateError(
            "Only sensitive attributes have models, and those are never shown. Train another."
        )
    return models.only(names)
